"""Which of a table's years are real, and which are only partly there."""

from collections.abc import Sequence

from year_profiler.records.profile import PLAUSIBLE_YEARS, TableProfile, YearRows

_FAR_PAST = 20
_FAR_FUTURE = 5
_STRAY_SHARE = 0.05
_PARTIAL = 0.8


def split_years(profile: TableProfile, this_year: int) -> tuple[list[YearRows], list[YearRows]]:
    """The table's real years, and the strays: impossible years, and small or one-date islands far from the rest."""
    islands: list[list[YearRows]] = []
    for year in (year for year in profile.years if year.year in PLAUSIBLE_YEARS):
        far = _FAR_FUTURE if year.year > this_year + 1 else _FAR_PAST
        if not islands or year.year - islands[-1][-1].year >= far:
            islands.append([])
        islands[-1].append(year)
    # Islands everywhere are the table's rhythm, as with a census.
    if len(islands) > 3 and all(len(island) == 1 for island in islands):
        islands = [[year for island in islands for year in island]]
    main = max(islands, key=lambda island: (len(island) > 1, _rows(island)), default=[])
    real = [
        year
        for island in islands
        if island is main or (_rows(island) > _STRAY_SHARE * profile.row_count and not _is_one_date(island, main))
        for year in island
    ]
    kept = {year.year for year in real}
    return real, [year for year in profile.years if year.year not in kept]


def coverage(years: Sequence[YearRows], this_year: int) -> dict[int, float]:
    """For the first year, the last and the running one, where they are partial: the part of a whole year they hold."""
    covers = {}
    for index, year in enumerate(years):
        inward = years[1:3] if index == 0 else years[max(0, index - 2) : index]
        if inward and (index in (0, len(years) - 1) or year.year >= this_year):
            cover = _cover(year, inward, is_first=index == 0)
            if cover < 1:
                covers[year.year] = cover
    return covers


def _cover(year: YearRows, neighbours: Sequence[YearRows], *, is_first: bool) -> float:
    by_rows = year.row_count / max(neighbour.row_count for neighbour in neighbours)
    usual: list[int] = [sum(months) for months in zip(*(each.months for each in neighbours if each.months), strict=True)]
    if year.months is None or not usual:
        return by_rows if by_rows < _PARTIAL else 1
    filled = [month for month, rows in enumerate(year.months) if rows]
    reached = usual[filled[0] :] if is_first else usual[: filled[-1] + 1]
    return max(sum(reached) / sum(usual), 0.01)


def _rows(years: Sequence[YearRows]) -> int:
    return sum(year.row_count for year in years)


def _is_one_date(island: Sequence[YearRows], main: Sequence[YearRows]) -> bool:
    """As a default such as 1900-01-01 is: one year alone, with nothing beyond one month."""
    return len(island) == 1 < len(main) and sum(map(bool, island[0].months or ())) <= 1
