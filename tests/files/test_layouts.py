"""Encodings, separators, and what stands around a table."""

import gzip

import pytest

from tests.cli.command import profile, saved
from tests.files.reading import read
from year_profiler.errors import InputError, SkippedError

CLEAN = 'day,city,price\n2020-12-31,Zürich,1.5\n2021-01-13,"Köln, Süd",2.5\n2021-02-01,Nice,\n'
TYPES = {"day": "DATE", "city": "VARCHAR", "price": "DOUBLE"}
ROWS = [("2020-12-31", "Zürich", "1.5"), ("2021-01-13", "Köln, Süd", "2.5"), ("2021-02-01", "Nice", None)]
HEADER, _, BODY = CLEAN.partition("\n")


def separated(separator):
    return CLEAN.replace(", ", "\0").replace(",", separator).replace("\0", ", ")


SAME = {
    "clean": CLEAN,
    "bom": "\ufeff" + CLEAN,
    "crlf": CLEAN.replace("\n", "\r\n"),
    "cr": CLEAN.replace("\n", "\r"),
    "mixed line ends": CLEAN.replace("\n", "\r\n", 2),
    "no last line end": CLEAN.rstrip(),
    "semicolons and decimal commas": separated(";").replace(".5", ",5"),
    "tabs": separated("\t"),
    "pipes": separated("|"),
    "spaces after separators": separated(", "),
    "sep line": "sep=;\n" + separated(";"),
    "title": "Sales, by day\n\n" + CLEAN,
    "padded title": "Sales 2021,,\n,,\nExported,2024-01-31,\n" + CLEAN,
    "title with commas above semicolons": "Sales, net, 2021\nBy day, city\n" + separated(";").replace(".5", ",5"),
    "comments": "# made by a script, v2\n# more\n" + CLEAN,
    "group row": "When,What,\n" + CLEAN,
    "empty rows": CLEAN.replace("\n", "\n\n,,\n"),
    "line of spaces": CLEAN.replace("\n", "\n  \n", 2),
    "trailing separator": CLEAN.replace("\n", ",\n"),
    "separator after each row's last value": f"{HEADER}\n" + BODY.replace("\n", ",\n"),
    "the same with semicolons, quotes and commas": '"day";"city";"price"\n'
    + separated(";").partition("\n")[2].replace(".5", ",5").replace("\n", ";\n"),
    "padded names": " day , city ,price \n" + BODY,
    "decomposed accents": CLEAN.replace("ü", "u\u0308"),
    "utf-16 with tabs": separated("\t").encode("utf-16"),
    "gzip": gzip.compress(CLEAN.encode()),
}
BEYOND_DUCKDB = {
    "utf-16-be without a mark": CLEAN.encode("utf-16-be"),
    "utf-32": CLEAN.encode("utf-32"),
    "padding and an end mark": CLEAN.replace("Nice", "Nice\0\0") + "\x1a",
    "aligned columns": separated("  ,   "),
}
TOLD = {
    "cp1252": (CLEAN.encode("cp1252"), "was read as cp1252"),
    "gzip of cp1252": (gzip.compress(CLEAN.encode("cp1252")), "was read as cp1252"),
    "total": (CLEAN + "Total,,4\n", "below the table, which were left out: 1, from row 4"),
    "footnotes": (CLEAN + "\nSource: our shops\n(3 rows)\n", "left out: 2, from row 4"),
    "rule above footnotes": (CLEAN + "__________\nSource: our shops\n* * *\n", "left out: 3, from row 4"),
    "code fence": (f"```csv\n{CLEAN}```\n", "below the table"),
    "units": (f"{HEADER}\n,,EUR\n{BODY}", "taken for units"),
    "details below the header": (f"{HEADER}\nUnit,,EUR\nDecimals,,2\n{BODY}", "2 rows below the header"),
    "short row": (CLEAN.replace("Nice,", "Nice"), "too few values, whose last columns count as null: 1, from row 3"),
    "long row": (CLEAN.replace("1.5", "1.5,9"), "too many values"),
}


@pytest.mark.matrix
@pytest.mark.parametrize("name", SAME | BEYOND_DUCKDB)
def test_a_file_as_people_save_it_reads_as_the_clean_one(name):
    found = read((SAME | BEYOND_DUCKDB)[name])
    assert (found.types, found.rows, found.notes) == (TYPES, ROWS, [])
    if name in SAME:
        assert found.rows_in_plain_duckdb() == ROWS


