"""The page as a reader uses it, in Chromium."""

import re
from datetime import timedelta
from urllib.parse import quote

import pytest

from tests.report import samples
from tests.report.chromium import PHONE, expect, go
from tests.report.samples import BIG, MARKUP, finding_on, orders, run_of, weekly, with_years
from tests.tables import Table, by_year
from year_profiler.explain.causes import link_causes
from year_profiler.explain.upstream import Outline
from year_profiler.records.findings import CloseUp, Focus
from year_profiler.records.job import Sample

pytestmark = pytest.mark.browser


def test_it_opens_on_the_ranked_findings_each_with_its_year_marked_and_its_query(show):
    page = show(run_of(orders()), permissions=["clipboard-read", "clipboard-write"])
    expect(page.locator(".message")).to_have_text([finding.message for finding in orders().findings])
    expect(page.locator(".finding .years b")).to_have_text([str(finding.year) for finding in orders().findings])
    page.get_by_role("button", name="Copy query").first.click()
    expect(page.get_by_role("status")).to_have_text("Copied")
    assert page.evaluate("navigator.clipboard.readText()") == orders().findings[0].sql


def test_the_heat_map_marks_flagged_cells_and_switches_metrics(show):
    page = show(run_of(orders()), "#table/orders")
    clerk, amount = (page.locator(".heat tr", has_text=name).locator("td") for name in ("clerk", "amount"))
    expect(clerk).to_have_text(["0%", "0%", "0%", "80% flagged, critical", "0%", "0%", "0%"])
    expect(clerk.nth(3).locator(".mark")).to_be_visible()
    page.get_by_role("button", name="Mean", exact=True).click()
    expect(page.locator(".heat td.u4")).to_have_count(1)
    assert "u4" in amount.nth(2).get_attribute("class")
    amount.nth(2).click()
    expect(page.locator("#panel-title")).to_have_text("amount")


def test_the_keyboard_reaches_a_column_and_comes_back(show):
    page = show(run_of(orders()), "#table/orders")
    page.get_by_role("button", name="Flagged").focus()
    for key in ("Tab", *["ArrowDown"] * 3, *["ArrowRight"] * 4):
        page.keyboard.press(key)
    expect(page.locator("#tip")).to_contain_text(finding_on(orders(), "clerk").message)
    page.keyboard.press("Enter")
    expect(page.locator("#panel-title")).to_have_text("clerk")
    page.get_by_role("button", name="Next column").press("Enter")
    expect(page.locator("#panel-title")).to_have_text("channel")
    page.keyboard.press("Escape")
    expect(page.locator("#panel")).to_be_hidden()
    expect(page.locator(".heat td:focus")).to_contain_text("80%")
    expect(page.locator("#search")).not_to_be_focused()
    page.keyboard.press("/")
    expect(page.locator("#search")).to_be_focused()


def test_a_column_shows_its_draft_tests_values_and_the_age_of_each_year(show):
    page = show(weekly(), "#table/sales/amount")
    panel = page.locator("#panel")
    for text in ("The order's price.", "llama3.1-8b", "not_null", "except 2017", "Most frequent values"):
        expect(panel).to_contain_text(text)
    expect(panel.locator(".numbers tbody td:last-child")).to_have_text(["", *["2026-05-04"] * 5, *["2026-06-15"] * 2])
    panel.get_by_role("img", name="2015–2021").first.hover()
    expect(page.locator("#tip")).to_contain_text("2018")
    go(page, "#table/sales/payload")
    expect(panel).to_contain_text("Can't be read.")


def test_a_column_says_how_small_a_fault_would_have_been_found(show):
    columns = tuple(each.replace(resolution=0.00347 if each.name == "big" else None) for each in orders().columns)
    page = show(run_of(orders().replace(columns=columns)), "#table/orders/big")
    expect(page.locator("#panel")).to_contain_text("found if they were in 0.35% or more of a week's rows.")
    go(page, "#table/orders/clerk")
    expect(page.locator("#panel")).not_to_contain_text("would have been found")


