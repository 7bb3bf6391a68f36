"""A table's drafts: reuse what still holds, ask for the rest, check each answer, and retry once."""

import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass

from year_profiler.describe.facts import facts_about
from year_profiler.describe.prompt import Briefing, brief
from year_profiler.engines.warehouse import Warehouse
from year_profiler.llm import Answer, Model, ModelAccess
from year_profiler.records.base import digest
from year_profiler.records.drafts import Draft, DraftSkip
from year_profiler.records.job import Job
from year_profiler.records.profile import Skip, TableProfile
from year_profiler.records.source import Column
from year_profiler.settings import Settings

UPSTREAM = "upstream column"
"""In the place of a model's name, for a description that was taken over."""
Outcome = Draft | DraftSkip | Answer
"""An Answer here is a failure that the next run may not meet."""


@dataclass(frozen=True)
class Drafts:
    drafts: tuple[Draft, ...] = ()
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

    def planned_calls(self, columns: Sequence[Column], job: Job, warehouse: Warehouse, earlier: Drafts) -> int:
        """The prompts that a run would send for these columns, before retries. They count against the budget."""
        if self.model(warehouse) is None or self._access.refusal:
            return 0
        known = {draft.column for draft in earlier.kept}
        wanted = [
            column
            for column in columns
            if not column.parent
            and _is_wanted(column.name, job)
            and column.name not in known
            and not (column.name in job.knowledge and job.knowledge[column.name].same_as)
            and not self._earlier_skip(column, job, earlier)
        ]
        return self._access.reserve(len(wanted))

    def draft(
        self,
        profile: TableProfile,
        job: Job,
        warehouse: Warehouse,
        earlier: Drafts,
        before_asking: Callable[[], None] = lambda: None,
    ) -> Drafts:
        model = self.model(warehouse)
        if model is None and not (earlier.kept or earlier.lasting_skips or job.knowledge):
            return Drafts()
        outcomes: dict[str, Outcome] = {}
        questions = []
        for briefing in self._briefings(profile, job):
            column = briefing.facts.column
            if (
                reused := _inherited(briefing, job)
                or self._earlier_draft(briefing, job, earlier)
                or self._earlier_skip(column, job, earlier)
            ):
                outcomes[column.name] = reused
            elif _is_wanted(column.name, job):
                questions.append(briefing)
        if model and questions and not self._access.refusal:
            before_asking()
        calls = self._ask(model, questions, job, outcomes) if model else 0

        ordered = {column.name: outcomes[column.name] for column in profile.columns if column.name in outcomes}
        drafts = tuple(outcome for outcome in ordered.values() if isinstance(outcome, Draft))
        return Drafts(
            drafts=tuple(draft for draft in drafts if model or draft.source),
            skips=_skips(ordered) if model else (),
            lasting_skips=tuple(outcome for outcome in ordered.values() if isinstance(outcome, DraftSkip)),
            kept=tuple(d for d in drafts if not d.source and (job.snapshot_holds_values or d.cell_values != "quoted")),
            model_calls=calls,
        )

    def _briefings(self, profile: TableProfile, job: Job) -> list[Briefing]:
        return [
            brief(facts, profile, job, with_values=self._sends_values(job) and not column.sensitive)
            for column in profile.columns
            if not column.parent and not _is_described(column.name, job) and (facts := facts_about(column, profile))
        ]

    def _sends_values(self, job: Job) -> bool:
        return self._settings.send_values and not job.hide_values

    def _asked(self, column: Column, job: Job) -> str:
        known = [job.knowledge[column.name].to_json()] if column.name in job.knowledge else []
        about = (column.name, column.data_type, job.table_description or "", *known)
        return digest(self._settings.drafts.model, self._sends_values(job), *about)

    def _earlier_draft(self, briefing: Briefing, job: Job, earlier: Drafts) -> Draft | None:
        column = briefing.facts.column
        draft = next((draft for draft in earlier.kept if draft.column == column.name), None)
        if draft is None:
            return None
        from year_profiler.describe.claims import contradiction  # its patterns are slow to compile

        if draft.cell_values != "unseen" and (column.sensitive or not self._sends_values(job)):
            return None
        return None if contradiction(draft.text, briefing.facts) else draft

    def _earlier_skip(self, column: Column, job: Job, earlier: Drafts) -> DraftSkip | None:
        asked = self._asked(column, job)
        return next((skip for skip in earlier.lasting_skips if skip.asked == asked), None)

    def _ask(self, model: Model, questions: list[Briefing], job: Job, outcomes: dict[str, Outcome]) -> int:
        """Fill `outcomes` for each question, and count the prompts that were paid for."""
        from year_profiler.describe.check import cell_values, is_unknown, objection, tidy  # as above

        calls = 0
        pending = [(briefing, briefing.prompt()) for briefing in questions]
        for _attempt in range(2):
            answers = model.ask([prompt for _, prompt in pending])
            calls += sum(answer.paid for answer in answers)
            answered, pending = zip(pending, answers, strict=True), []
            for (briefing, _), answer in answered:
                name, text = briefing.facts.column.name, tidy(answer.text)
                skip = DraftSkip(column=name, reason="", detail="", asked=self._asked(briefing.facts.column, job))
                if answer.failure:
                    outcomes[name] = answer
                elif is_unknown(text):
                    detail = f"{model.name} can't tell what it means. A table description may help."
                    outcomes[name] = skip.replace(reason="draft_unknown", detail=detail)
                elif fault := objection(text, briefing):
                    detail = f"Both drafts by {model.name} were refused. The second: {fault}"
                    outcomes[name] = skip.replace(reason="draft_refused", detail=detail)
                    pending.append((briefing, briefing.retry_prompt(fault)))
                else:
                    seen = cell_values(text, briefing)
                    outcomes[name] = Draft(
                        column=name, text=text, model=model.name, region=answer.region, cell_values=seen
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


def _is_described(column: str, job: Job) -> bool:
    return bool(job.column_descriptions.get(column, "").strip())


def _is_wanted(column: str, job: Job) -> bool:
    return not _is_described(column, job) and (job.draft_columns is None or column in job.draft_columns)


def _skips(outcomes: dict[str, Outcome]) -> tuple[Skip, ...]:
    """A skip for each column that the model gave up on, and one for the table for each kind of failed call."""
    failures = {outcome.failure: outcome.detail for outcome in outcomes.values() if isinstance(outcome, Answer)}
    return (
        *(Skip(reason=f"draft_{failure}", detail=detail) for failure, detail in failures.items()),
        *(Skip(column=s.column, reason=s.reason, detail=s.detail) for s in outcomes.values() if isinstance(s, Skip)),
    )
