"""One pass over every value, which counts how each column's values are spelled."""

from collections.abc import Sequence
from dataclasses import dataclass

from sqlglot import exp

from year_profiler.engines import sql
from year_profiler.engines.sql import Node, call
from year_profiler.engines.warehouse import Warehouse
from year_profiler.settings.files import SERIAL, FileSettings
from year_profiler.sources.delimited import spellings


@dataclass(frozen=True)
class Group:
    """The values of one column that are spelled alike."""

    form: str
    """A key of NUMBER_FORMS, or one of the names in `_form`."""
    rows: int
    least: str
    greatest: str
    """Both in the order of text."""
    longest: int
    is_untidy: bool
    """Some have spaces around them, or accents as separate characters."""
    is_dressed: bool
    """Some numbers have more than a sign, digits and one mark."""
    first_unit: str | None
    last_unit: str | None
    with_unit: int
    days_leading: int
    months_leading: int
    """Dates whose second number can't be a month."""
    like_labels: int
    """Months that could be labels of years, as 2011-12 can."""
    fitting_format: int
    """Values that files.dateFormat reads."""
    reworded: int
    """Timestamps that fit their form only after `plain_moment`."""
    overlong: int
    """Whole numbers with more digits than a double holds."""
    short_codes: int
    """Texts of a few capitals, such as EMEA."""
    zero_led: int
    zero_ended: int
    tenths: int
    tens: int
    beside_ten: int
    like_amounts: int
    bare_exponents: int
    """These count the numbers that fit each pattern of CODE_SIGNS."""


def fits(value: Node, pattern: str) -> Node:
    return call("REGEXP_FULL_MATCH", value, pattern)


def holds(value: Node, pattern: str) -> Node:
    return call("REGEXP_MATCHES", value, pattern)


def try_cast(value: Node, data_type: str) -> Node:
    if isinstance(value, exp.Column):
        # DuckDB 2.0 moves a bare column's TRY_CAST into its CSV reader, where a bad value is an error again.
        value = call("TRIM", value)
    return exp.TryCast(this=value, to=exp.DataType.build(data_type, dialect="duckdb"))


def plain_moment(text: Node) -> Node:
    """A timestamp with its year before its time, and without the name of its zone."""
    plain = text
    for pattern, replacement in spellings.REWORDINGS:
        plain = call("REGEXP_REPLACE", plain, pattern, replacement, "g")
    return sql.when(_is_odd_moment(text), plain, text)


def _is_odd_moment(text: Node) -> Node:
    return sql.when(call("CONTAINS", text, ":"), fits(text, spellings.ODD_MOMENT), False)


def survey(warehouse: Warehouse, texts: Node, names: Sequence[str], settings: FileSettings) -> dict[str, list[Group]]:
    raw, value, form = sql.column("raw"), sql.column("value"), sql.column("form")
    listed = {
        "position": call("UNNEST", call("RANGE", len(names))),
        "raw": call("UNNEST", exp.Array(expressions=[sql.column(name) for name in names])),
    }
    written = sql.column("written")
    trimmed = sql.select([exp.Star(), sql.named(call("TRIM", raw), "written")], sql.select(listed, texts))
    plain = sql.select([exp.Star(), sql.named(plain_moment(written), "value")], trimmed)
    formed = sql.select([exp.Star(), sql.named(_form(value, settings), "form")], plain)
    is_date = sql.equal(form, "date")
    is_number = sql.one_of(form, list(spellings.NUMBER_FORMS))
    is_dressed = sql.when(is_number, sql.negate(fits(value, spellings.BARE_NUMBER)), False)
    unit = sql.when(is_dressed, call("NULLIF", call("REGEXP_REPLACE", value, spellings.NOT_UNIT, "", "g"), ""))
    date_format = None if settings.date_format == SERIAL else settings.date_format
    outputs = [
        call("COALESCE", call("MIN", value), ""),
        call("COALESCE", call("MAX", value), ""),
        call("COALESCE", call("MAX", call("STRLEN", value)), 0),
        call("COALESCE", call("BOOL_OR", sql.op(call("NFC_NORMALIZE", value), exp.NEQ, raw)), False),
        call("BOOL_OR", is_dressed),
        call("MIN", unit),
        call("MAX", unit),
        call("COUNT", unit),
        sql.count_if(sql.when(is_date, holds(value, spellings.DAY_LEADS))),
        sql.count_if(sql.when(is_date, holds(value, spellings.MONTH_LEADS))),
        sql.count_if(sql.when(is_date, sql.one_of(value, spellings.LABELS_LIKE_MONTHS))),
        call("COUNT", call("TRY_STRPTIME", written, date_format) if date_format else None),
        sql.count_if(sql.op(value, exp.NEQ, written)),
        sql.count_if(sql.when(sql.op(call("STRLEN", value), exp.GT, 15), fits(value, spellings.OVERLONG))),
        sql.count_if(sql.when(sql.equal(form, "text"), fits(value, spellings.SHORT_CODE))),
        *(sql.count_if(sql.when(is_number, holds(value, pattern))) for pattern in spellings.CODE_SIGNS.values()),
    ]
    # Each marker, and each shape of date, makes a group of its own.
    shape = call("REGEXP_REPLACE", value, r"\d", "9", "g")
    detail = sql.case([(sql.equal(form, "marker"), value), (is_date, shape)])
    keys = [sql.column("position"), form]
    statement = sql.select([*keys, sql.count_rows(), *outputs], formed, group=sql.group_by(*keys, detail))
    groups: dict[str, list[Group]] = {name: [] for name in names}
    for position, *fields in sorted(warehouse.run(statement), key=lambda row: tuple(row[:4])):
        groups[names[position]].append(Group(*fields))
    return groups


def _form(value: Node, settings: FileSettings) -> Node:
    """The commonest forms come first, since a value is tried only until one fits."""
    markers = spellings.MARKERS if settings.null_values is None else settings.null_values
    numbers = [(fits(value, form.pattern), name) for name, form in spellings.NUMBER_FORMS.items()]
    words = [(fits(value, pattern), name) for name, pattern in spellings.WITHOUT_DIGITS.items()]

    def valid(data_type: str, name: str) -> Node:
        return sql.when(sql.is_null(try_cast(value, data_type)), "text", name)

    return sql.case(
        [
            (sql.equal(sql.coalesce(value, ""), ""), "empty"),
            (sql.one_of(value, markers or [None]), "marker"),
            (fits(value, spellings.INTEGER), "plain_integer"),
            (sql.negate(holds(value, r"\d")), sql.case(words, "text")),
            (fits(value, spellings.ISO_DATE), valid("DATE", "iso_date")),
            (fits(value, spellings.NUMBER), sql.case([(fits(value, spellings.CODE), "code"), *numbers])),
            (fits(value, spellings.ISO_TIMESTAMP), valid("TIMESTAMP", "iso_timestamp")),
            (fits(value, spellings.ISO_ZONED), valid("TIMESTAMPTZ", "iso_zoned")),
            (fits(value, spellings.TIME), "time"),
            (fits(value, spellings.DATE), "date"),
        ],
        "text",
    )
