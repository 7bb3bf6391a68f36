"""Finding one's way in the page: its address, its filters, its search, a phone, the keyboard and paper."""

import re

import pytest

from tests.report import samples
from tests.report.chromium import PHONE, expect, go
from tests.report.samples import orders, run_of, weekly, with_years
from tests.tables import Table, by_year
from year_profiler.explain.causes import link_causes
from year_profiler.explain.upstream import Outline
from year_profiler.records.profile import Skip

pytestmark = pytest.mark.browser


def pressed(page):
    return page.locator("main [aria-pressed=true]")


def test_a_reload_keeps_the_metric_and_the_filters_even_under_a_column(show):
    page = show(weekly(), "#table/sales")
    for name in ("Mean", re.compile("^Flagged"), re.compile("^Accepted")):
        page.get_by_role("button", name=name, exact=True).click()
    before = pressed(page).all_inner_texts()
    page.locator(".heat").get_by_role("link", name="amount").click()
    expect(page.locator("#panel-title")).to_have_text("amount")
    page.reload()
    expect(page.locator("#panel-title")).to_have_text("amount")
    assert pressed(page).all_inner_texts() == before
    expect(page.locator("main .finding")).to_contain_text("The new shop system.")


def test_one_press_of_back_leaves_a_table_after_columns_were_opened_and_closed(show):
    page = show(run_of(orders()), "#tables")
    page.get_by_role("link", name="orders").click()
    for name in ("clerk", "amount"):
        page.locator(".heat").get_by_role("link", name=name).click()
        page.get_by_role("button", name="Next column").click()
        page.get_by_role("button", name="Close").click()
        expect(page.locator("#panel")).to_be_hidden()
    page.go_back()
    expect(page.locator("main h2")).to_have_text("Tables")


def test_a_link_to_an_unknown_table_or_column_says_so(show):
    page = show(run_of(orders()), "#table/ordres")
    expect(page.get_by_role("alert")).to_have_text("This report has no table named ordres.")
    go(page, "#table/orders/clerc")
    expect(page.get_by_role("alert")).to_have_text("This report has no column named clerc.")


def test_a_column_scrolls_by_keyboard_shows_a_faulty_load_and_links_to_its_table(show):
    table = Table(f"FROM ({by_year()}) WHERE year(d) <> 2018").profile()
    page = show(run_of(table), "#table/t/id")
    expect(page.locator("#panel .message")).to_have_text(table.findings[0].message)
    page.keyboard.press("PageDown")
    page.wait_for_function("() => document.querySelector('#panel .body').scrollTop > 0")
    page.locator("#panel > header").get_by_role("link", name="t", exact=True).click()
    expect(page.locator("#panel")).to_be_hidden()


def test_the_heat_maps_years_stay_in_view(show):
    columns = tuple(orders().columns[-1].replace(name=f"c{n}") for n in range(80))
    page = show(run_of(orders().replace(columns=columns, findings=())), "#table/orders")
    page.locator(".heat tr").last.scroll_into_view_if_needed()
    page.locator(".heat-frame").scroll_into_view_if_needed()
    expect(page.locator(".heat thead")).to_be_in_viewport()
    expect(page.locator(".heat tr").last).to_be_in_viewport()


def test_a_phone_shows_that_years_lie_aside_the_year_of_a_tap_and_the_usable_years(show):
    page = show(run_of(with_years(first=1870, years=150), orders()), "#table/history", **PHONE)
    expect(page.get_by_role("button", name="Earlier years")).to_be_visible()
    expect(page.get_by_role("button", name="Later years")).to_be_hidden()
    (cell := page.locator(".heat tr").last.locator("td").nth(-3)).scroll_into_view_if_needed()
    cell.tap()
    expect(page.locator("#tip:visible b")).to_have_text(re.compile("^201"))
    expect(page.locator("#panel")).to_be_hidden()
    cell.tap()
    expect(page.locator("#panel")).to_be_visible()
    go(page, "#search/clerk")
    box = page.locator(".prose").first.bounding_box()
    assert 0 < box["x"] < box["x"] + box["width"] <= 360


def test_search_finds_a_year_inside_a_findings_range(show):
    (finding,) = samples.once_stuck().findings
    assert "2017" not in finding.message
    expect(show(run_of(samples.once_stuck()), "#search/2017").locator(".message")).to_have_text(finding.message)


