"""The ways in which people write numbers, dates and missing values. Each pattern works in Python and in DuckDB."""

import re
from collections.abc import Iterable, Mapping
from typing import NamedTuple

NULL_MARKERS = ("NA", "N/A", "n/a", "#N/A", "NULL", "null", "\\N", "<NA>", "(null)")
"""Missing in any column."""
MARKERS = (
    *NULL_MARKERS,
    *("na", "n.a.", "N.A.", "Null", "None", "none", "nil", "NaT", "missing", "-", "--", "–", "—", ".", "..", "?"),
    *("0000-00-00", "0000-00-00 00:00:00", "00.00.0000"),
)
"""Missing among numbers and dates. Among texts, the others may be meant."""


def any_of(patterns: Iterable[str]) -> str:
    return f"(?:{'|'.join(patterns)})"


class NumberForm(NamedTuple):
    digits: str
    is_whole: Mapping[str, bool]
    """For each decimal mark under which it is a number."""

    @property
    def pattern(self) -> str:
        return f"{_BEFORE}(?:{self.digits}){_AFTER}"


_SPACE = "[ \u00a0\u202f]"
_GAP = "[ \u00a0\u202f'’]"
CURRENCY = "(?:R?[$€£¥₹₽₩]|CHF|EUR|USD|GBP)"
_BEFORE = rf"[-+−(]?(?:{CURRENCY}{_SPACE}?[-−(]?)?"
_AFTER = rf"\)?-?(?:{_SPACE}?(?:{CURRENCY}|%|°[CF]?)|{_SPACE}[A-Za-zµ/²³]{{1,4}})?\)?"
_EXPONENT = r"(?:[eE][-+]?\d+)?"
_UNGROUPED = rf"(?:\d+|\d{{1,3}}(?:{_GAP}\d{{3}})+)"
_BY_COMMAS = r"[1-9]\d{0,2}(?:,\d{2,3})*,\d{3}"
_BY_POINTS = r"[1-9]\d{0,2}(?:\.\d{3})+"

INTEGER = r"0|-?[1-9]\d*"
CODE = r"0\d+|\+\d{7,}"
"""Postcodes and phone numbers, which would lose something as numbers."""
# A value has the first form that fits.
NUMBER_FORMS = {
    "integer": NumberForm(_UNGROUPED, {".": True, ",": True}),
    "1.234": NumberForm(r"[1-9]\d{0,2}\.\d{3}", {".": False, ",": True}),
    "1,234": NumberForm(r"[1-9]\d{0,2},\d{3}", {".": True, ",": False}),
    "12.0": NumberForm(r"\d+\.0", {".": True}),
    "1,234,567": NumberForm(_BY_COMMAS, {".": True}),
    "1.234.567": NumberForm(_BY_POINTS, {",": True}),
    "1.5": NumberForm(rf"(?:{_UNGROUPED}|{_BY_COMMAS})?\.\d+{_EXPONENT}", {".": False}),
    "1,5": NumberForm(rf"(?:{_UNGROUPED}|{_BY_POINTS})?,\d+{_EXPONENT}", {",": False}),
    "1e5": NumberForm(r"\d+[eE][-+]?\d+", {".": False, ",": False}),
}
NUMBER = _BEFORE + any_of(form.digits for form in NUMBER_FORMS.values()) + _AFTER
BARE_NUMBER = rf"[-+]?\d*[.,]?\d+{_EXPONENT}"
DIGITS = rf"[.,]?\d(?:[\d.,]|{_GAP}\d)*{_EXPONENT}"
NOT_UNIT = rf"{DIGITS}|[-+−()]|{_SPACE}"
NEGATIVE = r"^\D*[-−(]|\d-(?:\D|$)"
ACCOUNTING_ZERO = rf"{CURRENCY}{_SPACE}*-\?*|-\?*{_SPACE}*{CURRENCY}"
"""A dash beside the currency, as Excel's accounting format shows 0."""
SHORT_CODE = r"[A-Z][-/A-Z\d]{1,7}"
OVERLONG = r"-?\d{16,}(?:\.0)?"
CODE_SIGNS = {
    "zero_led": r"^0\d",
    "zero_ended": r"[.,][1-9]\d*0$",
    "tenths": r"[.,][1-9]$",
    "tens": r"[.,]10$",
    "beside_ten": r"[.,](?:9|11)$",
    "like_amounts": r"^\D|\D$|[.,]0\d|[.,][5-9]0$",
    "bare_exponents": r"^\d+[eE]\d+$",
}
"""What tells numbers from codes. No version has a sign, a unit or the fraction .05, and hardly any has .50."""
WITHOUT_DIGITS = {
    "boolean": r"(?i)true|false",
    "non_finite": r"(?i)[-+]?(?:nan|inf|infinity)",
    "accounting_zero": ACCOUNTING_ZERO,
}

