"""A run's results on their way to the files, the terminal and the exit code."""

import sys
from collections.abc import Collection, Mapping, Sequence
from pathlib import Path

from rich.console import Console

from year_profiler.cli.gate import Gate, unjudged
from year_profiler.cli.messages import BAD_INPUT, FAILED, FINDINGS, OK, complain, say
from year_profiler.errors import InputError
from year_profiler.explain.causes import Links
from year_profiler.records.results import RunResult, TableResult
from year_profiler.report.kept import KeptResults
from year_profiler.report.terminal import print_result
from year_profiler.report.write import STANDARD_OUTPUT, Format, is_stream, write_output
from year_profiler.snapshot_store import StateFolder

_FAULTY = ("misconfigured", "failed")
_MOST_COMPLAINTS = 20


class Results:
    def __init__(self, outputs: Mapping[Format, Path], gate: Gate | None, state: StateFolder | None = None) -> None:
        self._outputs, self._gate, self._state = outputs, gate, state
        self._kept = KeptResults()

    def __enter__(self) -> "Results":
        return self

    def __exit__(self, *error: object) -> None:
        self._kept.close()

    def add(self, table: TableResult) -> None:
        self._kept.add(table)

    def deliver(self, links: Links, errors: Sequence[str], warnings: Sequence[str], named: Collection[str] = ()) -> int:
        """Write and print all that was asked for, let the state move on if that worked, and give the exit code."""
        run, outputs = self._kept.run(links, errors, warnings), self._outputs
        faults = [
            *(f"{table.name}: {table.skips[0].detail}" for table in run.tables if table.status in _FAULTY),
            *errors,
        ]
        is_lost = bool(faults) and all(table.status in (*_FAULTY, "skipped") for table in run.tables)
        kept = {kind: path for kind, path in outputs.items() if is_lost and not is_stream(path) and path.exists()}
        written, unwritten = self._write({k: path for k, path in outputs.items() if k not in kept}, run, links)
        has_summary = not {STANDARD_OUTPUT, Path("/dev/stdout")}.intersection(outputs.values()) and not (
            is_lost and all(table.status in _FAULTY for table in run.tables)
        )
        if has_summary:
            print_result(run, Console(highlight=False))
            if written:
                say(f"  Wrote {', '.join(map(str, written))}.")
        # The summary lists the faults too, and a terminal needn't show them twice.
        _complain_of([*([] if has_summary and sys.stdout.isatty() else faults), *unwritten])
        for warning in () if has_summary and sys.stdout.isatty() else warnings:
            complain(warning, label="Warning: ")
        if kept:
            complain(f"Nothing was profiled, so {', '.join(map(str, kept.values()))} stayed as it was.", label="")
        sys.stdout.flush()
        unstored = self._state.release() if self._state and not unwritten else []
        _complain_of(unstored)
        return max(self._verdict(run.tables, named), _code_of_faults(run.tables, bool(faults or unwritten or unstored)))

    def _verdict(self, tables: Sequence[TableResult], named: Collection[str]) -> int:
        if self._gate is None:
            return OK
        _complain_of(doubts := list(unjudged(tables, named)))
        return FINDINGS if doubts or any(self._gate.stops(f) for table in tables for f in table.findings) else OK

    def _write(self, outputs: Mapping[Format, Path], run: RunResult, links: Links) -> tuple[list[Path], list[str]]:
        written, unwritten = [], []
        for kind, path in outputs.items():
            try:
                for warning in write_output(kind, path, self._kept.whole(links), run):
                    complain(warning, label="Warning: ")
                written.append(path)
            except InputError as error:
                unwritten.append(str(error))
        return written, unwritten


def _code_of_faults(tables: Sequence[TableResult], has_faults: bool) -> int:
    if any(table.status == "failed" for table in tables):
        return FAILED
    return BAD_INPUT if has_faults else OK


def _complain_of(faults: Sequence[str]) -> None:
    for fault in faults[:_MOST_COMPLAINTS]:
        complain(fault)
    if len(faults) > _MOST_COMPLAINTS:
        complain(f"There are {len(faults) - _MOST_COMPLAINTS:,} more; --json lists them all.")
