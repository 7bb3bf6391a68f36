"""How the report grows from 1 table to 300, and from 15 years to 150. Needs Chromium and Playwright.

python -m benchmarks.report_page
"""

import tempfile
import time
from pathlib import Path
from statistics import median

from tests.report.chromium import chromium
from tests.tables import Table, by_year
from year_profiler.records.results import RunResult
from year_profiler.report.html import render_html

KINDS = (
    "hash(y, i, {n}) % 100000 / 100",
    "'code' || hash(y, i, {n}) % 12",
    "CASE WHEN y <> 2018 OR i % 40 < {n} THEN hash(y, i, {n}) % 500 END",
    "md5((hash(y, i, {n}) % 3000)::VARCHAR)",
)
TIMED = """async ([address, selector]) => {
  const start = address ? performance.now() : 0;
  if (address) location.hash = address;
  while (!document.querySelector(selector)) await new Promise(requestAnimationFrame);
  await new Promise((painted) => requestAnimationFrame(() => setTimeout(painted)));
  return performance.now() - start;
}"""
STEPS = (
    ("", ".chart"),
    ("#table/t0", ".heat"),
    ("#table/t0/c2", "#panel .chart"),
    ("#search/c2", "main > div > section:first-child"),
)


def table_of(years):
    select = ", ".join(f"{KINDS[n % 4].format(n=n)} AS c{n}" for n in range(38))
    return Table(by_year(select, (300,) * years, first=2025 - years)).profile()


def milliseconds(browser, file):
    page = browser.new_page()
    page.goto(file.as_uri())
    taken = [page.evaluate(TIMED, step) for step in STEPS]
    page.close()
    return taken


def main():
    usual = table_of(15)
    print("tables years  page MB  of JSON  write s |  open  table  column  search (ms, median of 5)")
    with chromium() as browser, tempfile.TemporaryDirectory() as folder:
        for count, table in ((1, usual), (300, usual), (1, table_of(150))):
            result = RunResult(tables=tuple(table.replace(name=f"t{n}") for n in range(count)))
            start = time.perf_counter()
            page = render_html(result)
            seconds = time.perf_counter() - start
            file = Path(folder, "report.html")
            file.write_text(page, encoding="utf-8")
            times = map(median, zip(*(milliseconds(browser, file) for _ in range(5)), strict=True))
            size = f"{len(page) / 1e6:8.2f} {len(page) / (count * len(table.to_json())):8.0%} {seconds:8.1f}"
            print(f"{count:6} {len(table.years):5} {size} | {' '.join(f'{each:6.0f}' for each in times)}")


if __name__ == "__main__":
    main()