@pytest.mark.parametrize("name", TOLD)
def test_what_is_left_out_or_mended_is_told(name):
    content, told = TOLD[name]
    found = read(content)
    assert (found.types, found.rows, found.rows_in_plain_duckdb()) == (TYPES, ROWS, ROWS)
    assert [told in note.detail for note in found.notes] == [True]


def cities(texts, encoding):
    return ("year,city\n" + "".join(f"2020,{text}\n" for text in texts)).encode(encoding)


JAPANESE = ["東京都の天気は晴れです", "大阪のお客様からの注文", "ありがとうございました"]
WESTERN = ["Wasser m³", "at 20°C", "it’s", "l’été", "from £5", "µg/m³", "São João"]


@pytest.mark.matrix
@pytest.mark.parametrize(
    ("encoding", "texts"),
    [
        *(("cp1252", [text]) for text in [*WESTERN, "§ 5", "Ø 5 or ½"]),
        ("cp932", [*JAPANESE, "①㈱"]),
        ("euc_jp", JAPANESE),
        ("cp1251", ["Москва большой город", "Нижний Новгород на реке", "Санкт-Петербург у моря"]),
        ("koi8-u", ["Москва большой город", "Нижний Новгород на реке"]),
        ("gb18030", ["北京市朝阳区的客户订单", "上海是中国最大的城市", "我们今天发货"]),
        ("cp950", ["臺北市的客戶訂單", "我們今天出貨", "男"]),
        ("cp949", ["서울특별시 강남구", "부산광역시", "오늘 배송합니다"]),
        ("cp1250", ["Wrocław", "Białystok", "Gdańsk", "Śląsk"]),
        ("cp1250", ["Příjem zboží na sklad", "Vrácení zboží", "Objednávka čeká na schválení"]),
        ("cp1253", ["Αθήνα", "Θεσσαλονίκη", "Ηράκλειο"]),
    ],
)
def test_an_encoding_is_guessed_and_said_to_be(encoding, texts):
    found = read(cities(texts, encoding))
    assert (found.values, found.reasons) == (texts, ["file_guess"])
    assert f"read as {encoding}" in found.notes[0].detail


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "utf-16-le"])
def test_unicode_needs_no_note(encoding):
    found = read(cities(WESTERN + JAPANESE, encoding))
    assert (found.values, found.notes) == (WESTERN + JAPANESE, [])


@pytest.mark.parametrize("encoding", ["utf-16-le", "utf-16-be"])
def test_utf16_needs_neither_a_mark_nor_a_latin_first_letter(encoding):
    assert read("年,都市\n2020,東京\n".encode(encoding)).types == {"年": "BIGINT", "都市": "VARCHAR"}


def test_an_encoding_that_is_not_guessed_is_read_once_it_is_named():
    texts = ["Zürich", "Genève et Orléans", "Köln"]
    assert "files.encoding" in read(cities(texts, "mac_roman")).notes[0].detail
    found = read(cities(texts, "mac_roman"), encoding="mac_roman")
    assert (found.values, found.notes) == (texts, [])


@pytest.mark.matrix
@pytest.mark.parametrize("encoding", ["cp1252", "utf-8", "utf-16", "utf-16-be"])
def test_an_encoding_that_shows_only_deep_in_the_file_is_found(encoding):
    found = read(cities(["Paris " * 50 + "x"] * 8000 + ["Besançon €"], encoding))
    assert (len(found.rows), found.values[-1]) == (8001, "Besançon €")


def test_utf8_is_taken_however_odd_its_text():
    assert read(cities(["aЖbЖcΩ"] * 3, "utf-8")).values == ["aЖbЖcΩ"] * 3


def test_a_damaged_byte_costs_one_letter():
    found = read(CLEAN.encode().replace(b"Nice", b"Ni\xffe"), encoding="utf-8")
    assert [row[1] for row in found.rows] == ["Zürich", "Köln, Süd", "Ni\ufffde"]
    assert found.reasons == ["bad_rows"]


@pytest.mark.parametrize("later", ["plain", '"quoted"'])
def test_a_stray_quote_is_refused_and_its_row_is_not_quoted(later):
    with pytest.raises(InputError, match=r"stray quote .* near (line 502|row 501)") as refusal:
        read("year,x\n" + "2020,plain\n" * 500 + '2020,"open\n' + f"2021,{later}\n" * 500)
    assert "open" not in str(refusal.value)


def test_rows_are_not_lost_in_the_surplus_of_a_long_row():
    rows = "2020-01-01,a,1\n" * 5
    with pytest.raises(InputError, match="stray quote"):
        read(f'day,x,n\n{rows}2020-01-02,b,2,"x\n{rows}2020-01-02,b,2"\n')


