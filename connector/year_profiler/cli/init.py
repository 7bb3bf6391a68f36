"""The command `init`: a workflow, or a settings file, that names each table's year column."""

import textwrap
from collections.abc import Sequence
from pathlib import Path
from typing import Any, NamedTuple

import yaml

from year_profiler.cli.admin import STARTER, opened_workflow
from year_profiler.cli.messages import OK, complain
from year_profiler.errors import InputError
from year_profiler.report.summary import why_no_date
from year_profiler.report.write import is_stream, replacing, require_writable
from year_profiler.report.yaml_text import quoted
from year_profiler.settings import Settings
from year_profiler.settings.load import ENVIRONMENT_VARIABLE, WORKFLOW_KEY
from year_profiler.sources import open_source
from year_profiler.standalone import StandaloneRun, choose_tables

_PLACE = "year-profiler-proposals"


class Proposal(NamedTuple):
    table: str
    column: str | None
    reason: str
    is_guessed: bool = True
    has_no_date: bool = False


def run_init(source: str | None, workflow: Path | None, output: Path) -> int:
    if source is not None and workflow:
        raise InputError("Give either SOURCE or --config, not both.")
    if not is_stream(output):
        require_writable(output, "--output")
        if output.exists():
            raise InputError(f"{output} exists already. Name a new file with --output.")
    if source is not None:
        proposals = _from_source(source)
        text, command = f"tables:\n{_entries(proposals, indent=2)}\n", "year-profiler profile SOURCE --config"
    else:
        proposals = _from_catalog(workflow)
        text = with_proposals(workflow.read_text(encoding="utf-8-sig") if workflow else STARTER, proposals)
        command = "year-profiler doctor -c"
    with replacing(output) as draft:
        draft.write_text(text, encoding="utf-8")
    if not is_stream(output):
        found = f"{sum(each.column is not None for each in proposals):,} of {len(proposals):,} tables"
        complain(f"Wrote {output}, with a year column for {found}. Check them, then run: {command} {output}", label="")
        if source is None:
            complain(
                f"For the UI's agent, copy it into the image, and set {ENVIRONMENT_VARIABLE} to its path.", label=""
            )
    return OK


def _from_source(source: str) -> list[Proposal]:
    settings = Settings().replace(dry_run=True, max_rows=2**63, max_bytes=2**63)
    with open_source(source) as opened:
        run = StandaloneRun(opened, choose_tables(list(opened.tables), (), (), settings), settings, None, None)
        return [
            Proposal(
                each.name,
                each.year_column,
                each.year_column_reason or each.skips[0].detail,
                has_no_date=each.status == "planned" and each.year_column is None,
            )
            for each in run
        ]


def _from_catalog(workflow: Path | None) -> list[Proposal]:
    with opened_workflow(workflow) as file:
        from year_profiler.openmetadata.admin.propose import propose_year_columns

        found = propose_year_columns(file)
        return [Proposal(each.table, each.column, each.reason, each.is_guessed, each.has_no_date) for each in found]


def with_proposals(workflow: str, proposals: Sequence[Proposal]) -> str:
    """Only the `processor` block is written anew. The rest keeps its comments, and its variables stay unexpanded."""
    try:
        content, root = yaml.safe_load(workflow), yaml.compose(workflow, yaml.SafeLoader)
    except yaml.YAMLError:
        raise InputError("The workflow is YAML only once its variables are filled in. Put them in quotes.") from None
    processor = content["processor"] = content.get("processor") or {"type": "orm-profiler"}
    tables = _section(_section(_section(processor, "config"), WORKFLOW_KEY), "tables")
    for each in proposals:
        if each.column and each.table in tables:
            _section(tables, each.table).setdefault("yearColumn", each.column)
    # What a setting or a partition already decides needs no entry.
    new = [each for each in proposals if each.table not in tables and (not each.column or each.is_guessed)]
    tables[_PLACE] = None
    starts = [(key.value, key.start_mark.index) for key, _ in (root.value if root else ())]
    is_block = "processor" in dict(starts) and not workflow.lstrip().startswith("{")
    text = yaml.safe_dump(
        {"processor": processor} if is_block else content, sort_keys=False, allow_unicode=True, width=10**6
    )
    text = text.replace(f"        {_PLACE}: null", _entries(new, indent=8))
    if not is_block:
        return text
    start = dict(starts)["processor"]
    end = next((index for _, index in starts if index > start), len(workflow))
    return f"{workflow[:start]}{text}\n{workflow[end:]}"


def _section(parent: dict[str, Any], key: str) -> dict[str, Any]:
    section: dict[str, Any] = parent.get(key) or {}
    parent[key] = section
    return section


def _entries(proposals: Sequence[Proposal], indent: int) -> str:
    lines = []
    for each in proposals:
        reason = quoted(each.reason if each.column else why_no_date(each.reason))[1:-1]
        if each.has_no_date:
            lines.append(f"{quoted(each.table)}: {{}} # {reason} It is judged from run to run.")
        elif each.column is None:
            lines.append(f"# {quoted(each.table)}: {reason}")
        else:
            lines += [f"{quoted(each.table)}:", f"  yearColumn: {quoted(each.column)} # {reason}"]
    return textwrap.indent("\n".join(lines), " " * indent)
