"""Telling from a column's values that they are personal, whatever it is called.

It looks at just what a profile would show: frequent values, the ends of each year's range, and shapes. So it costs
no scan, and no value gets out that it hasn't seen.
"""

import re
from collections import Counter
from collections.abc import Callable, Iterator, Mapping
from contextlib import suppress
from ipaddress import ip_address

from year_profiler.names import words
from year_profiler.plan.personal_names import PEOPLE
from year_profiler.records.base import Value
from year_profiler.records.profile import LEAST_HOLDERS, ColumnProfile, Metrics
from year_profiler.records.source import NUMBERS

_EMAIL = re.compile(r"[\w.+'-]@(?!\dx\.)[\w-]+(\.[\w-]+)*\.[^\W\d_]{2,}")  # but not logo@2x.png
_PHONE = re.compile(
    r"""(?<![\w.+-]) (
        \+ (?!\d+\.\d+(?![\d.])) [1-9] ([ ().-]{0,2}\d){8,14}                 # with its country, but not +40.71277612
        | (\([2-9]\d\d\)[ ]? | (1-)?[2-9]\d\d[.-]) \d{3} [ .-] \d{4}          # North American
        | 0 (?=([ ]?\d){9,10}(?![ ]?\d)) [1-9]\d{0,3} ([ ]\d{2,8}){1,4}       # European, in groups after a zero
    ) (?![\w-])""",
    re.VERBOSE,
)
_SSN = re.compile(r"(?<![\w-])\d{3}-\d\d-\d{4}(?![\w-])")
_DIGIT_GROUPS = re.compile(r"(?<![\w.-])(\d{15,16}|\d{4}([ -]\d{4}){3}|\d{4}[ -]\d{6}[ -]\d{5})(?![\w-])")
_CARD = re.compile(r"3[47]\d{13}|(4\d|5[1-5]|2[2-7]|35|6[025])\d{14}")
"""The lengths and first digits of the large card networks."""
_IBAN = re.compile(r"\b[A-Z]{2}\d\d(?: ?[A-Z\d]){11,30}\b")
_PHONE_WORDS = {"mobile", "mob", "cell", "tel", "fax", "contact", "whatsapp", "sms"}
_VERSION_WORDS = {"version", "ver", "build", "release", "firmware", "oid"}
_PERSON_SHAPE = re.compile(r"(A\.?|Aa([-']?Aa)?)(,? (A\.?|a|(A')?Aa(-?Aa)?)){1,3}")
_SHAPED_SHARE = 0.25
_EMAILS, _PHONES, _IDENTITIES = "e-mail addresses", "phone numbers", "identity numbers"
_CARDS, _ADDRESSES = "card or account numbers", "network or device addresses"


def personal_text(text: str) -> str | None:
    """Give what the text holds anywhere in it, if that is personal."""
    return next((what for what, test in _TESTS.items() if test(text)), None)


def personal_values(column: ColumnProfile, holders: Mapping[Value, int]) -> str | None:
    """Give what the column holds, if that is personal. `holders` has the rows of each value that was counted."""
    name = words(column.name)
    if column.kind in NUMBERS:
        ends = (end for year in column.years for end in (year.min, year.max))
        numbers = {str(int(each)) for each in (*ends, *holders) if isinstance(each, int | float) and each == int(each)}
        return _by_digits(name, numbers)
    if column.kind != "text" or column.all_years is None:
        return None
    found = {str(text): personal_text(str(text)) for text in holders}
    if not _VERSION_WORDS.isdisjoint(name):
        found = {text: None if what == _ADDRESSES else what for text, what in found.items()}
    # One that few rows hold is withheld anyway, so it says something of the column only among many of its like.
    counts = Counter(what for what in found.values() if what)
    for text, what in found.items():
        if what and (holders[text] >= LEAST_HOLDERS or 2 * counts[what] >= len(found)):
            return what
    return _by_digits(name, {re.sub(r"[ ()+.-]", "", text) for text in found}) or _by_shapes(name, column.all_years)


def _by_digits(name: list[str], numbers: set[str]) -> str | None:
    """Ids of 16 digits may begin as cards do, but hardly pass their check or all begin so."""
    cards = [each for each in numbers if _CARD.fullmatch(each)]
    if cards and (2 * len(cards) >= len(numbers) or 10 * sum(map(_passes_luhn, cards)) >= 9 * len(cards)):
        return _CARDS
    dialled = [each for each in numbers if each.isdigit() and 9 <= len(each) <= 15]
    is_named_so = not _PHONE_WORDS.isdisjoint(name[-1:])
    return _PHONES if is_named_so and dialled and 2 * len(dialled) >= len(numbers) else None


def _by_shapes(name: list[str], total: Metrics) -> str | None:
    """Where no value repeats, none is listed."""
    length = total.min_length if total.min_length == total.max_length else None
    rows: Counter[str] = Counter()
    for entry in total.shapes or ():
        for what in _of_shape(str(entry.value), length, total.mean_length or 0, name):
            rows[what] += entry.count
    return next((what for what, count in rows.most_common(1) if count >= _SHAPED_SHARE * total.values_count), None)


def _of_shape(shape: str, length: int | None, mean_length: float, name: list[str]) -> Iterator[str]:
    if re.fullmatch(r"[^@ ]+@(?!9a\.)[Aa9.-]+\.[Aa]+", shape):
        yield _EMAILS
    if re.fullmatch(r"\+9(( | ?\(9\) ?|[.-])9){2,}|\(9\) ?9[ .-]9", shape) or (shape == "+9" and mean_length >= 11):
        yield _PHONES
    if (shape, length) in (("9-9-9", 11), ("9-9-9", 12)):
        yield _IDENTITIES if length == 11 else _PHONES
    if (shape, length) in (("9 9 9 9", 19), ("9-9-9-9", 19)):
        yield _CARDS
    if shape == "9.9.9.9" and mean_length >= 11 and _VERSION_WORDS.isdisjoint(name):
        yield _ADDRESSES
    if _PERSON_SHAPE.fullmatch(shape) and "a" in shape and name and name[-1] in (*PEOPLE - {"borrower"}, "by"):
        yield "people's names"


def _has_card(text: str) -> bool:
    numbers = (re.sub("[ -]", "", found[0]) for found in _DIGIT_GROUPS.finditer(text))
    return any(_CARD.fullmatch(each) and _passes_luhn(each) for each in numbers) or any(
        int("".join(str(int(sign, 36)) for sign in (iban[4:] + iban[:4]).replace(" ", ""))) % 97 == 1
        for iban in _IBAN.findall(text)
    )


def _passes_luhn(digits: str) -> bool:
    weighted = (int(digit) * (1 + place % 2) for place, digit in enumerate(reversed(digits)))
    return sum(sum(divmod(each, 10)) for each in weighted) % 10 == 0


def _is_address(text: str) -> bool:
    """Four small numbers are more often a section or a version."""
    with suppress(ValueError):
        return max(ip_address(text).packed) > 31 and len(text) > len("::ff")
    return False


_TESTS: dict[str, Callable[[str], object]] = {
    _EMAILS: _EMAIL.search,
    _CARDS: _has_card,
    _IDENTITIES: _SSN.search,
    _PHONES: _PHONE.search,
    _ADDRESSES: _is_address,
}