def test_a_stray_quote_in_a_title_is_refused():
    with pytest.raises(InputError, match="stray quote"):
        read('"Sales\n' + CLEAN + BODY * 3)


@pytest.mark.parametrize("quote", ['""', '\\"'])
def test_quotes_may_hold_line_ends_and_be_escaped_either_way(quote):
    said = f'2020,"say {quote}hi{quote}"\n' + f'2020,"say {quote}hi{quote}, then"\n' * 5
    found = read(f'year,"the\nname"\n2020,"a\nb"\n{said}2020,5" disk\n')
    assert (list(found.types), found.notes) == (["year", "the name"], [])
    assert found.values == ["a\nb", 'say "hi"', *['say "hi", then'] * 5, '5" disk']
    assert found.rows_in_plain_duckdb() == found.rows


@pytest.mark.matrix
@pytest.mark.parametrize("pattern", ["name", "t.name"])
@pytest.mark.parametrize("end", ["\n", ",\n"])
@pytest.mark.parametrize("row", ["2021,Sales,Ann, Hush,Bern", "2021,Sales,Ann, Hush,", "2021,Hush,Bern", "Hush,7"])
def test_an_uneven_row_shifts_no_sensitive_value_into_another_column(row, end, pattern):
    even = f"2020,Sales,Bob,Nice{end}" * 40
    found = read(f"year,team,name,city\n{even}{row}{end}{even}", sensitive=(pattern,))
    assert (len(found.rows), found.rows[0]) == (81, ("2020", "Sales", "Bob", "Nice"))
    assert "Hush" not in str([(year, team, city) for year, team, _, city in found.rows] + found.notes)
    assert any("sensitive column counts as null: 1, from row 41" in note.detail for note in found.notes)


def test_a_dry_run_may_stop_inside_a_quoted_value():
    content = "year,x\n" + ('2020,"' + "word\n" * 1000 + '"\n') * 300
    assert profile(saved("t.csv", content), "--dry-run").tables["t"]["status"] == "planned"


@pytest.mark.parametrize("marks", [('"', '"'), ('"Big', '12"')])
@pytest.mark.parametrize(("second", "end"), [(6, "\n"), (300, "\r\n"), (700, "\n")])
def test_two_stray_quotes_are_not_taken_to_enclose_a_value(marks, second, end):
    items = {5: marks[0], second: marks[1]}
    rows = [(str(n), "2020-01-31", items.get(n, "pipe"), "1") for n in range(800)]
    with pytest.raises(InputError, match=r"stray quote .* near row 6 "):
        read(end.join(["id,day,item,qty", *map(",".join, rows), ""]))


@pytest.mark.parametrize("address", ["Flat 2\n12, High St, London", "a, b\nc, d, e\n\nf, g, h"])
def test_a_value_of_several_lines_stays_whole_though_they_have_the_tables_width(address):
    found = read("id,day,address\n" + f'1,2020-01-31,"{address}"\n' * 3)
    assert (found.values, found.notes) == ([address] * 3, [])


def test_files_joined_end_to_end_lose_only_their_later_headers():
    found = read(CLEAN * 3)
    assert (found.rows, found.reasons) == (ROWS * 3, ["bad_rows"])
    assert found.rows_in_plain_duckdb() == ROWS * 3


def test_a_last_row_that_is_data_stays():
    assert len(read("year,group,n\n2020,Men,1\n2020,Women,2\n2020,Total,3\n").rows) == 3
    assert len(read("shop,day,n\nAldi,2020-01-01,1\nTotal,2020-01-02,\n").rows) == 2


@pytest.mark.parametrize("gap", ["", "\n"])
def test_details_above_a_narrow_table_are_not_its_header(gap):
    found = read(f"Report,Sales\nRows,2\n{gap}day,x\n2020-01-01,1\n2020-01-02,2\n")
    assert (list(found.types), found.values) == (["day", "x"], ["1", "2"])


@pytest.mark.parametrize("details", ["Multiplier:,1\nCurrency:,NA\nIdentifier:,AB/1", "Unit,Percent\nScale,1"])
def test_a_series_details_are_no_rows_even_above_a_first_value_that_is_missing(details):
    found = read(f"Series,Deposit rate\n{details}\nPeriod,AB1\n2020-01-01,ND\n" + "2020-01-02,1.5\n" * 9)
    assert (found.types, len(found.rows)) == ({"Period": "DATE", "AB1": "DOUBLE"}, 10)


