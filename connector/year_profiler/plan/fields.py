"""Adding nested fields to a plan, each as a column of its own.

A field is sensitive if its parent is, and by the same entries, names and values as any column. A text that holds
fields gives none of its own values, since each would show them all.
"""

from collections.abc import Sequence
from dataclasses import replace

from year_profiler.engines.documents import parent_of
from year_profiler.names import matches
from year_profiler.plan.personal_names import PersonalNames
from year_profiler.plan.plan import Plan, Target
from year_profiler.plan.sensitive import KnownColumns, SensitiveNames
from year_profiler.records.profile import Guess
from year_profiler.records.source import Column


def with_fields(plan: Plan, fields: Sequence[Column], named: SensitiveNames, known: KnownColumns) -> Plan:
    """`plan` has no fields yet. Those whose parent is gone, or has another type, are left out."""
    targets: list[Target] = []
    for parent in plan.targets:
        own = [each for each in fields if each.parent == parent.name and is_wanted(each, plan)]
        own = [each for each in own if parent_of(each).data_type == parent.column.data_type][: plan.settings.max_fields]
        is_document = parent.column.kind == "text" and (own or named.names_fields_of(plan.name, parent.name))
        targets.append(replace(parent, metrics=parent.metrics & {"lengths"}) if is_document else parent)
        targets += (_target(each, parent, own, plan, named, known) for each in own)
    has_hidden = plan.has_sensitive_columns or any(each.sensitive for each in targets)
    return replace(plan, targets=tuple(targets), has_sensitive_columns=has_hidden)


def is_wanted(field: Column, plan: Plan) -> bool:
    is_excluded = any(matches(each, name) for each in plan.settings.exclude_columns for name in _enclosing(field))
    return plan.dialect.documents is not None and not is_excluded and field.name not in plan.columns


def _target(
    field: Column, parent: Target, siblings: Sequence[Column], plan: Plan, named: SensitiveNames, known: KnownColumns
) -> Target:
    target = Target(field, plan.field_metrics)
    if named.named(_enclosing(field), plan.name) or (parent.sensitive and parent.guess is None):
        return target.hidden(None)
    if named.is_exempt(plan.name, field.name):
        return target
    if parent.sensitive:
        return target.hidden(Guess(by="lineage", why=f"it is a part of {parent.name}, which is sensitive"))
    if what := _personal(field, siblings):
        return target.hidden(Guess(by="name", why=f"its name says that it holds {what}"))
    earlier = known.guesses.get(field.name)
    return target.hidden(earlier) if earlier and earlier.by == "values" else target


def _personal(field: Column, siblings: Sequence[Column]) -> str | None:
    """An object is to its fields what a table is to its columns, and `address` makes all that it holds personal."""
    assert field.field is not None
    if field.field.type in ("length", "seconds"):
        return None
    *outer, own = (field.parent or "", *field.field.keys)
    beside = [each.field.keys[-1] for each in siblings if each.field and each.field.keys]
    names = PersonalNames(outer[-1], beside)
    guesses = (names.what(own, field.kind), names.what(f"{outer[-1]} {own}", field.kind), *map(names.what, outer[1:]))
    return next(filter(None, guesses), None)


def _enclosing(field: Column) -> list[str]:
    """Its own name, those of the objects around it, and its last key, by which a plain entry such as `email` fits."""
    keys = field.field.keys if field.field else ()
    around = (".".join((field.parent or "", *keys[:depth])) for depth in range(1, len(keys) + 1))
    return [field.name, *around, *keys]