YEAR = r"(?:1[89]|2[01])\d\d"
TIME = r"(?:[01]?\d|2[0-3]):[0-5]\d(?::[0-5]\d(?:\.\d+)?)?"
ISO_DATE = r"\d{4}-\d\d-\d\d"
ISO_TIMESTAMP = rf"{ISO_DATE}[T ]{TIME}"
ISO_ZONED = rf"{ISO_TIMESTAMP}(?:Z| UTC|[-+]\d\d(?::?\d\d)?)"

DAY_FIRST = ("%d/%m/%Y", "%d.%m.%Y", "%d-%m-%Y", "%d. %m. %Y")
MONTH_FIRST = ("%m/%d/%Y", "%m.%d.%Y", "%m-%d-%Y", "%m. %d. %Y")
WITHOUT_DAY = ("%Y-%m", "%Y/%m", "%m/%Y", "%m-%Y", "%b %Y", "%B %Y", "%b-%Y")
_NAMED_MONTH = ("%d %b %Y", "%d-%b-%Y", "%d/%b/%Y", "%d%b%Y", "%d. %b %Y", "%b %d, %Y", "%b %d %Y", "%b. %d, %Y")
_FULL_YEAR = (
    *("%Y-%m-%d", "%Y/%m/%d", "%Y.%m.%d", "%Y年%m月%d日", "%Y-%b-%d", *DAY_FIRST, *MONTH_FIRST, *WITHOUT_DAY),
    *(*_NAMED_MONTH, *(each.replace("%b", "%B") for each in _NAMED_MONTH)),
    *("%a, %d %b %Y", "%a %b %d %Y", "%A, %B %d, %Y", "%A, %d %B %Y"),
)
_SHORT_YEAR = (*(each.replace("%Y", "%y") for each in (*DAY_FIRST, *MONTH_FIRST, *_NAMED_MONTH)), "%b-%y")
_CLOCKS = (
    "%H:%M",
    "%H.%M",
    "%H.%M.%S",
    "%H:%M:%S",
    "%H:%M:%S.%f",
    "%I:%M %p",
    "%I:%M:%S %p",
    "%I:%M%p",
    "%I:%M:%S%p",
    "%I:%M:%S.%f %p",
)
_ZONES = ("", "%z", " %z", " GMT", " UTC", " Z")
_TIMES = ("", *(gap + clock + zone for gap in (" ", "T", ", ", ":") for clock in _CLOCKS for zone in _ZONES))
_MONTHS = "january february march april may june july august september october november december"
MONTH_NAME = any_of([*_MONTHS.split(), "sept", *(month[:3] for month in _MONTHS.split())])
_DIRECTIVES = {
    "%Y": r"\d{4}",
    "%y": r"\d\d",
    "%m": "(?:0?[1-9]|1[0-2])",
    "%d": r"(?:0?[1-9]|[12]\d|3[01])",
    "%b": any_of(["sept", *(month[:3] for month in _MONTHS.split())]),
    "%B": any_of(_MONTHS.split()),
    "%a": "[a-z]{3}",
    "%A": "[a-z]{3,6}day",
    "%H": r"\d\d?",
    "%I": r"\d\d?",
    "%M": r"\d\d",
    "%S": r"\d\d",
    "%f": r"\d{1,9}",
    "%p": "[ap]m",
    "%z": r"[-+]\d\d(?::?\d\d)?",
    ".": r"\.",
}