@pytest.mark.parametrize("quote", ['"', ""])
def test_short_rows_do_not_give_the_separator_to_a_list_in_a_cell(quote):
    found = read("'d','tags','x','why'\n".replace("'", quote) + "'2020-01-01','a:1;b:2;','5'\n".replace("'", quote) * 5)
    assert found.rows == [("2020-01-01", "a:1;b:2;", "5", None)] * 5


def test_odd_first_rows_are_data():
    assert len(read("name,day,x\nAnn,unknown,\n" + "Bob,2020-01-01,1\n" * 5).rows) == 6
    assert len(read("2020-01-01,,,\n" + "2020-01-02,1,2,3\n" * 5).rows) == 6


def test_a_list_in_a_cell_does_not_give_the_separator():
    assert read("day,ids\n2020-01-01,1;2;3\n2020-01-02,4;5;6\n").values == ["1;2;3", "4;5;6"]


def test_names_are_made_distinct():
    found = read(',year,Year,year,it\'s "x"\n0,2020,1,2,3\n')
    assert list(found.types) == ["column1", "year", "Year_2", "year_3", 'it\'s "x"']


def test_a_file_without_a_header_keeps_its_first_row():
    found = read(BODY)
    assert (list(found.types), found.rows, found.reasons) == (["column1", "column2", "column3"], ROWS, ["file_guess"])


@pytest.mark.matrix
@pytest.mark.parametrize(
    "details",
    [
        "Station,Berlin\nLatitude,52.5\nElevation,34\n",
        "Station,Berlin,\nUnit,mm,\n,,\n",
        "Station:,Berlin\n",
        "Station,Berlin\n\n",
        "Prices by day\nExported,2024-01-31\nRows,3\n",
        "Station: Berlin\nLatitude: 52.5\n",
    ],
)
def test_details_above_a_table_with_no_header_are_neither_its_names_nor_its_rows(details):
    for settings in ({}, {"headerRow": 0}):
        found = read(details + BODY * 4, **settings)
        assert (list(found.types), found.rows) == (["column1", "column2", "column3"], ROWS * 4)
        assert "below titles or details" in found.notes[-1].detail
        assert found.rows_in_plain_duckdb() == found.rows


@pytest.mark.parametrize("first", ["2020-01-01", "2020"])
def test_details_above_two_unnamed_columns_are_no_rows(first):
    found = read("Station,Berlin\nUnit,mm\nLatitude,52.5\n" + f"{first},1.5\n" * 12)
    assert (list(found.types), found.rows) == (["column1", "column2"], [(first, "1.5")] * 12)


def test_a_separator_after_the_last_value_is_found_among_quoted_commas():
    found = read('"date";"wind";"t"\n' + '"04.01.2021";"calm, then south, 5, low";"1.5";\n' * 9)
    assert (found.rows, found.notes) == ([("2021-01-04", "calm, then south, 5, low", "1.5")] * 9, [])


def test_a_header_may_hold_numbers_or_stand_alone():
    assert list(read("day,1,2\n2020-01-01,5,6\n2020-01-02,7,8\n").types) == ["day", "1", "2"]
    alone = read(HEADER, year_column="day")
    assert (list(alone.types), alone.types["day"], alone.rows) == (list(TYPES), "DATE", [])
    with pytest.raises(SkippedError, match="a header and no rows"):
        read(HEADER)


def test_columns_may_be_aligned_with_spaces():
    found = read('year  x\n2020     1\n 2021  "a  b"\n', separator="space")
    assert found.rows == [("2020", "1"), ("2021", "a  b")]


def test_settings_settle_the_layout():
    found = read("a b\n1 2\n3 4\n", separator="space", headerRow=2)
    assert (list(found.types), found.rows) == (["1", "2"], [("3", "4")])


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (b"", "is empty"),
        (b"\xef\xbb\xbf\r\n \r\n", "is empty"),
        (gzip.compress(CLEAN.encode())[:-12], "unfinished gzip"),
        (bytes(range(1, 256)) * 4, "is not text"),
        (b"day,price\n2020-01-01,1,5\n2020-01-02,2,5\n", "2 column names, but rows of 3 values"),
        (b"day\n" + b"x" * 2_000_001, "line 2, is over the limit"),
    ],
    ids=["empty", "blank", "gzip", "binary", "unquoted", "long"],
)
def test_a_file_that_cannot_be_read_says_why(content, cause):
    with pytest.raises(InputError, match=cause):
        read(content)


def test_too_many_columns_are_refused():
    with pytest.raises(SkippedError, match="10,000 columns"):
        read(",".join(f"c{number}" for number in range(10_001)))
