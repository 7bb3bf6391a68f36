"""Reading settings: every ordinary way to save them, and an error that names the key otherwise."""

import json

import pytest

from year_profiler.errors import SettingsError
from year_profiler.settings import load_settings, parse_settings, settings_from_environment

CLEAN = "sensitivity: high\nskipUnchanged: false\nmaxRows: 2000\ntables:\n  Zürich:\n    yearColumn: day\n"
CONTENT = {"sensitivity": "high", "skipUnchanged": False, "maxRows": 2000, "tables": {"Zürich": {"yearColumn": "day"}}}
SAME = {
    "bom and crlf": "\ufeff" + CLEAN.replace("\n", "\r\n"),
    "cr": CLEAN.replace("\n", "\r"),
    "utf-16": CLEAN.encode("utf-16"),
    "utf-16 without a mark": CLEAN.encode("utf-16-le"),
    "cp1252": CLEAN.encode("cp1252"),
    "json": json.dumps(CONTENT, indent=2),
    "json with tabs": json.dumps(CONTENT, indent="\t"),
    "copied from a page": "```yaml\n" + CLEAN.replace(" ", "\xa0") + "```\n",
    "tabs at line ends": CLEAN.replace("\n", "\t\n"),
    "decomposed accents": CLEAN.replace("ü", "u\u0308"),
    "other spellings": CLEAN.replace("false", "No").replace("2000", "2_000"),
    "keys with nothing below": CLEAN + "budget:\n  # maxScans: 5\n",
}


@pytest.fixture
def load(tmp_path):
    def loaded(content):
        (file := tmp_path / "s.yaml").write_bytes(content.encode() if isinstance(content, str) else content)
        return load_settings(file)

    return loaded


@pytest.mark.parametrize("name", SAME)
def test_a_file_as_people_save_it_reads_as_the_clean_one(load, name):
    assert load(SAME[name]) == parse_settings(CONTENT)


@pytest.mark.parametrize(
    ("name", "encoding"), [("m³", "cp1252"), ("20°C", "cp1252"), ("it’s", "cp1252"), ("社員の住所", "cp932")]
)
def test_a_name_keeps_its_letters(load, name, encoding):
    assert load(f"sensitiveColumns: [{name}]".encode(encoding)).sensitive_columns == (name,)


def test_keywords_may_be_in_any_letter_case(load):
    typed = "sensitivity: High\nrules: [{disable: FROZEN}]\ntables: {2020: {metrics: [topvalues, range]}}"
    assert load(typed) == load(typed.lower().replace("topvalues", "topValues"))


def test_a_file_with_only_comments_is_empty(load):
    with pytest.raises(SettingsError, match="is empty"):
        load("# nothing yet\n")


def test_names_and_ids_stay_as_typed(load):
    settings = load("sensitiveColumns: [no, 2020, 1_000]\naccepted: [{id: 012345670123, note: 2024-01-31}]")
    assert settings.sensitive_columns == ("no", "2020", "1_000")
    assert (settings.accepted[0].id, settings.accepted[0].note) == ("012345670123", "2024-01-31")


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("tables: {t: {year_column: d}}", "tables.t.year_column is not a setting. The nearest is 'yearColumn'"),
        ("files: {seperator: ';'}", "files.seperator is not a setting. The nearest is 'separator'"),
        ("yearColumn: d", "yearColumn is not a setting. yearColumn goes under tables.NAME.$"),
        ("tables: {t: {date_format: serial}}", "dateFormat goes under files.$"),
        ("files: {sensitivity: high}", "sensitivity goes at the top level or under rules.$"),
        ("maxRows: many", "maxRows should be a valid integer"),
        ("maxRows: true", "maxRows should be a number"),
        ("sensitivity: extreme", "sensitivity should be 'low', 'normal' or 'high'"),
        ("timeZone: Mars/Olympus", "timeZone should be an IANA time zone"),
        ("files: {separator: ';;'}", "files.separator should be one character"),
        ("files: {encoding: klingon}", "files.encoding should name a text encoding"),
        ("files: {dateFormat: dd.mm.yy}", "files.dateFormat should be 'serial', or hold %Y or %y"),
        ("maxRows: 1\nmaxRows: 2", "line 2: .* given twice"),
        ("budget:\n\tmaxScans: 1", "line 2: .* Indent with spaces"),
        ("- sensitivity", "should hold keys and values"),
        ("source: {type: snowflake}", "a workflow with no processor.config.yearProfile"),
    ],
)
def test_a_fault_names_its_key_or_line(load, content, message):
    with pytest.raises(SettingsError, match=message):
        load(content)


def test_an_error_never_quotes_a_value(load):
    with pytest.raises(SettingsError) as raised:
        load("drafts: {endpoint: 'http://me:hunter2@127.0.0.1/v1', apiKey: hunter2}")
    assert "hunter2" not in str(raised.value)


def test_the_limits(load):
    with pytest.raises(SettingsError, match="limit of 1,000,000 bytes"):
        load("#" * 1_000_001)
    aliases = "a0: &a0 [x]\n" + "".join(f"a{n + 1}: &a{n + 1} [{f'*a{n},' * 9}]\n" for n in range(12))
    with pytest.raises(SettingsError, match="entries"):
        load(aliases)


def test_a_workflow_gives_its_own_settings_with_variables_filled_in(load, monkeypatch):
    monkeypatch.setenv("LEVEL", "low")
    workflow = "source: {password: '${UNSET}'}\nprocessor: {config: {yearProfile: {sensitivity: '${LEVEL}'}}}"
    assert load(workflow).sensitivity == "low"


def test_the_environment_holds_settings_or_a_path(tmp_path, monkeypatch):
    (file := tmp_path / "s.yaml").write_text(CLEAN, encoding="utf-8")
    for value in (CLEAN, str(file)):
        monkeypatch.setenv("YEAR_PROFILER_CONFIG", value)
        assert settings_from_environment() == parse_settings(CONTENT)
    monkeypatch.setenv("YEAR_PROFILER_CONFIG", str(tmp_path / "none.yaml"))
    with pytest.raises(SettingsError, match=r"none\.yaml"):
        settings_from_environment()


def test_a_tables_own_entry_beats_a_pattern_which_beats_the_top():
    tables = {"orders": {"maxRows": 3}, "sales.*": {"maxRows": 2, "maxYears": 5}}
    settings = parse_settings({"maxRows": 1, "tables": tables})
    found = [settings.for_table(name) for name in ("db.sales.ORDERS", "db.sales.items", "db.hr.staff")]
    assert [(each.max_rows, each.max_years) for each in found] == [(3, 5), (2, 5), (1, None)]
