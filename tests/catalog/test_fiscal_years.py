"""Fiscal years, as of a day, through a workflow."""

from datetime import date

from tests.catalog.site import BY_SOLD_ON, YEARS, sales


def test_the_section_and_the_dimensions_name_fiscal_years_up_to_the_day(desk):
    desk.add("SALES", sales())
    day = date(YEARS[5], 3, 31)
    assert desk.run(BY_SOLD_ON | {"fiscalYearStart": 4, "asOf": day}).exit_code == 0

    labels = [f"{year}/{str(year + 1)[2:]}" for year in range(YEARS[0] - 1, YEARS[5])]
    text = desk.catalog.section("SALES").text
    assert f"from {labels[0]} to {labels[-1]}" in text
    assert f"as of 31 March {day.year}" in text
    assert sorted(desk.catalog.years(desk.catalog.cases("SALES")["year_profile"])) == labels
