"""Matching the names that people type against the names that exist."""

import difflib
import re
import unicodedata
from collections.abc import Iterable
from functools import lru_cache

from year_profiler.errors import SettingsError

_BOOKKEEPING_WORDS = {"updated", "modified", "synced", "loaded", "ingested", "inserted", "extracted", "refreshed"}
_BOOKKEEPING_WORDS |= {"etl", "dbt", "fivetran", "airbyte", "sdc"}
_LOAD_WORDS = {"load", "loaded", "ingest", "ingested", "ingestion", "inserted", "synced", "extracted", "emitted", "etl"}
_COMMON_WORDS = {"id", "key", "no", "code", "type", "date", "time", "day", "month", "year", "at", "on", "of", "is"}


def find_name(wanted: str, names: Iterable[str]) -> str | None:
    """The name that equals `wanted`, or else the only one that does in another letter case."""
    alike = [name for name in names if name.casefold() == wanted.casefold()]
    if wanted in alike:
        return wanted
    return alike[0] if len(alike) == 1 else None


def require_name(wanted: str, names: Iterable[str], *, entry: str, noun: str) -> str:
    """Like `find_name`, but a miss is an error that names the `entry` that asked, and the nearest real name."""
    known = list(names)
    found = find_name(wanted, known)
    if found is not None:
        return found
    alike = [name for name in known if name.casefold() == wanted.casefold()]
    if alike:
        raise SettingsError(f"{entry}: {wanted!r} could be {' or '.join(map(repr, alike))}. Type its exact case.")
    raise SettingsError(f"{entry}: there is no {noun} {wanted!r}.{suggest(wanted, known)}")


def suggest(wanted: str, names: Iterable[str]) -> str:
    """A sentence that offers the nearest name, to append to a message; empty when there are no names."""
    by_folded = {name.casefold(): name for name in names}
    nearest = difflib.get_close_matches(wanted.casefold(), by_folded, n=1, cutoff=0)
    return f" The nearest is {by_folded[nearest[0]]!r}." if nearest else ""


def suggest_table(wanted: str, tables: Iterable[str]) -> str:
    """Like `suggest`, comparing as many trailing parts of each dotted name as `wanted` has."""
    return suggest(wanted, (".".join(name.split(".")[-wanted.count(".") - 1 :]) for name in tables))


def may_mean(typed: str, name: str) -> bool:
    """Whether someone who typed this may have had the name in mind.

    A few letters may be off, and either may hold more words: `emial` may mean `customer_email`, and `"email, salary"`
    may mean `salary`. A word that every table has, such as `date`, is too little to go by.
    """
    one, other = _runs_of_words(typed), _runs_of_words(name)
    if not one or not other:
        return False
    pieces = [_runs_of_words(piece) for piece in re.split(r"[,;|/+&\n]", typed)]
    wholes = {one[0], *(piece[0] for piece in pieces if piece)}
    pairs = [(whole, part) for whole in wholes for part in other if whole not in _COMMON_WORDS or part == other[0]]
    pairs += [(part, other[0]) for part in one if other[0] not in _COMMON_WORDS]
    return any(_is_near(*pair) for pair in pairs)


@lru_cache(maxsize=4096)
def _runs_of_words(name: str) -> list[str]:
    """Each run of up to four words, joined and without accents. The whole name comes first."""
    plain = words("".join(each for each in unicodedata.normalize("NFKD", name) if not unicodedata.combining(each)))
    runs = ("".join(plain[start : start + count]) for start in range(len(plain)) for count in range(1, 5))
    return list(dict.fromkeys(["".join(plain), *runs])) if plain else []


def _is_near(one: str, other: str) -> bool:
    """One wrong letter in three or four passes, and so do letters in another order."""
    if min(len(one), len(other)) < 3:
        return one == other
    least = 0.66 if len(one) == len(other) == 3 else 0.75
    return sorted(one) == sorted(other) or difflib.SequenceMatcher(None, one, other).ratio() >= least


def is_pattern(text: str) -> bool:
    return "*" in text or "?" in text


def matches(pattern: str, name: str) -> bool:
    """Whether `name` fits, in any letter case. Only `*` and `?` are special: real names hold brackets."""
    return _compiled(pattern).fullmatch(name) is not None


def matches_table(pattern: str, name: str) -> bool:
    """Like `matches`, but leading parts of a dotted name may be left out: `orders` fits `db.sales.orders`."""
    return matches(pattern, name) or matches(f"*.{pattern}", name) or matches(f'*."{pattern}"', name)


def may_be_field(name: str, columns: Iterable[str]) -> bool:
    """Whether it names something inside one of the columns, as `payload.user` does."""
    return "." in name and any(name.casefold().startswith(f"{column.casefold()}.") for column in columns)


def words(name: str) -> list[str]:
    """The lower-case words of an identifier: `shipDate_2` gives ship, date and 2."""
    return [word.lower() for word in re.findall(r"[A-Z]+(?![a-z])|[A-Z]?[^\W\dA-Z_]+|\d+", name)]


def is_load_time(name: str) -> bool:
    """Whether a timestamp is named as the one at which its row arrived."""
    own = words(name)
    return not _LOAD_WORDS.isdisjoint(own) and not {"updated", "modified", "deleted", "valid"}.intersection(own)


def is_bookkeeping(name: str) -> bool:
    """Whether a column is named as one that tells of the load or the last change, and so rewrites itself."""
    return any(word in _BOOKKEEPING_WORDS for word in words(name))


@lru_cache(maxsize=4096)
def _compiled(pattern: str) -> re.Pattern[str]:
    source = re.escape(re.sub(r"\*+", "*", pattern)).replace(r"\*", ".*").replace(r"\?", ".")
    return re.compile(source, re.IGNORECASE | re.DOTALL)
