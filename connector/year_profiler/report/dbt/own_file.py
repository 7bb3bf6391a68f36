"""A schema.yml of ours, which each run replaces."""

import re
import textwrap
from collections.abc import Iterable, Sequence
from functools import partial
from itertools import count
from pathlib import Path

from year_profiler.judge import wording
from year_profiler.records.results import TableResult
from year_profiler.report.dbt.advice import Adviser
from year_profiler.report.dbt.editing import dumped
from year_profiler.report.dbt.project import Project

FIRST_LINE = (
    "# Written by year-profiler, which replaces this file on its next run. Remove this line to keep your edits."
)


def write_own_file(
    tables: Iterable[TableResult], names: Sequence[str], project: Project | None, path: Path
) -> list[str]:
    """Within a project it holds only the models that have no entry, since dbt refuses a second. Give the warnings."""
    models, resources, is_empty = _as_models(names), project.matched(names)[0] if project else {}, True
    if project:
        models = {
            name: each.name for name, each in resources.items() if each.section == "models" and each.entry is None
        }
    references, is_recent = (
        {name: f"ref('{model}')" for name, model in models.items()},
        not project or project.is_recent,
    )
    with path.open("w", encoding="utf-8") as file:
        file.write(f"{FIRST_LINE}\nversion: 2\nmodels:")
        for table in (table for table in tables if table.name in models):
            relation_of = partial(project.relation_for, resources[table.name]) if project else references.get
            if entry := Adviser(table, relation_of, is_recent).entry(models[table.name]):
                file.write("\n" * is_empty + textwrap.indent(dumped([entry]), "  "))
                is_empty = False
        file.write(" []\n" * is_empty)
    left = wording.listed([name for name in names if name not in models])
    remedy = "To add to the entries that it has, give --dbt the project's folder."
    return [
        f"The dbt file leaves out {left}, which its project describes already or has no model for. {remedy}"
    ] * bool(left)


def _as_models(tables: Sequence[str]) -> dict[str, str]:
    """dbt pastes a model's name into Jinja, and wants each once in a project."""
    models: dict[str, str] = {}
    for table in tables:
        spellings = (name.lower() if name.isupper() else name for name in (table.split(".")[-1], table))
        own, whole = (re.sub(r"\W", "_", name) for name in spellings)
        names = (own if number == 0 else whole if number == 1 else f"{whole}_{number}" for number in count())
        models[table] = next(name for name in names if name and name not in models.values())
    return models
