"""The step between measuring and judging, after which nothing holds a value that may not be shown."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, replace

from year_profiler.measure.concealing import concealed, concealed_days
from year_profiler.measure.personal_values import personal_values
from year_profiler.measure.rare_texts import holders, without_rare_texts
from year_profiler.pipeline.measuring import Measured
from year_profiler.plan.sensitive import KnownColumns, SensitiveNames, guessed_sensitive
from year_profiler.records.days import Days
from year_profiler.records.profile import ColumnProfile, Guess, Skip, TableProfile

_REMEDY = "If it holds nothing personal, list it under notSensitive."


@dataclass(frozen=True)
class _Protected:
    profile: TableProfile
    days: Days | None


def protect(measured: Measured, named: SensitiveNames) -> Measured:
    """Also hides the columns whose values turn out to be personal, in the plan as in the numbers."""
    plan, tally = measured.done.plan, measured.tally
    days = tally.days if tally else None
    plan = plan.hiding(_by_values(measured.profile, days, lambda name: named.is_exempt(plan.name, name)))
    hidden = {target.name: target.guess for target in plan.targets if target.sensitive}
    safe = _protected(measured.profile, days, hidden)
    if tally:
        tally = replace(tally, days=safe.days, plan=tally.plan.hiding({n: g for n, g in hidden.items() if g}))
    return replace(measured, done=replace(measured.done, plan=plan), profile=safe.profile, tally=tally)


def protect_stored(profile: TableProfile, named: SensitiveNames) -> TableProfile:
    """For a profile that was stored under other settings."""
    declared = named.among([column.name for column in profile.columns], profile.name)
    guesses = _by_values(profile, None, lambda name: named.is_exempt(profile.name, name))
    guesses |= guessed_sensitive(profile.name, profile.columns, named, KnownColumns(), {})
    stored = {column.name: column.guess for column in profile.columns if column.sensitive}
    return _protected(profile, None, {**guesses, **stored, **dict.fromkeys(declared)}).profile


def without_hidden(days: Days, profile: TableProfile) -> Days:
    """For days that were stored under other settings."""
    hidden = {
        c.name: concealed_days(days.columns[c.name], c)
        for c in profile.columns
        if c.sensitive and c.name in days.columns
    }
    return replace(days, columns=days.columns | hidden)


def notes_on_guesses(profile: TableProfile) -> list[Skip]:
    return [
        Skip(
            column=column.name,
            reason="from_sensitive" if guess.by == "lineage" else "looks_personal",
            detail=f"It is treated as sensitive, since {guess.why}. {_REMEDY}",
        )
        for column in profile.columns
        if (guess := column.guess)
    ]


def _by_values(profile: TableProfile, days: Days | None, is_exempt: Callable[[str], bool]) -> dict[str, Guess]:
    shown = (c for c in profile.columns if not c.sensitive and c.name != profile.year_column and not is_exempt(c.name))
    found = {c.name: personal_values(c, holders(c, days.columns.get(c.name) if days else None)) for c in shown}
    return {name: Guess(by="values", why=f"its values look like {what}") for name, what in found.items() if what}


def _protected(profile: TableProfile, days: Days | None, hidden: Mapping[str, Guess | None]) -> _Protected:
    by_day, columns = dict(days.columns) if days else {}, list[ColumnProfile]()
    for column, name in ((column, column.name) for column in profile.columns):
        own = by_day.get(name)
        if name in hidden:
            column = concealed(column.replace(sensitive=True, guess=hidden[name]))
            own = own and concealed_days(own, column)
        else:
            column, own = without_rare_texts(column, own, profile.sample_percent)
        columns.append(column)
        by_day.update({name: own} if own else {})
    return _Protected(profile.replace(columns=tuple(columns)), days and replace(days, columns=by_day))