def test_each_filters_counts_follow_the_others(show):
    page = show(weekly())
    every = page.get_by_role("button", name=re.compile("^All")).locator(".count")
    expect(every).to_have_text("2")
    page.get_by_role("button", name="Accepted").click()
    expect(every).to_have_text("1")


def test_paper_gets_every_finding(show):
    many = (orders().replace(name=f"t{n}") for n in range(10))
    page = show(samples.with_views().replace(tables=(*samples.with_views().tables, *many)))
    page.pdf()
    expect(page.locator(".finding:visible")).to_have_count(11 * len(orders().findings) + 2)


def test_spaces_in_a_quoted_value_stay(show):
    message = "code is 'a   b' in 40% of rows."
    table = orders().replace(findings=(orders().findings[0].replace(message=message),))
    assert show(run_of(table)).locator(".message").inner_text() == message


def test_a_table_says_what_was_not_judged_and_why(show):
    table = Table(by_year("hash(y, i) % 50 AS pay")).profile({"sensitiveColumns": ["pay"]})
    gaps = show(run_of(table), "#table/t").get_by_role("group", name="Not judged")
    for text in ("Placeholder", "pay", table.column("pay").not_judged[0].detail):
        expect(gaps).to_contain_text(text)
    expect(gaps).not_to_contain_text("Scale change")  # which needs no value


def test_what_has_ended_and_what_is_closed_have_headings_of_their_own(show):
    page = show(weekly())
    expect(page.locator(".state")).to_have_text(["Still broken", "Ended or one-off, and still in the data"])
    go(page, "#search/sales")
    expect(page.locator(".state")).to_have_text(["Still broken", re.compile("^Ended"), "Accepted", "Gone"])
    expect(show(run_of(samples.daily("nulls"))).locator(".state")).to_have_count(0)


def one_cause_in(count):
    finding = samples.daily("nulls").findings[0]
    tables = [
        samples.daily("nulls").replace(name=f"t{n}_", findings=(finding.replace(id=f"f{n}"),)) for n in range(count)
    ]
    links = link_causes(list(map(Outline.of, tables)))
    return run_of(*map(links.marked, tables)).replace(causes=links.causes)


@pytest.mark.parametrize(("count", "where"), [(8, ".story"), (30, ".tables")])
def test_a_cause_names_every_table_that_it_has(show, count, where):
    text = show(one_cause_in(count)).locator(f".cause {where}").inner_text()
    assert [n for n in range(count) if f"t{n}_" not in text] == []


def test_the_cards_that_printing_unfolds_have_their_charts_at_once(show):
    page = show(one_cause_in(8))
    page.wait_for_timeout(500)
    printed = """() => {
        dispatchEvent(new Event("beforeprint"));
        return [...document.querySelectorAll(".finding")].map((card) => card.querySelectorAll(".chart").length);
    }"""
    assert page.evaluate(printed) == [1] * 8


def test_coverages_counts_lead_to_their_columns(show):
    page = show(weekly(), "#coverage")
    page.locator(".account tr", has_text="Not measured").get_by_role("link").click()
    expect(page.locator("main tbody th")).to_have_text(["payload"])
    page.go_back()
    page.get_by_role("group", name="Columns by table").locator("tr", has_text="young").get_by_role("link").nth(
        1
    ).click()
    expect(page.locator("main tbody td .name")).to_have_text(["young"] * 3)


@pytest.mark.parametrize(
    ("query", "found"),
    [
        ("sales.amount", ["1 column", "2 findings"]),
        ("sales.payload", ["1 column", "1 skip"]),
        ("amount 2017", ["1 column", "1 finding"]),
        ("big 2016", ["1 column"]),
        ("big 1995", []),
    ],
)
def test_a_search_takes_a_column_with_its_table_or_a_year(show, query, found):
    page = show(weekly())
    go(page, f"#search/{query}")
    expect(page.locator("main h2")).to_have_text(found)


def test_a_phone_shows_the_whole_detail_of_a_skip(show):
    skip = Skip(column="amount", reason="query_failed", detail="The warehouse said: " + "no such thing, " * 9)
    page = show(run_of(orders().replace(skips=(skip,))), "#coverage", **PHONE)
    edge = page.get_by_role("group", name="Skips").locator(".prose").bounding_box()
    assert edge["x"] + edge["width"] <= 360
