"""A table's drafts: reuse what still holds, ask for the rest, check each answer, and retry once."""

import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial
from typing import NamedTuple

from year_profiler.describe.facts import facts_about
from year_profiler.describe.learned import about_column, short_name
from year_profiler.describe.prompt import Briefing, TableBriefing, brief, brief_table
from year_profiler.engines.warehouse import Warehouse
from year_profiler.llm import Answer, Model, ModelAccess
from year_profiler.records.base import digest
from year_profiler.records.drafts import Draft, DraftSkip, TableDraft
from year_profiler.records.expectations import Check
from year_profiler.records.job import Job
from year_profiler.records.profile import Skip, TableProfile
from year_profiler.records.source import Column
from year_profiler.settings import Settings

UPSTREAM = "upstream column"
"""In the place of a model's name, for a description that was taken over."""
Outcome = Draft | TableDraft | DraftSkip | Answer
"""An Answer here is a failure that the next run may not meet."""


@dataclass(frozen=True)
class Drafts:
    drafts: tuple[Draft, ...] = ()
    table: TableDraft | None = None
    skips: tuple[Skip, ...] = ()
    lasting_skips: tuple[DraftSkip, ...] = ()
    """For the snapshot: the skips that another call wouldn't mend."""
    kept: tuple[Draft, ...] = ()
    """For the snapshot: the drafts that it may hold."""
    model_calls: int = 0


class Drafter:
    """One for a run, shared by its threads."""

    def __init__(self, settings: Settings, *, cortex_by_default: bool) -> None:
        self._settings = settings
        self._access = ModelAccess(settings, cortex_by_default=cortex_by_default)

    def model(self, warehouse: Warehouse) -> Model | None:
        """The model to use with this connection. None if drafts are off."""
        return self._access.model(warehouse)

    def check(self, warehouse: Warehouse) -> str | None:
        """Send one short prompt. Gives the cause and the remedy if it fails; None if it works, or drafts are off."""
        model = self.model(warehouse)
        answer = model.ask(["Answer with the word OK."])[0] if model else Answer()
        return answer.detail if answer.failure in ("failed", "unavailable") else None

    def planned_calls(
        self, columns: Sequence[Column], checks: Sequence[Check], job: Job, warehouse: Warehouse, earlier: Drafts
    ) -> int:
        """The prompts that a run would send for these columns, before retries. They count against the budget."""
        if self.model(warehouse) is None or self._access.refusal:
            return 0
        known, hopeless = {draft.column for draft in earlier.kept}, {skip.asked for skip in earlier.lasting_skips}
        wanted = [
            column
            for column in columns
            if not column.parent
            and _is_wanted(column.name, job)
            and column.name not in known
            and not (column.name in job.knowledge and job.knowledge[column.name].same_as)
            and self._asked(column, checks, job) not in hopeless
        ]
        has_table = _is_wanted(None, job) and not earlier.table and self._asked_of_table(columns) not in hopeless
        return self._access.reserve(len(wanted) + has_table)

    def draft(
        self,
        profile: TableProfile,
        checks: Sequence[Check],
        job: Job,
        warehouse: Warehouse,
        earlier: Drafts,
        before_asking: Callable[[], None] = lambda: None,
    ) -> Drafts:
        model = self.model(warehouse)
        if model is None and not (earlier.kept or earlier.table or earlier.lasting_skips or job.knowledge):
            return Drafts()
        outcomes: dict[str | None, Outcome] = {}
        questions: dict[str | None, _Question] = {}
        hopeless = {skip.asked: skip for skip in earlier.lasting_skips}
        for briefing in self._briefings(profile, checks, job):
            name, asked = briefing.facts.column.name, self._asked(briefing.facts.column, checks, job)
            if (
                reused := _inherited(briefing, job)
                or self._earlier_draft(briefing, job, earlier)
                or hopeless.get(asked)
            ):
                outcomes[name] = reused
            elif _is_wanted(name, job):
                questions[name] = _Question(briefing, asked)
        asked = self._asked_of_table(profile.columns)
        if not _is_described(None, job) and (known := earlier.table or hopeless.get(asked)):
            outcomes[None] = known
        elif _is_wanted(None, job) and profile.columns:
            questions[None] = _Question(brief_table(profile, checks, job), asked)
        if model and questions and not self._access.refusal:
            before_asking()
        calls = _ask(model, questions, outcomes) if model else 0

        ordered = [outcomes[name] for name in (*(column.name for column in profile.columns), None) if name in outcomes]
        drafts = tuple(outcome for outcome in ordered if isinstance(outcome, Draft))
        return Drafts(
            drafts=tuple(draft for draft in drafts if model or draft.source),
            table=next((outcome for outcome in ordered if isinstance(outcome, TableDraft)), None),
            skips=_skips(ordered) if model else (),
            lasting_skips=tuple(outcome for outcome in ordered if isinstance(outcome, DraftSkip)),
            kept=tuple(d for d in drafts if not d.source and (job.snapshot_holds_values or d.cell_values != "quoted")),
            model_calls=calls,
        )

    def _briefings(self, profile: TableProfile, checks: Sequence[Check], job: Job) -> list[Briefing]:
        return [
            brief(facts, profile, checks, job, with_values=self._sends_values(job) and not column.sensitive)
            for column in profile.columns
            if not column.parent and not _is_described(column.name, job) and (facts := facts_about(column, profile))
        ]

    def _sends_values(self, job: Job) -> bool:
        return self._settings.send_values and not job.hide_values

    def _asked(self, column: Column, checks: Sequence[Check], job: Job) -> str:
        known = [job.knowledge[column.name].to_json()] if column.name in job.knowledge else []
        about = (column.name, column.data_type, job.table_description or "", *known, *about_column(column.name, checks))
        return digest(self._settings.drafts.model, self._sends_values(job), *about)

    def _asked_of_table(self, columns: Sequence[Column]) -> str:
        return digest(self._settings.drafts.model, [column.name for column in columns if not column.parent])

    def _earlier_draft(self, briefing: Briefing, job: Job, earlier: Drafts) -> Draft | None:
        column = briefing.facts.column
        draft = next((draft for draft in earlier.kept if draft.column == column.name), None)
        if draft is None:
            return None
        from year_profiler.describe.claims import contradiction  # its patterns are slow to compile

        if draft.cell_values != "unseen" and (column.sensitive or not self._sends_values(job)):
            return None
        return None if contradiction(draft.text, briefing.facts) else draft


