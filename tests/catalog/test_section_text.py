"""The section among people's text, and names and values as text in it."""

import re
from datetime import date

import pytest

from tests.report import samples
from tests.standins.openmetadata.display import displayed, sanitised
from year_profiler.judge.tense import as_it_was
from year_profiler.openmetadata.publish import draft_text, markdown
from year_profiler.openmetadata.publish.blocks import Bullets, Grid, Line
from year_profiler.openmetadata.publish.marked_text import (
    TITLE,
    Section,
    digest_in,
    is_offer_of,
    shows,
    with_section,
    without_section,
)
from year_profiler.openmetadata.publish.section import section_of
from year_profiler.records.base import digest
from year_profiler.records.findings import Finding, Segment
from year_profiler.records.profile import ColumnProfile, Metrics, Skip, YearMetrics, YearRows
from year_profiler.records.results import TableResult

OLD, NEW = Section([Line("old body")], "a" * 12), Section([Line("new body")], "b" * 12)
ENDING = f"End of the year-profiler section. The next one replaces it. Ref {OLD.digest}-000000."
LIST = "<ul><li>Sales</li></ul>"
ODD = ["<b>x</b> & y <#E::user::admin>", "a|b # c", "_NET_SALES_ ~~$1~~", "[x](http://y) *z* `w` \\"]
TODAY = date(2030, 6, 1)


def shown(description):
    """The text of each paragraph, heading, entry and cell, as the UI shows it."""
    texts = []
    for element in displayed(description).iter():
        text = "".join(element.itertext())
        if element.tag == "pre":
            texts += re.split("  +|\n", text)
        elif element.tag in ("h1", "h2", "p", "li", "th", "td"):
            texts.append(text.removeprefix("• "))
    return texts


def body_of(section):
    return markdown.render(section.blocks)


def test_a_section_that_the_editor_saved_as_html_is_still_replaced():
    saved = f"<p>Before.</p><h2>{TITLE}</h2><p>old body</p><p><em>{ENDING}</em></p><p>After.</p>"
    text = with_section(saved, NEW)
    assert shown(text)[:3] + shown(text)[4:] == ["Before.", TITLE, "new body", "After."]
    assert digest_in(text) == NEW.digest


@pytest.mark.parametrize("removed_line", [2, -1], ids=["title", "ending"])
def test_with_one_mark_removed_all_the_text_is_the_persons(removed_line):
    lines = with_section("Before.", OLD).splitlines()
    del lines[removed_line]
    once = with_section("\n".join([*lines, "", "After."]), NEW)
    twice = with_section(once, NEW)
    assert all(words in without_section(twice) for words in ("Before.", "old body", "After."))
    assert (twice.count("new body"), digest_in(twice)) == (1, NEW.digest)


@pytest.mark.parametrize("own", ["", "# Sales\n\n- **net** of `<ul>`", "*Net*", LIST, f"Sales\n{LIST}", "<p>Sales</p>"])
@pytest.mark.parametrize("stored", [str, sanitised], ids=["as sent", "sanitised"])
def test_the_section_renders_beside_any_text_and_its_values_stay_text(own, stored):
    own = own if stored is str else own.replace("`<ul>`", "tax")  # What it does to people's text isn't our matter.
    blocks = [Line(ODD[0], "Lead:"), Bullets([Line(text) for text in ODD]), Grid(["Year", "2020"], [ODD[1:3]])]
    text = stored(with_section(own, Section(blocks, NEW.digest)))
    assert shown(text)[:-1] == [*shown(stored(own)), TITLE, f"Lead: {ODD[0]}", *ODD, "Year", "2020", *ODD[1:3]]
    assert (without_section(text), digest_in(text)) == (stored(own), NEW.digest)


@pytest.mark.parametrize("own", ["", "Sales."])
def test_a_value_does_not_pass_for_a_mark(own):
    text = sanitised(with_section(own, Section([Line(f"{TITLE} {ENDING}"), Line("more")], NEW.digest)))
    assert (without_section(text), digest_in(text)) == (own, NEW.digest)


