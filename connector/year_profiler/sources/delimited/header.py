"""Which of a file's first rows holds the names, and which are titles, details or units around it."""

from collections import Counter
from collections.abc import Sequence
from itertools import takewhile

from year_profiler.plan.guess import speaks_of_time
from year_profiler.sources.delimited.spellings import MARKERS, looks_like_date, looks_typed, period_named

Cells = Sequence[str]


def well_filled(rows: Sequence[Cells]) -> list[Cells]:
    """Without titles, footnotes and empty rows."""
    most = max((sum(map(bool, row)) for row in rows), default=0)
    return [row for row in rows if sum(map(bool, row)) > min(most - 1, most // 3, 1) or any(map(looks_typed, row))]


def typed_positions(body: Sequence[Cells]) -> set[int]:
    votes: Counter[int] = Counter()
    for row in body:
        votes.update({index: 1 if looks_typed(cell) else -2 for index, cell in enumerate(row) if _says_something(cell)})
    return {index for index, balance in votes.items() if balance > 0}


def dated_positions(body: Sequence[Cells], typed: set[int]) -> set[int]:
    def is_dated(index: int) -> bool:
        cells = [row[index] for row in body[:20] if index < len(row) and _says_something(row[index])]
        return 2 * sum(map(looks_like_date, cells)) > len(cells)

    return set(filter(is_dated, typed))


def find_header(rows: Sequence[Cells], body: Sequence[Cells], typed: set[int]) -> int:
    """Of the rows above the data, the one with the most names; -1 if none will do."""
    used = len({index for row in body for index, cell in enumerate(row) if cell})
    wide = [index for index, row in enumerate(rows) if _is_wide(row, used) and not _is_comment(row, used)]
    if not typed:
        return wide[0] if wide else next((index for index, row in enumerate(rows) if any(row)), -1)
    first_data = next((index for index in wide if is_data(rows[index], typed)), len(rows))

    def is_dated(row: Cells) -> bool:
        return any(map(looks_like_date, row[:1]))

    def merit(index: int) -> tuple[int, int, bool, bool]:
        cells = set(filter(None, rows[index]))
        between = list(takewhile(lambda row: not is_dated(row), rows[index + 1 : first_data]))
        leads_to_data = all(any(row) and not any(map(looks_typed, row)) for row in between)
        # Details come in pairs, as `Unit:,Percent`, and so look like the header of a table of two columns.
        is_detail = rows[index][0].endswith(":") or (used == 2 and 0 in typed and len(between) > 1)
        return sum(not looks_typed(cell) for cell in cells), len(cells), leads_to_data, not is_detail

    above = [index for index in wide if index < first_data and not is_dated(rows[index])]
    first = rows[first_data] if first_data < len(rows) else []
    is_fullest = all(sum(map(bool, rows[index])) < sum(map(bool, first)) for index in above)
    if is_fullest and _names_periods(first, body):
        return first_data
    names = [index for index in above if not _is_detail(rows[:first_data], index, used, typed)]
    return max(names, key=merit, default=-1)


def _names_periods(row: Cells, body: Sequence[Cells]) -> bool:
    """Whether a row that passes for data holds years or dates, as the names of columns that hold other things."""
    places = [index for index, cell in enumerate(row) if looks_typed(cell)]
    periods = [period for index in places if (period := period_named(row[index]))]
    if not 1 < len(set(periods)) == len(places) or len({period.isdigit() for period in periods}) > 1:
        return False
    years = [int(period) for period in periods if period.isdigit()]
    counts_up = len(years) > 2 and years == list(range(years[0], years[0] + len(years)))
    below = [each[index] for each in body[:20] if each is not row for index in places if index < len(each)]
    return counts_up or 2 * sum(bool(period_named(cell)) for cell in below) < len(below)


def _is_detail(above: Sequence[Cells], index: int, used: int, typed: set[int]) -> bool:
    """Whether one of the rows above the data is a label and its value, such as `Station,Berlin`, and so no header."""
    row = above[index]
    if not _is_pair(row):
        return False
    if row[0].endswith(":") and not row[1].endswith(":"):
        return True
    if any(map(speaks_of_time, row)):
        return False
    is_last, is_among_pairs = index == len(above) - 1, sum(map(_is_pair, above)) > 1
    if used > 2:
        return is_among_pairs or not is_last
    return is_among_pairs and 0 in typed and (not is_last or looks_typed(row[1]))


def _is_pair(row: Cells) -> bool:
    return len(row) > 1 and bool(row[0] and row[1]) and not any(row[2:]) and not looks_typed(row[0])


def rows_of_details(rows: Sequence[Cells], typed: set[int], dated: set[int]) -> int:
    """How many of the rows below a header describe its columns: units, a rule, or labels where the dates belong."""

    def is_labelled(row: Cells) -> bool:
        return not any(row) or (_says_something(row[0]) and not any(map(str.isdigit, row[0])))

    labelled = list(takewhile(is_labelled, rows)) if 0 in dated else []
    labels = [row[0] for row in labelled if any(row)]
    if 1 < len(set(labels)) == len(labels) or any(label.endswith(":") for label in labels):
        return len(labelled)
    return int(bool(rows) and _is_units_row(rows[0], typed))


def first_unnamed_row(rows: Sequence[Cells], width: int, typed: set[int], dated: set[int]) -> int:
    """Where the data starts in a file with no header."""

    def is_row(row: Cells) -> bool:
        if any(looks_like_date(row[index]) for index in dated if index < len(row)):
            return len(row) >= width or not _is_pair(row)
        is_label = _is_pair(row) and (width > 2 or 0 in typed or row[0].endswith(":"))
        is_wide = _is_wide(row, width) or (any(map(looks_typed, row)) and (len(row) >= width or looks_typed(row[0])))
        return is_wide and not is_label and not _is_comment(row, width) and not row[0].endswith(":")

    return next((index for index, row in enumerate(rows) if is_row(row)), 0)


def is_data(row: Cells, typed: set[int]) -> bool:
    cells = [cell for index, cell in enumerate(row) if index in typed and _says_something(cell)]
    return bool(cells) and all(map(looks_typed, cells))


def _is_wide(row: Cells, width: int) -> bool:
    return sum(map(bool, row)) * 2 > width or (width == len(row) == 2 and bool(row[1]))


def _is_comment(row: Cells, width: int) -> bool:
    return row[0].startswith("# ") and len(row) < width


def _is_units_row(row: Cells, typed: set[int]) -> bool:
    """Words where the rows below have numbers or dates: in all such places, or in no other."""
    worded = {index for index, cell in enumerate(row) if _says_something(cell)}
    is_placed = worded <= typed or (worded >= typed and len(typed) > 1)
    is_rule = set("".join(row)) <= set("-=:") and "---" in "".join(row)
    return is_rule or (bool(worded) and is_placed and not any(map(looks_typed, row)))


def _says_something(cell: str) -> bool:
    return bool(cell) and cell not in MARKERS
