"""Seeded tables with nothing wrong in them: growth, inflation, drift, cycles, long tails, small years and busy days."""

import math
import random

from tests.tables import TODAY

_COLUMNS = {
    "id": "before + i",
    "invoice_no": "'INV-' || (before + i)",
    "customer_id": "1 + floor({u} * (20 + (before + i) / 3))::BIGINT",
    "amount": "round(exp(4 + 1.2 * {z}) * {level}, 2)",
    "claim": "round(100 * pow({u}, -1 / 1.3) * {level}, 2)",
    "weight": "round((70 + 12 * {z}) * {level}, 1)",
    "margin": "round(5 * {z} / sqrt({u}) + 20 * ln({level}), 2)",
    "balance": "round((0.2 + {z}) * 100 * {level}, 2)",
    "items": "floor(-ln({u}) * 2 * {level})::INT",
    "discount": "if({u} < {share}, 0, round(20 * {u}, 1))",
    "bonus": "round(exp(3 + 0.5 * {z}) * [1, 1.8][1 + y % 2])",
    "note": "if({u} < {share}, NULL, repeat('word ', 1 + floor(-8 * ln({u}))::INT) || i)",
    "coupon": "if({u} < 0.97, NULL, 'C' || floor(500 * {u})::INT)",
    "phone": "if({u} < {share}, '', '555-' || floor(1000 + 9000 * {u})::INT)",
    "channel": "CASE WHEN {u} < {share} THEN 'web' WHEN {u} < 0.6 THEN 'shop' ELSE 'phone' END",
    "country": "'K' || floor(-3 * ln({u}))::INT",
    "campaign": "'spring ' || y || '-' || floor(-2 * ln({u}))::INT",
    "team": "'Team ' || (y * 2 + floor(12 * {u})::INT)",
    "contest": "if({u} < [0.2, 0.7, 0.2, 0.3][1 + y % 4], 'national', 'local')",
    "is_member": "{u} < {share}",
    "shipped": "d + floor(-5 * ln({u}))::INT",
    "month": "month(d)",
    "fiscal_year": "year(d + 92)",
}
COLUMN_COUNT = len(_COLUMNS) + 1


def healthy_table(seed):
    """A DuckDB query for a table of 3 to 30 years whose year column is `d`."""
    dice = random.Random(seed)
    is_dense = seed % 3 == 0  # so that the rules by day have enough rows to speak
    span = dice.randint(3, 5 if is_dense else 30)
    first = TODAY.year - span + 1 - dice.choice([0, 0, 1, 5])
    start, growth = math.exp(dice.uniform(math.log(10), math.log(800))), dice.uniform(-0.03, min(0.5, 2.5 / span))
    start = dice.uniform(3000, 8000) if is_dense else start
    days = [365] * (span - 1) + [165 if first + span - 1 == TODAY.year else dice.choice([365, 365, 40, 200])]
    counts = [max(1, round(start * math.exp(growth * k + _wobble(dice, 0.05)) * days[k] / 365)) for k in range(span)]
    years = ", ".join(f"({first + k}, {k + 1}, {counts[k]}, {days[k]})" for k in range(span))
    columns = ", ".join(f'{_filled(text, dice, span)} AS "{name}"' for name, text in _COLUMNS.items())
    calendar = f"SELECT *, make_date(y, 1, 1) + unnest(range(days))::INT AS d FROM (VALUES {years}) t(y, k, n, days)"
    weighted = f"SELECT *, {_busyness(dice)} AS w FROM ({calendar})"
    counted = (
        f"SELECT *, floor(n * w / avg(w) OVER (PARTITION BY y) / days + {_uniform(dice, 'd')}) AS m FROM ({weighted})"
    )
    rows = f"SELECT *, unnest(range(m::INT)) AS j FROM ({counted})"
    numbers = (
        "row_number() OVER (PARTITION BY y ORDER BY d, j) - 1 AS i, row_number() OVER (ORDER BY d, j) - 1 - i AS before"
    )
    return f"SELECT d, {columns} FROM (SELECT *, {numbers} FROM ({rows}))"


def _busyness(dice):
    """Of the day d: a week's rhythm, a season, a month's end, some closed days, and chance."""
    closed = [f"{dice.randint(1, 12):02}-{dice.randint(1, 28):02}" for _ in range(dice.randint(0, 6))]
    factors = (
        f"if(isodow(d) > 5, {dice.choice([0, 0.3, 1, 1.6])}, 1)",
        f"(1 + {dice.uniform(0, 0.4)} * cos(2 * pi() * (dayofyear(d) / 365 - {dice.random()})))",
        f"if(d = last_day(d), {dice.choice([1, 1, 2.5])}, 1)",
        f"if(strftime(d, '%m-%d') IN {('12-25', '01-01', *closed)}, 0, 1)",
        f"exp({dice.uniform(0.1, 0.6)} * {_uniform(dice, 'd')})",
    )
    return " * ".join(factors)


def _uniform(dice, of):
    return f"((hash({dice.getrandbits(31)} + hash({of}) // 4) % 1000003 + 1) / 1000004)"


def _wobble(dice, size):
    """Student's t with four degrees of freedom: most years are calm, and a few aren't."""
    return size * dice.gauss(0, 1) / math.sqrt(dice.gammavariate(2, 0.5))


def _filled(template, dice, span):
    inflation, begin, drift = dice.uniform(0, 0.1), dice.uniform(-3, 0), dice.uniform(-0.15, 0.15)
    levels = [math.exp(inflation * k + _wobble(dice, 0.04)) for k in range(span)]
    shares = [1 / (1 + math.exp(-(begin + drift * k + _wobble(dice, 0.08)))) for k in range(span)]
    text = template.replace("{z}", "(sqrt(-2 * ln({u})) * cos(2 * pi() * {u}))")
    while "{u}" in text:
        text = text.replace("{u}", _uniform(dice, "y, i"), 1)
    return text.replace("{level}", f"{levels}[k]").replace("{share}", f"{shares}[k]")