@pytest.mark.parametrize(("own", "stays"), [("", True), ("Sales.", True), (LIST, False)])
def test_a_released_section_stays_unless_it_shows_raw_and_is_replaced_whole(own, stays):
    ending = ENDING.replace("000000", digest(own)[:6])
    released = f"{own}\n\n## {TITLE}\n\n**Findings**\n\n- `old_body`\n\n*{ending}*".lstrip()
    assert (is_offer_of(released, OLD, own), shows(released, OLD)) == (stays, stays)
    assert shown(with_section(released, NEW))[:-1] == [*shown(own), TITLE, "new body"]
    assert shows(with_section(released, OLD), OLD)


@pytest.mark.parametrize("text", ["The shop's area.", *ODD])
def test_a_draft_shows_as_it_was_written(text):
    suggestion = draft_text.suggested(text)
    assert shown(suggestion) == shown(sanitised(suggestion)) == [text] == [draft_text.plain(suggestion)]


def test_a_released_draft_is_still_known_for_ours():
    assert draft_text.plain("`NET_SALES` \\* 2 &#60; 5") == "NET_SALES * 2 < 5"


def result_with(columns, years, findings=0, running_rows=100):
    def column(number):
        by_year = [YearMetrics(year=year, values_count=90, null_count=number % 2 * (year % 9)) for year in years]
        whole = Metrics(values_count=900, null_count=0)
        return ColumnProfile(name=f"C{number}", data_type="INT", kind="integer", all_years=whole, years=by_year)

    return TableResult(
        name="T",
        year_column="DAY",
        years=[YearRows(year=year, row_count=running_rows if year == TODAY.year else 100) for year in years],
        columns=[column(number) for number in range(columns)],
        findings=[
            Finding(id=str(n), kind="null_spike", severity="warning", columns=["C2"], year=1900 + n, message="Nulls.")
            for n in range(findings)
        ],
    )


def test_a_huge_table_still_fits_two_screens_with_the_flagged_column_first():
    body = body_of(section_of(result_with(500, range(1881, 2031), findings=80), TODAY, is_full=True))
    assert len(body.splitlines()) < 50
    assert len(body) < 6000
    assert "68 more" in body
    assert body.split("\nRows  ")[1].splitlines()[1].startswith("C2  ")


def test_alike_columns_are_folded_into_one_line():
    lines = body_of(section_of(result_with(4, range(2020, 2030)), TODAY, is_full=True)).splitlines()
    assert [line.split()[0] for line in lines if re.match(r"C\d  ", line)] == ["C1", "C3"]
    assert lines[-1].endswith("C0 (0%) and C2 (0%).</p>")


def test_the_section_names_a_findings_day_and_segment():
    table = samples.daily("nulls")
    section = section_of(table, TODAY)
    assert "from 16 May 2026 to the newest rows, only where region was 'APAC'" in body_of(section)
    unexplained = table.replace(findings=(table.findings[0].replace(segment=None),))
    assert section_of(unexplained, TODAY).digest != section.digest
    narrower = table.findings[0].segment.replace(within=Segment(column="till", values=(3,)))
    narrowed = section_of(table.replace(findings=(table.findings[0].replace(segment=narrower),)), TODAY)
    assert "region was 'APAC' and till was 3" in body_of(narrowed)
    assert narrowed.digest != section.digest


def test_a_table_is_called_dormant_until_it_wakes():
    table = samples.daily("retired")
    asleep, awake = (section_of(table.replace(dormant=dormant), TODAY) for dormant in (True, False))
    assert "dormant, with no rows after 10 May 2025." in body_of(asleep)
    assert "dormant" not in body_of(awake)
    assert asleep.digest != awake.digest


def test_a_count_is_no_news_and_a_year_that_has_closed_is():
    small, large = (result_with(2, range(2020, 2031), running_rows=rows) for rows in (10, 50))
    later = date(2031, 1, 1)
    assert section_of(small, later).digest == section_of(large, later).digest != section_of(large, TODAY).digest