def test_integers_past_2_to_the_53_are_exact(show):
    total = show(run_of(orders()), "#table/orders/big").locator(".numbers tbody tr").first
    expect(total).to_contain_text(f"{BIG - 999:,}{BIG:,}")


def test_estimates_are_marked(show):
    table = Table(by_year()).profile(sample=Sample(percent=50))
    page = show(run_of(table), "#table/t")
    expect(page.locator(".overview")).to_contain_text(f"~{table.row_count:,}")
    expect(page.locator(".heat tbody tr").last.locator("td")).to_have_text(["~0%"] * 7)


def test_a_later_run_shows_faults_schema_changes_and_closed_findings(show):
    page = show(weekly())
    expect(page.locator(".faults li")).to_have_text(
        [weekly().tables[3].name + ": The connection was lost.", *weekly().errors]
    )
    expect(page.locator(".standing")).to_have_text(["New", "Ongoing since 2026-05-04"])
    page.get_by_role("button", name="Accepted").click()
    expect(page.locator(".finding")).to_contain_text("The new shop system.")
    page.get_by_role("button", name="Gone").click()
    expect(page.locator(".message")).to_have_text(finding_on(orders(), "clerk").message)
    page.get_by_role("link", name="Schema changes").click()
    for text in ("gross → amount", "High.", "v_sales view, owned by finance", "Update v_sales."):
        expect(page.locator(".finding")).to_contain_text(text)
    page.get_by_role("link", name="Coverage").click()
    expect(page.locator(".account td.number")).to_have_text(["2", "1", "1", "4", "3", "3", "3", "1", "10"])
    expect(page.get_by_role("group", name="Skips").locator("tbody tr")).to_have_count(3)
    page.get_by_role("link", name="Cost").click()
    expect(page.locator(".tile b").first).to_have_text(str(sum(table.cost.scans for table in weekly().tables)))


def test_nothing_judged_is_not_called_a_pass(show):
    expect(show(run_of(samples.young())).locator("main")).to_contain_text("Nothing could be judged")
    by_days = show(run_of(with_years(years=2)))
    expect(by_days.locator("main")).to_contain_text("No findings. 3 columns passed.")
    expect(show(run_of()).locator("main")).to_contain_text("Nothing could be judged")
    expect(show(run_of(with_years())).locator("main")).to_contain_text("No findings. 3 columns passed.")


def test_a_dry_run_opens_on_its_plan(show):
    page = show(run_of(samples.planned()))
    page.get_by_role("link", name="plan_me").click()
    plan = samples.planned().dry_run
    expect(page.locator("pre")).to_have_text([*plan.sql, *plan.learning_sql, plan.explain_sql])
    expect(page.locator("main")).to_contain_text(plan.learning)
    expect(page.locator("main")).to_contain_text("Only if the table has a new finding")


@pytest.mark.parametrize(
    ("fault", "title", "is_in_segment", "chart"),
    [
        ("nulls", "Null spike", True, None),
        ("zeros", "Placeholder", True, None),
        ("lost_feed", "Row drop", True, None),
        ("stopped", "Rows are overdue", False, "Rows by month"),
        ("early", "Dates out of order", False, None),
    ],
)
def test_a_finding_by_day_shows_its_day_and_segment(show, fault, title, is_in_segment, chart):
    page = show(run_of(samples.daily(fault)), **PHONE)
    expect(page.locator(".finding header")).to_contain_text(f"{title}since 16 May 2026")
    expect(page.locator(".segment")).to_have_text(["Only where region is 'APAC'"] * is_in_segment)
    expect(page.locator("figcaption")).to_have_text([re.compile(" by day$"), *([chart] if chart else [])])
    expect(page.locator(".days b")).to_have_text("2026-05-16")
    expect(page.locator(".legend li")).to_have_text(["region is 'APAC'", "other rows"] * is_in_segment)
    if chart == "Rows by month":
        months = page.locator(".chart").last
        expect(months.locator(".band rect")).to_have_attribute("width", "2")  # May and June
        expect(months.locator(".bar.usual")).to_have_count(16)
        expect(months.locator(".bar.usual").first).to_have_css("fill", "rgb(159, 173, 194)")
    for view in (f"table/{fault}", f"table/{fault}/amount", f"table/{fault}/shipped", "search/2026-05-16"):
        go(page, f"#{view}")
        expect(page.locator("main .finding")).to_have_count(1)
        assert page.evaluate("document.documentElement.scrollWidth") <= 360, view


