"""Each form of a date gives the same year, day and ranges on every engine as it does in Python."""

from datetime import date, datetime, timedelta
from zoneinfo import ZoneInfo

import pytest

from year_profiler.engines import sql
from year_profiler.periods import Period, day_number
from year_profiler.plan.year_column import YearColumn

DAYS = [date(2000, 2, 29), date(2019, 3, 31), date(2019, 4, 1), date(2019, 12, 31), date(2020, 1, 1)]
DAYS += [date(2020, 2, 29), date(2020, 3, 31), date(2020, 4, 1), date(2020, 4, 2), date(2021, 4, 30)]
DAYS += [date(2100, 2, 28), date(2100, 3, 1), date(2100, 12, 31), date(2101, 1, 1)]
FIRST, LAST = date(2019, 4, 1), date(2020, 3, 31)


def epochs(unit, zone="UTC"):
    """The first and the last instant of each day."""

    def midnight(day):
        return int(datetime(day.year, day.month, day.day, tzinfo=ZoneInfo(zone)).timestamp()) * unit

    return {value: day for day in DAYS for value in (midnight(day), midnight(day + timedelta(1)) - 1)}


def spelled(date_format, *junk):
    is_month = "%d" not in date_format
    return {day.strftime(date_format): day.replace(day=1) if is_month else day for day in DAYS} | dict.fromkeys(junk)


NO_ISO_DATES = ("", "n/a", "2019-04-31", "2019-02-29", "2100-02-29", "2019-13-01", "0000-00-00")
NO_ISO_DATES += ("2019-4-5", "20x9-04-05", "2019- 4- 5")
NO_LABELS = ("", "FY", "n/a", "2019-21", "2019-2021", "2019-2x", "20192020", "FYFY-20", "2019-04-01")
LABELS = {"2018-19": 2018, "2019/2020": 2019, "FY2019": 2019, "fy 2020/21": 2020, "2019": 2019, "1999–00": 1999}
KEYS = {day_number(day): day for day in DAYS} | {201903: date(2019, 3, 1), 202004: date(2020, 4, 1)}
KEYS |= {20190400: date(2019, 4, 1), 2019: 2019, 2020: 2020, 0: None, -1: None, 2**62: None}
PRINTED = spelled("%a %b %d 23:59:59 CEST %Y") | {"Mon Apr  1 10:00:00 2019": date(2019, 4, 1)}
NO_PRINTED = ("", "n/a", "Mon Foo 01 10:00:00 UTC 2019", "Mon Apr 01 10:00:00 UTC 20x9", "2019-04-01")
# Each value with its day, its bare year, or None.
FORMS = {
    "dates": ("DATE", spelled("%Y-%m-%d"), {}),
    "numbers": ("BIGINT", KEYS | epochs(1) | epochs(1000), {}),
    "fractions": ("DOUBLE", {value + 0.5: day for value, day in epochs(1).items()}, {}),
    "zoned epochs": ("BIGINT", epochs(1, "Asia/Tokyo") | epochs(1000, "Asia/Tokyo"), {"zone": "Asia/Tokyo"}),
    "iso": ("TEXT", spelled("%Y-%m-%d", *NO_ISO_DATES) | spelled("%Y-%m-%dT23:59:59-08:00"), {"text_form": "days"}),
    "months": ("TEXT", spelled("%Y-%m", "2019-20", "2019-00", "abcd-01", ""), {"text_form": "months"}),
    "labels": ("TEXT", LABELS | dict.fromkeys(NO_LABELS), {"text_form": "labels"}),
    "printed": ("TEXT", PRINTED | dict.fromkeys(NO_PRINTED), {"text_form": "printed"}),
    "formatted": ("TEXT", spelled("%d.%m.%Y", "31.04.2019", "29.02.2019", "30.02.2020"), {"date_format": "%d.%m.%Y"}),
    "named months": ("TEXT", spelled("%d %b %Y", "31 Apr 2019", "29 Feb 2100"), {"date_format": "%d %b %Y"}),
    "formatted years": ("TEXT", {"2019": 2019, "2020": 2020, "n/a": None}, {"date_format": "%Y"}),
}


def load(engine, kind, values):
    rows = ", ".join(f"({n}, {'NULL' if value is None else repr(value)}::{kind})" for n, value in enumerate(values))
    engine.load("dated", f"SELECT n::INT AS n, d FROM (VALUES {rows}) AS v(n, d)")
    return engine.warehouse.inspect(engine.path("dated")).columns