def test_two_findings_take_under_1000_characters_and_show_their_own_numbers():
    table = samples.orders()
    two = table.replace(findings=tuple(samples.finding_on(table, name) for name in ("amount", "clerk")))
    text = with_section("", section_of(two, TODAY))
    lines = shown(text)
    assert len(with_section("", section_of(samples.with_years(), TODAY))) < len(text) / 2 <= 500
    assert all(any(as_it_was(finding.message, finding) in line for line in lines) for finding in two.findings)
    assert "clerk, null share: 2015–2017: 0%; 2018: 80%; 2019–2021: 0%." in lines
    assert any(re.match(r"amount, .* 2017: 5,\d{3};", line) for line in lines)
    assert "Rows by year: 2015–2021: 1,000." in lines
    assert any(re.match("Usable years: for clerk, .* from 2015 to 2021, except 2018;", line) for line in lines)


def test_usable_years_of_any_form_make_a_sentence():
    table, usual = result_with(4, range(2020, 2030)), "no fault found from 2020 to 2029"
    texts = ("empty before 2022; no fault found since", "no year without fault or gap", usual, usual)
    columns = tuple(each.replace(usable_years=text) for each, text in zip(table.columns, texts, strict=True))
    assert (
        "Usable years: for C0, empty before 2022, no fault found after that; for C1, no year without fault or gap;"
        f" for other columns, {usual}."
    ) in shown(with_section("", section_of(table.replace(columns=columns), TODAY)))


@pytest.mark.parametrize("padding", [0, 4, 8, 12, 80])
def test_whole_findings_are_dropped_to_fit_and_the_years_and_the_skips_stay(padding):
    table, skip = samples.orders(), Skip(column="payload", reason="query_failed", detail="")
    two = [samples.finding_on(table, name) for name in ("clerk", "amount")]
    wordy = tuple(each.replace(message=each.message + " More to say." * padding) for each in two)
    text = with_section("", section_of(table.replace(findings=wordy, skips=(skip,)), TODAY))
    lines, is_there = shown(text), [as_it_was(each.message, each) in text for each in wordy]
    assert (len(text) <= 1000 or padding == 80, is_there[0], "…" in text) == (True, True, False)
    assert is_there[1] == ("amount was" in text) != ("1 more finding: see Data Quality." in lines)
    assert "clerk, null share: 2015–2017: 0%; 2018: 80%; 2019–2021: 0%." in lines
    assert {"Rows by year: 2015–2021: 1,000.", "Skipped: payload (the warehouse couldn't read it)."} <= set(lines)


def test_long_names_and_a_long_history_keep_to_the_limit():
    table = result_with(500, range(1881, 2031), findings=2)
    findings = tuple(each.replace(message="word " * 60, metric="nullProportion") for each in table.findings)
    skips = tuple(Skip(column=f"column_{n}_" * 5, reason="query_failed", detail="") for n in range(30))
    assert len(with_section("", section_of(table.replace(findings=findings, skips=skips), TODAY))) <= 1000


@pytest.mark.parametrize("is_full", [False, True])
@pytest.mark.parametrize("fault", samples.DAILY_FAULTS)
def test_nothing_is_said_to_go_on_past_the_day_of_the_section(fault, is_full):
    table = samples.daily(fault)
    text = body_of(section_of(table, TODAY, is_full=is_full))
    assert re.findall(r"\bsince\b|\bha(?:s|ve) (?:been|come)\b", text) == []
    assert text.count("as of 1 June 2030:") == max(len(table.findings), 1)


def test_a_value_keeps_its_own_tense():
    message = "note has been 'open since 2019' since 3 May 2020."
    finding = Finding(id="a", kind="frozen", severity="warning", columns=["note"], message=message)
    assert as_it_was(message, finding) == "note was 'open since 2019' from 3 May 2020 to the newest rows."


@pytest.mark.parametrize("is_full", [False, True])
def test_a_skipped_column_has_a_plain_reason_and_no_trouble_of_the_operators_is_told(is_full):
    troubles = (Skip(reason=reason, detail="TROUBLE") for reason in ("draft_unavailable", "lineage_unavailable"))
    skips = (*troubles, Skip(column="payload", reason="query_failed", detail="TROUBLE"))
    text = body_of(section_of(samples.orders().replace(skips=skips), TODAY, is_full=is_full))
    assert "payload (the warehouse couldn't read it)" in text
    assert "TROUBLE" not in text