def test_days_with_no_rows_differ_from_those_with_no_fault(show):
    table = samples.daily("nulls")
    close_up = CloseUp(form="share", step="day", start=samples.FAULT_DAY - timedelta(4), values=(0, None, None, 0, 1))
    finding = table.findings[0].replace(segment=None, metric="fractionCount", focus=Focus(close_up=close_up))
    page = show(run_of(table.replace(findings=(finding,))))
    expect(page.locator("figcaption")).to_have_text(["Share affected by day"])
    assert [gap.get_attribute("d") for gap in page.locator("path.gap").all()] == ["M1.5 0V100", "M2.5 0V100"]
    expect(page.locator("path.gap").first).to_have_css("stroke-dasharray", "2px, 3px")
    expect(page.locator(".legend li")).to_have_text(["no rows"])


def test_a_dormant_table_is_called_so(show):
    page = show(run_of(samples.daily("retired"), samples.daily("stopped")), "#tables")
    expect(page.locator("tbody tr", has_text="dormant")).to_contain_text("retired")
    go(page, "#table/retired")
    expect(page.locator(".overview")).to_contain_text("2025-05-10dormant")


def test_300_tables_are_drawn_a_page_at_a_time_and_can_be_searched(show):
    page = show(run_of(*(orders().replace(name=f"t{n}_") for n in range(300))))
    expect(page.locator(".finding")).to_have_count(20)
    page.get_by_role("button", name="Show 20 more").click()
    expect(page.locator(".finding")).to_have_count(40)
    page.locator("#search").fill("T299_ clerk")
    expect(page.locator("main h2")).to_have_text(["1 column", "1 finding"])
    page.get_by_role("link", name="clerk").first.click()
    expect(page.locator("#panel header").first).to_contain_text("t299_")
    page.get_by_role("button", name="Close").click()
    expect(page.locator("#search")).to_have_value("T299_ clerk")
    page.locator("#search").fill("")
    expect(page.locator(".finding")).to_have_count(40)


def test_stray_years_neither_stretch_an_axis_nor_set_a_scale(show):
    page = show(run_of(with_years(1, 9221)), "#table/history")
    expect(page.locator(".heat thead span")).to_have_text(["1", *map(str, range(2015, 2022)), "9221"])
    go(page, "#table/history/x")
    chart = page.locator("#panel .chart").filter(has=page.get_by_role("img", name="Mean, 2015–2021"))
    expect(chart.locator(".scale span").first).to_have_text("30")


def test_150_years_fit_a_laptop_and_their_labels_keep_apart(show):
    page = show(run_of(with_years(first=1870, years=150)), "#table/history")
    expect(page.locator(".heat .labelled")).to_have_count(15)
    assert page.locator(".heat").evaluate("grid => grid.parentNode.scrollWidth <= grid.parentNode.clientWidth")


def test_names_and_values_stay_text(show):
    page = show(run_of(samples.marked_up()))
    page.locator(".place a").nth(1).click()
    expect(page.locator("#panel-title")).to_have_text(MARKUP)
    expect(page.locator(".cell-value", has_text=MARKUP)).to_have_count(1)
    for address in (f"#search/{quote(MARKUP, safe='')}", f"#table/{quote(MARKUP, safe='')}", "#coverage", "#%"):
        go(page, address)
        expect(page.locator("main")).to_contain_text(MARKUP)
        expect(page.locator("img")).to_have_count(0)
    assert page.title() == f"Profile by year: {MARKUP}"