class _Question(NamedTuple):
    briefing: Briefing | TableBriefing
    asked: str
    """As in a DraftSkip."""


def _ask(model: Model, questions: dict[str | None, _Question], outcomes: dict[str | None, Outcome]) -> int:
    """Fill `outcomes` for each column, and under None for the table. Count the prompts that were paid for."""
    from year_profiler.describe.check import (  # its patterns are slow to compile
        cell_values,
        is_unknown,
        objection,
        tidy,
        without_guesses,
    )

    calls = 0
    pending = {name: question.briefing.prompt() for name, question in questions.items()}
    for _attempt in range(2):
        answers = model.ask(list(pending.values()))
        calls += sum(answer.paid for answer in answers)
        answered, pending = zip(pending, answers, strict=True), {}
        for name, answer in answered:
            briefing, asked = questions[name]
            text = tidy(answer.text, name or short_name(briefing.name))
            text = without_guesses(text, briefing) if isinstance(briefing, Briefing) else text
            skip = partial(DraftSkip, column=name, asked=asked)
            if answer.failure:
                outcomes[name] = answer
            elif is_unknown(text):
                doubt = "it means. A table description may help" if name else "the table holds"
                outcomes[name] = skip(reason="draft_unknown", detail=f"{model.name} can't tell what {doubt}.")
            elif fault := objection(text, briefing):
                whose = "" if name else " of the table's description"
                detail = f"Both drafts{whose} by {model.name} were refused. The second: {fault}"
                outcomes[name] = skip(reason="draft_refused", detail=detail)
                pending[name] = briefing.prompt(fault)
            elif isinstance(briefing, TableBriefing):
                outcomes[name] = TableDraft(text=text, model=model.name, region=answer.region)
            else:
                column, seen = briefing.facts.column.name, cell_values(text, briefing)
                outcomes[name] = Draft(
                    column=column, text=text, model=model.name, region=answer.region, cell_values=seen
                )
    return calls


def _inherited(briefing: Briefing, job: Job) -> Draft | None:
    """The description upstream, unless it isn't true here. A join or a filter may have ended a column's uniqueness."""
    column = briefing.facts.column
    source = job.knowledge[column.name].same_as if column.name in job.knowledge else None
    if source is None or column.sensitive or not _is_wanted(column.name, job):
        return None
    from year_profiler.describe.claims import contradiction  # its patterns are slow to compile

    draft = Draft(column=column.name, text=source.text, model=UPSTREAM, source=source.name)
    return None if contradiction(re.sub("<[^<>]+>", " ", source.text), briefing.facts) else draft


def _is_described(column: str | None, job: Job) -> bool:
    return bool(((job.table_description if column is None else job.column_descriptions.get(column)) or "").strip())


def _is_wanted(column: str | None, job: Job) -> bool:
    return not _is_described(column, job) and (job.draft_columns is None or column in job.draft_columns)


def _skips(outcomes: Sequence[Outcome]) -> tuple[Skip, ...]:
    """A skip for each column that the model gave up on, and one for the table for each kind of failed call."""
    failures = {outcome.failure: outcome.detail for outcome in outcomes if isinstance(outcome, Answer)}
    return (
        *(Skip(reason=f"draft_{failure}", detail=detail) for failure, detail in failures.items()),
        *(Skip(column=s.column, reason=s.reason, detail=s.detail) for s in outcomes if isinstance(s, Skip)),
    )
