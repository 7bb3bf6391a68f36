"""The page's data and frame. What a browser makes of them is in test_browser.py."""

import json
import re
from html.parser import HTMLParser

import pytest

from tests.report import samples
from tests.report.samples import BIG, MARKUP, finding_on, orders, page_data, run_of, weekly, with_years
from tests.tables import Table, by_year
from year_profiler.records.profile import YearRows
from year_profiler.records.results import TableResult
from year_profiler.report.html import render_html
from year_profiler.report.html.axis import axis_of
from year_profiler.report.html.values import portable


def elements(page):
    found, parser = [], HTMLParser()
    parser.handle_starttag = lambda tag, attributes: found.append((tag, dict(attributes)))
    parser.feed(page)
    return found


def test_the_page_refers_to_nothing_and_may_load_nothing():
    page = render_html(weekly())
    attributes = [each for _, each in elements(page)]
    assert {each[key] for each in attributes for key in ("src", "href") if key in each} == {"data:,"}
    policy = next(each["content"] for each in attributes if each.get("http-equiv") == "Content-Security-Policy")
    assert policy.startswith("default-src 'none';")
    assert not re.search("unsafe|http", policy)
    assert page == render_html(weekly())


def test_names_add_no_element_and_survive_whole():
    table = samples.marked_up()
    page = render_html(run_of(table))
    plain = table.replace(name="t", findings=tuple(f.replace(message="m") for f in table.findings))
    assert table.findings
    assert [tag for tag, _ in elements(page)] == [tag for tag, _ in elements(render_html(run_of(plain)))]
    assert page_data(page)[0]["tables"][0]["name"] == MARKUP


def test_a_file_name_that_is_no_text_still_gives_a_page():
    assert b"Profile by year: caf?" in render_html(run_of(orders().replace(name="caf\udce9"))).encode()


def test_coverage_adds_up():
    run = page_data(render_html(weekly()))[0]
    assert run["tableCoverage"] == {"profiled": 2, "skipped": 1, "failed": 1}
    assert run["columnCoverage"] == {"flagged": 3, "passed": 3, "too_few_years": 3, "skipped": 1}
    assert sum(len(table["columns"]) for table in run["tables"]) == 10


def test_a_sensitive_column_has_no_value_in_the_data():
    table = Table(by_year("'secret' || hash(y, i) % 5 AS word, 770077 AS pay", (100,) * 3))
    shown, hidden = (
        json.dumps(page_data(render_html(run_of(table.profile(sensitive_columns=names)))))
        for names in ((), ("word", "pay"))
    )
    for value in ("secret", "770077"):
        assert value in shown
        assert value not in hidden


def test_the_chart_of_replaced_codes_shows_those_that_rose_and_fell():
    chart = page_data(render_html(run_of(orders())))[1]["charts"][finding_on(orders(), "channel").id]
    ways = {one["label"]: one["way"] for one in chart["mix"]}
    assert ways == {"'W'": "rose", "'S'": "rose", "'web'": "fell", "'shop'": "fell"}


@pytest.mark.parametrize(
    ("value", "expected"),
    [(2**53 - 1, 2**53 - 1), (BIG, "9,223,372,036,854,775,783"), (-(2**53), "-9,007,199,254,740,992"), (1e999, "inf")],
)
def test_what_javascript_would_round_travels_as_text(value, expected):
    assert portable(value) == expected


def axis_for(counts):
    years = tuple(YearRows(year=year, row_count=count) for year, count in sorted(counts.items()))
    return axis_of(TableResult(name="t", years=years, row_count=sum(counts.values())))


@pytest.mark.parametrize(
    ("years", "expected"),
    [
        ([2015, 2016, 2019, 2020], [2015, 2016, 2017, 2018, 2019, 2020]),
        ([1990, 1991, 2019, 2020], [1990, 1991, 2019, 2020]),
        ([1990, 2000, 2010, 2020], [1990, 2000, 2010, 2020]),
        ([1, 9221], [1, 9221]),
        ([], []),
    ],
)
def test_the_axis_fills_short_gaps_only(years, expected):
    assert axis_for(dict.fromkeys(years, 1000)).years == expected


def test_hundreds_of_stray_years_leave_the_axis_short():
    axis = axis_for(dict.fromkeys(range(2015, 2020), 10_000) | dict.fromkeys(range(3000, 9000, 20), 1) | {1: 9})
    assert axis.years[:6] == [1, 2015, 2016, 2017, 2018, 2019]
    assert (len(axis.years), len(axis.strays), len(axis.left_out)) == (11, 6, 295)


def test_the_page_is_a_small_part_of_the_json():
    result = run_of(*[with_years(first=1870, years=150)] * 20)
    assert len(render_html(result)) < len(result.to_json()) / 10