def test_no_view_is_wider_than_a_phone(show):
    page = show(run_of(*weekly().tables, with_years(first=1870, years=150).replace(name="long" * 30)), **PHONE)
    views = ("findings", "tables", "schema", "coverage", "cost", "search/a", f"table/{'long' * 30}", "table/sales/big")
    for view in views:
        go(page, f"#{view}")
        assert page.evaluate("document.documentElement.scrollWidth") <= 360, view
    assert page.locator("#panel .body").evaluate("body => body.scrollWidth") <= 360


def test_it_follows_the_dark_setting(show):
    brightness = "name => Math.max(...getComputedStyle(document.body)[name].match(/\\d+/g))"
    light, dark = (show(weekly(), color_scheme=scheme) for scheme in ("light", "dark"))
    assert max(dark.evaluate(brightness, "backgroundColor"), light.evaluate(brightness, "color")) < 64
    assert min(light.evaluate(brightness, "backgroundColor"), dark.evaluate(brightness, "color")) > 224


def test_without_scripts_the_findings_are_still_there(show):
    page = show(run_of(orders()), java_script_enabled=False)
    expect(page.locator("li")).to_contain_text([finding.message for finding in orders().findings])


def test_a_cause_is_one_entry_that_unfolds_and_each_table_still_has_its_finding(show):
    result = samples.with_views()
    page, (cause,) = show(result, **PHONE), result.causes
    expect(page.locator(".findings > li")).to_have_count(len(orders().findings))
    expect(page.locator(".cause .story")).to_have_text(cause.message)
    expect(page.locator(".cause .place")).to_have_text(["orders › amount"])
    page.get_by_text("2 more findings of this cause").click()
    expect(page.locator(".cause .place")).to_have_text([f"{name} › amount" for name in ("orders", MARKUP, "a_view")])
    assert page.evaluate("document.documentElement.scrollWidth <= innerWidth && !document.querySelector('img')")
    go(page, "#table/a_view")
    expect(page.locator(".finding .note")).to_have_text(f"Shared cause: {cause.message}")
    go(page, f"#search/{cause.id}")
    expect(page.locator(".cause")).to_have_count(1)
    plain = show(result, java_script_enabled=False)
    expect(plain.locator(".plain ol > li")).to_have_count(len(orders().findings))
    expect(plain.locator(".plain ul > li")).to_have_count(3)


def test_a_cause_in_one_table_names_it(show):
    findings = tuple(each.replace(year=2018, first_day=samples.FAULT_DAY) for each in orders().findings)
    table = orders().replace(findings=tuple(each.replace(severity="critical") for each in findings))
    links = link_causes([Outline.of(table)])
    page = show(run_of(links.marked(table)).replace(causes=links.causes), **PHONE)
    expect(page.locator(".cause > header h3")).to_have_text("One cause in orders")
    expect(page.locator(".message")).to_have_text([findings[0].message])


def test_the_heat_map_frames_the_years_of_a_fault_that_has_ended_or_goes_on(show):
    def framed(column):
        cells = page.locator(".heat tr", has=page.get_by_role("link", name=column, exact=True)).locator("td")
        return [2015 + slot for slot, cell in enumerate(cells.all()) if "flag" in cell.get_attribute("class")]

    page = show(run_of(samples.once_stuck(), orders()), "#table/stuck")
    expect(page.locator(".finding header")).to_contain_text("2015–2018")
    assert framed("x") == [2015, 2016, 2017, 2018]
    go(page, "#table/orders")
    assert framed("channel") == [2019, 2020, 2021]


def test_fiscal_years_have_their_labels(show):
    table = Table(f"FROM ({by_year()}) WHERE d NOT BETWEEN '2019-01-01' AND '2019-02-28'")
    page = show(run_of(table.profile({"fiscalYearStart": 4})))
    expect(page.locator(".findings header .quiet").first).to_have_text("2018/19")
    expect(page.locator(".findings .years b").first).to_have_text("2018/19")
    go(page, "#table/t")
    expect(page.locator(".heat thead span").first).to_have_text("2014/15")