def expected(truth, period):
    """Its year and day, and whether it is in the year 2019, in the days, in the later days, and read as of LAST."""
    if not isinstance(truth, date):
        return (truth, None, truth == 2019, False, False, truth is None or truth <= period.key_of(LAST))
    key = period.key_of(truth)
    return (key, day_number(truth), key == 2019, FIRST <= truth <= LAST, truth > FIRST, truth <= LAST)


@pytest.mark.matrix
@pytest.mark.parametrize("form", FORMS)
def test_years_days_and_ranges(engine, form):
    kind, truths, options = FORMS[form]
    dialect = engine.warehouse.dialect
    if "%d" in options.get("date_format", "") and "date formats" in engine.lacks:
        pytest.skip("it can't parse dates")
    if not dialect.puts_epochs_in_zones and "zone" in options:
        truths = epochs(1)
    truths = truths | {None: None}
    number, column = load(engine, kind, truths)

    for period in (Period(), Period(4)):
        dating = YearColumn(column, "", dialect, period=period, **options)
        ranges = (dating.within_days(FIRST, LAST), dating.within_days(FIRST + timedelta(1)), dating.up_to(LAST))
        outputs = [sql.column(number.name), dating.year(), sql.coalesce(sql.literal(dating.day() or 0), 0)]
        outputs += [sql.when(condition, 1, 0) for condition in (dating.within(2019, 2019), *ranges)]
        named = {f"c{place}": output for place, output in enumerate(outputs)}
        rows = sorted(engine.warehouse.run(sql.select(named, engine.warehouse.relation(engine.path("dated")))))

        found = {value: (row[1], row[2] or None, *map(bool, row[3:])) for value, row in zip(truths, rows, strict=True)}
        assert found == {value: expected(truth, period) for value, truth in truths.items()}


def test_a_key_of_no_real_day_has_a_year_and_no_day(engine):
    _, column = load(engine, "BIGINT", [20190431, 20190229, 21000229, 20191301, 20190000, 20190132, 201913])
    dating = YearColumn(column, "", engine.warehouse.dialect)
    counts = {"years": sql.call("COUNT", dating.year()), "days": sql.call("COUNT", dating.day())}
    [row] = engine.warehouse.run(sql.select(counts, engine.warehouse.relation(engine.path("dated"))))
    assert tuple(row) == (7, 0)


def test_a_printed_time_of_no_real_day_has_a_year_and_no_day(engine):
    unreal = [("Apr 31", 2019), ("Feb 29", 2019), ("Feb 29", 2100), ("Feb 30", 2020), ("Jan 00", 2019)]
    _, column = load(engine, "TEXT", [f"Mon {day} 10:00:00 UTC {year}" for day, year in [*unreal, ("Jan 32", 2019)]])
    dating = YearColumn(column, "", engine.warehouse.dialect, text_form="printed")
    counts = {"years": sql.call("COUNT", dating.year()), "days": sql.call("COUNT", dating.day())}
    [row] = engine.warehouse.run(sql.select(counts, engine.warehouse.relation(engine.path("dated"))))
    assert tuple(row) == (6, 0)


@pytest.mark.matrix
@pytest.mark.parametrize(
    ("name", "value", "years"),
    [
        ("event_ts", "epoch_ms(day)", {2018: 1, 2019: 4, 2020: 2}),
        ("created_at", "strftime(day, '%Y-%m-%d %H:%M:%S')", {2018: 1, 2019: 4, 2020: 2}),
        ("created", "strftime(day, '%a %b %d %H:%M:%S UTC %Y')", {2018: 1, 2019: 4, 2020: 2}),
        ("sales_month", "strftime(day, '%Y-%m')", {2018: 1, 2019: 4, 2020: 2}),
        ("fiscal_year", "year(day) || '-' || (year(day) - 1999)", {2019: 4, 2020: 4}),
    ],
)
def test_each_is_guessed_and_profiled_by_fiscal_years_as_of_a_day(engine, name, value, years):
    days = "SELECT TIMESTAMP '2019-02-01' + to_months(3 * i::INT) AS day FROM range(12) r(i)"
    engine.load("guessed", f"SELECT {value} AS {name} FROM ({days})")
    settings = {"fiscalYearStart": 4, "asOf": "2020-09-30", "metrics": ["range"]}
    result = engine.profile("guessed", settings, year_column=None, guess_year_column=True)

    assert {year.year: year.row_count for year in result.years} == years, result.skips
    assert result.years[1].months == (None if name == "fiscal_year" else (0, 1, 0) * 4)
