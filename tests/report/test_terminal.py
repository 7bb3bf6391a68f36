import io
import re

import pytest
from rich.console import Console

from tests.report import samples
from tests.report.samples import ended, finding_on, orders, run_of, weekly
from year_profiler.records.profile import Skip
from year_profiler.report.summary import EXPLAIN_SCAN, ranked
from year_profiler.report.terminal import print_result


def printed(result, encoding="utf-8", **options):
    stream = io.TextIOWrapper(io.BytesIO(), encoding=encoding)
    print_result(result, Console(file=stream, width=60, _environ={}, **options))
    stream.seek(0)
    return stream.read()


def test_a_pipe_gets_each_finding_whole_and_plain():
    text = printed(run_of(orders()))
    assert "\x1b" not in text
    assert len(orders().findings) == 3
    for finding in orders().findings:
        assert f"{finding.kind}, new, id {finding.id}\n    {finding.message}\n" in text
    assert "orders: 7,000 rows, 6 columns, 2015–2021, dormant since 31 December 2021\n" in text
    assert "2021\n    year from d (named by --year-column)" in text


def test_a_terminal_gets_colour_within_its_width():
    text = printed(weekly(), force_terminal=True, color_system="standard")
    assert "\x1b[1;31mcritical" in text
    lines = re.sub(r"\x1b\[[\d;]*m", "", text).splitlines()
    assert max(len(line) for line in lines if "ALTER TABLE" not in line) <= 60


def test_a_later_run_accounts_for_everything():
    text = printed(weekly())
    for expected in (
        "scale_change, ongoing",
        "Next: Update v_sales.",
        "SCHEMA_CHANGE_COUNT ON ();",
        f"Gone since the last run\n  sales: {finding_on(orders(), 'clerk').message}",
        "sales.amount: The order's price. (llama3.1-8b)",
        "sales.payload: Can't be read. (query_failed)",
        "lookup: No column holds a date. (no_year_column)",
        "broken: The connection was lost.",
        "tables.ordres: there is no such table.",
        "2 findings: 2 critical; 1 new, 1 ongoing, 1 accepted, 1 gone.",
        "4 tables: 2 profiled, 1 skipped, 1 failed.",
        "10 columns: 3 flagged, 3 passed, 3 with too few years or runs to judge, 1 skipped.",
    ):
        assert text.count(expected) == 1, expected


def test_names_take_no_effect():
    name = "[red]:smile:\x1b[2J\x9b\x07\u202e\r\udcff"
    text = printed(run_of(ended(name, "skipped", "why", "a\nb")), force_terminal=True, color_system=None)
    assert r"[red]:smile:\x1b[2J\x9b\x07\u202e\r\udcff: a b" in text
    assert all(character.isprintable() for character in text.replace("\n", ""))


def test_a_console_that_lacks_a_character_gets_an_escape():
    text = printed(run_of(orders().replace(name="größe")), encoding="ascii")
    assert r"gr\xf6\xdfe: 7,000 rows, 6 columns, 2015-2021" in text


def test_300_tables_stay_short_and_say_what_was_left_out():
    tables = [orders().replace(name=f"t{n}") for n in range(200)]
    tables += [ended(f"s{n}", "skipped", "too_large", f"It has {n} rows.") for n in range(99)]
    tables.append(orders().replace(name="file", skips=(Skip(reason="bad_rows", detail="2 rows are ragged."),)))
    text = printed(run_of(*tables))
    assert len(text.splitlines()) < 120
    for expected in ("186 more tables", "578 more findings", "90 more skips (90 too_large)", "2 rows are ragged."):
        assert expected in text


def test_a_dry_run_shows_its_sql_whole_until_there_are_many_tables():
    table = samples.planned()
    text = printed(run_of(table), force_terminal=True, color_system=None)
    assert table.dry_run.sql
    assert all(" ".join(sql.split()) in " ".join(text.split()) for sql in table.dry_run.sql)
    assert "No findings" not in text
    piped = printed(run_of(table.replace(dry_run=table.dry_run.replace(size_bytes=2000))))
    assert "2.0 kB, at most 4 scans and 1 more (up to 2.0 kB) if it has a new finding" in piped
    assert f"{EXPLAIN_SCAN}\n    {table.dry_run.explain_sql};" in piped
    many = printed(run_of(*[table] * 20))
    assert "SELECT" not in many
    assert "at most 80 scans and 20 more if each table has a new finding, 20 samples or more" in many
    assert many.count(table.dry_run.learning) == 1


@pytest.mark.parametrize(
    ("fault", "words"),
    [
        ("nulls", "since 16 May 2026, only where region is 'APAC'"),
        ("zeros", "since 16 May 2026, only where region is 'APAC'"),
        ("lost_feed", "region is 'APAC'"),
        ("early", "out_of_order, new"),
        ("stopped", "stale, new"),
        ("retired", "dormant since 10 May 2025"),
    ],
)
def test_what_was_found_by_day_is_said_once(fault, words):
    assert printed(run_of(samples.daily(fault))).count(words) == 1


def test_days_and_a_segment_that_the_sentence_leaves_out_follow_it():
    table = samples.daily("nulls")
    text = printed(run_of(table.replace(findings=(table.findings[0].replace(message="Nulls."),))))
    assert "Nulls. Days: since 16 May 2026. Only where region is 'APAC'." in text


def test_severity_ranks_first_then_news_and_then_tables_take_turns():
    one = orders().findings[0]

    def table(name, *standings):
        found = (one.replace(severity=s, status=t, rank=rank) for rank, (s, t) in enumerate(standings, start=1))
        return orders().replace(name=name, findings=tuple(found))

    noisy = table("noisy", ("critical", "ongoing"), *[("warning", "new")] * 3)
    quiet = table("quiet", ("critical", "new"), ("warning", "ongoing"), ("warning", "new"))
    order = [f"{each.name}{finding.rank}" for each, finding in ranked([noisy, quiet])]
    assert order == ["quiet1", "noisy1", "noisy2", "noisy3", "quiet3", "noisy4", "quiet2"]


def test_a_cause_is_one_entry_with_its_source_first():
    result = samples.with_views()
    text, (cause,) = printed(result), result.causes
    assert len(re.findall(r"^ \d\. ", text, re.MULTILINE)) == len(orders().findings)
    assert f"critical  One cause in 3 tables  cause {cause.id}\n    {cause.message}\n    - critical  orders " in text
    assert all(f"id {key}" in text for key in cause.finding_ids)
    assert "3 of them come down to 1 cause." in text