def _pattern(date_format: str) -> str:
    return re.sub(r"%.|\.", lambda part: _DIRECTIVES[part[0]], date_format)


_ANY_TIME = f"(?:(?: |T|, |:){any_of(map(_pattern, _CLOCKS))}{any_of(map(_pattern, _ZONES))})?"
DATE = f"(?i){any_of(map(_pattern, _FULL_YEAR + _SHORT_YEAR))}{_ANY_TIME}"
DAY_LEADS = r"^(?:1[3-9]|[23]\d)[-/.]"
LABELS_LIKE_MONTHS = [f"{year}{mark}{year - 1999:02}" for year in range(2000, 2012) for mark in "-/"]
MONTH_LEADS = r"^\d\d?[-/.] ?(?:1[3-9]|[23]\d)[-/.]"

_ZONE_NAME = "(?:[A-Z]{2,4}T|MSK|WIB)"
_CLOCK = r"\d\d?:\d\d(?::\d\d(?:\.\d+)?)?(?: [AP]M)?"
_YEAR_LAST = rf"(?:[A-Za-z]{{3}},? +)?([A-Za-z]{{3}} +\d\d?|\d\d? [A-Za-z]{{3}}) +({_CLOCK}(?: \S+)?) (\d{{4}})"
ODD_MOMENT = rf"{_YEAR_LAST}|.{{0,24}}\d{{4}}.{{0,8}}{_CLOCK} (?:{_ZONE_NAME}|(?:GMT|UTC)[-+][\d:]+(?: \(.*\))?)"
"""As Java, Unix and JavaScript print one: `Tue Mar 05 10:00:00 CET 2019`, `Tue Mar 05 2019 10:00:00 GMT+0100 (CET)`."""
REWORDINGS = (
    (f"^{_YEAR_LAST}$", r"\1 \3 \2"),
    ("  +", " "),
    (r"(?:GMT|UTC)([-+][\d:]+)(?: \(.*\))?$", r"\1"),
    (f" {_ZONE_NAME}$", ""),  # CST is three different zones, so the time is read as it is written
)
"""The patterns and replacements that turn an ODD_MOMENT into a usual one."""


def date_format_of(example: str) -> tuple[str, str]:
    """The strptime formats of the date and of the time, for a text that fits DATE. The day is first if it can be."""
    dates = ((each, re.fullmatch(f"(?i){_pattern(each)}({_ANY_TIME})", example)) for each in _FULL_YEAR + _SHORT_YEAR)
    date, rest = next((each, found[1]) for each, found in dates if found)
    return date, next(each for each in _TIMES if re.fullmatch(f"(?i){_pattern(each)}", rest))


def looks_like_date(cell: str) -> bool:
    if ":" in cell and re.fullmatch(ODD_MOMENT, cell):
        for pattern, replacement in REWORDINGS:
            cell = re.sub(pattern, replacement, cell)
    return re.fullmatch(DATE, cell) is not None or re.fullmatch(ISO_ZONED, cell) is not None


def period_named(name: str) -> str | None:
    """The year, the label of a year or the date that a column is named after.

    >>> [period_named(name) for name in ("2019 [YR2019]", "FY2019", "2019/20", "2019-03-05", "sales_2019")]
    ['2019', '2019', '2019/20', '2019-03-05', None]
    """
    year = re.fullmatch(rf"(?i)(?:FY|YR?|X|year)?[ _]?({YEAR}(?:[-/]\d\d)?)(?:\.0|年| \[YR\d+\])?", name)
    return year[1] if year else name if looks_like_date(name) else None


def looks_typed(cell: str) -> bool:
    """Whether it is a number, a date or a time, and so no column's name."""
    return len(cell) < 80 and (
        re.fullmatch(f"{NUMBER}|{TIME}|{ISO_TIMESTAMP}", cell) is not None or looks_like_date(cell)
    )
