"""However a file is damaged, a sensitive value reaches no output."""

import base64
import re
import zlib
from pathlib import Path

import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq
import pytest

import year_profiler
from tests.cli.command import command, files_here, parquet, saved
from tests.files.reading import read
from year_profiler.sources.sensitive import SensitivePatterns

HEADER = "day,team,email,city,note"
ROW = "2020-01-{day},Sales,{secret},Bern,fine"


def rows(row=ROW, count=12):
    # A text that sorts last shows as a column's greatest value, if it is there even once.
    return "".join(row.format(day=10 + n, secret=f"zzhush{n % 2}@example.org") + "\n" for n in range(count))


def with_fault(lines):
    return f"{HEADER}\n{rows()}{rows(lines, 1)}{rows()}"


PROFILED = {
    "no_header": rows(),
    "too_many": with_fault("2020-01-01,Sales, East,{secret},Bern,fine"),
    "too_few": with_fault("2020-01-01,{secret},Bern,fine"),
    "one_more_and_two_unwritten": with_fault("2020-01-01,Sales, East,{secret}"),
    "line_end_in_a_value": with_fault("2020-01-01,Sa\nles,{secret},Bern,fine"),
    "quotes_around_two": with_fault('2020-01-01,"zz,{secret}",Bern,fine'),
    "quotes_across_lines": with_fault('2020-01-01,Sales,a,"zz,fine\nsoon,Sales,{secret},Bern",fine'),
    "repeated": f"day,Email,team,EMAIL,email\n{rows('2020-01-{day},{secret},Sales,{secret},{secret}')}",
    "taken_name": f"day,email,email_2,email\n{rows('2020-01-{day},{secret},{secret},{secret}')}",
    "blank": f"day,team,email,\n{rows('2020-01-{day},Sales,a,{secret}')}",
    "spelled": f"day,team, E-Mail\u00a0,city,note\n{rows()}",
    "grouped": f",,Email,,Other\nday,team,work,home,note\n{rows('2020-01-{day},Sales,{secret},{secret},fine')}",
    "all_rows_slipped": f"day,team,email,note\n{rows('2020-01-{day},Sales, East,{secret},')}",
    "two_separators": f"day,n,team;email\n{rows('2020-01-{day},1,Sales;{secret}')}",
    "stray_among_numbers": f"day,email,n\n{rows('2020-01-{day},a,1')}{rows('2020-01-{day},a,{secret}', 1)}",
}
UNREAD = {
    "joined": f"{HEADER}\n{rows()}day,Email,team,city,note\n{rows('2020-01-{day},{secret},Sales,Bern,fine')}",
    "header_swallows_a_row": f'day,team,"email,city,note\n{rows(count=1)}2020-01-01,Sales,a",Bern,fine\n{rows()}',
    "data_taken_for_header": f"day,email,email\nsoon,zzhush@example.org,b\n{rows('2020-01-{day},a,b')}",
    "open_quote": with_fault('2020-01-01,"Sales,{secret},Bern,fine'),
}


def all_outputs(source, *flags):
    """The run's result, once it is known that no output holds a sensitive value."""
    settings = saved("settings.yaml", "sensitiveColumns: [email]")
    outputs = ("--json", "out/r.json", "--html", "out/r.html", "--csv", "out/r.csv", "--state", "out/state")
    ran = command("profile", source, "-c", settings, *outputs, *flags)
    written = {name: content for name, content in files_here().items() if name.startswith("out")}
    packed = re.findall(rb"[>\s\"](eJ[A-Za-z0-9+/=]{20,})", written["out/r.html"])
    assert packed
    written |= {f"page {n}": zlib.decompress(base64.b64decode(part)) for n, part in enumerate(packed)}
    written["terminal"] = (ran.out + ran.err).encode()
    result = year_profiler.RunResult.model_validate_json(written["out/r.json"])
    assert [table.name for table in result.tables if "zzhush" in table.to_json()] == []
    assert [name for name, content in written.items() if b"zzhush" in content] == []
    return {table.name: table for table in result.tables}


def test_no_fault_of_a_text_file_lets_a_sensitive_value_out():
    for name, content in (PROFILED | UNREAD).items():
        saved(f"data/{name}.csv", content)
    tables = all_outputs("data")
    assert {name for name, table in tables.items() if table.status == "profiled"} == set(PROFILED)
    assert [column.name for column in tables["repeated"].columns if not column.sensitive] == ["day", "team"]
    assert [skip.column for skip in tables["repeated"].skips] == ["EMAIL_2", "email_3"]
    assert [column.name for column in tables["too_many"].columns if column.sensitive] == ["email"]
    assert "Split the file" in tables["joined"].skips[0].detail
    assert "files.headerRow" in tables["data_taken_for_header"].skips[0].detail

    again = all_outputs("data", "--table", "repeated")["repeated"]
    assert (again.status, again.skips) == ("unchanged", tables["repeated"].skips)
    assert all_outputs("data/no_header.csv", "--year-column", "column1")["no_header"].row_count == 12


@pytest.mark.parametrize(
    "content",
    [
        f"{HEADER}\n{rows()}",
        f"{HEADER}\n{rows(ROW + ',')}",
        f"{HEADER},\n{rows(ROW + ',')}",
        f",{HEADER}\n{rows('{day},' + ROW)}",
        "day,email,note\n" + rows('2020-01-{day},{secret},"Dear all, hello,\nthanks, and bye"'),
    ],
    ids=["plain", "separator after each row", "separator after each line", "index", "text of two lines"],
)
def test_a_sensitive_column_costs_a_clean_file_nothing(content):
    assert read(content, sensitive=("email",)) == read(content)


def test_parquet_files_that_repeat_or_respell_a_sensitive_name_let_no_value_out():
    row = "SELECT DATE '2020-01-01' AS d, 'zzhush' AS"
    parquet("data/respelled/part-0.parquet", f"{row} email")
    parquet("data/respelled/part-1.parquet", f'{row} "E-Mail "')
    pq.write_table(pa.table([[2020], ["zzhush"], ["zzhush"]], ["year", "email", "Email"]), "data/repeated.parquet")
    saved("data/cut/email=zzhush/part-0.parquet", Path("data/repeated.parquet").read_bytes()[:-20])
    statuses = {name: table.status for name, table in all_outputs("data").items()}
    assert statuses == {"cut": "misconfigured", "repeated": "profiled", "respelled": "profiled"}


def test_a_frame_that_repeats_a_sensitive_name_lets_no_value_out():
    frame = pd.DataFrame([[2020, "a", "zzhush"]], columns=["year", "email", "Email"])
    [table] = year_profiler.profile(frame, name="staff", settings={"sensitiveColumns": ["staff.email"]}).tables
    assert (table.status, "zzhush" in table.to_json()) == ("profiled", False)


def test_an_entry_for_another_table_hides_nothing():
    names = SensitivePatterns.of(["staff.email"], "shops")
    assert (names.applies, names.look_alikes(["email", "email_2"])) == (False, ())
