"""The public surface of release 8197ddf. The samples are never edited; samples.py says how they were made."""

import csv
import inspect
import json
import re
from pathlib import Path

import duckdb
import jsonschema
import pytest
import typer
import yaml

import year_profiler
from tests.catalog.site import BY_SOLD_ON, sales
from tests.cli.command import command, profile, saved
from tests.release.samples import DATA, NAMES, execute, lost, read
from year_profiler.cli.app import app
from year_profiler.settings import load_settings, parse_settings

CODES, VARIABLES = NAMES["exitCodes"], NAMES["environment"]
OUTPUTS = ("json", "html", "csv", "parquet", "dbt")


def as_json(settings):
    return json.loads(settings.to_json())


def shape(value, path=""):
    """The path of each key in a JSON value, with `*` for any entry of a list."""
    if isinstance(value, list):
        return {each for entry in value for each in shape(entry, f"{path}*.")}
    if isinstance(value, dict):
        return {each for key, entry in value.items() for each in (path + key, *shape(entry, f"{path}{key}."))}
    return set()


def declared(schema, node=None, path="$"):
    """Each path that a JSON schema declares, paired with each of its types and values, and with `required`."""
    node = schema if node is None else node
    if "$ref" in node:
        node = schema["$defs"][node["$ref"].rpartition("/")[2]]
    found = {(path, f"type {node['type']}")} if "type" in node else set()
    found |= {(path, f"value {value}") for value in node.get("enum", [node["const"]] if "const" in node else [])}
    found |= {(f"{path}.{key}", "required") for key in node.get("required", ())}
    children = [(each, path) for each in node.get("anyOf", ())]
    children += [(each, f"{path}.{key}") for key, each in node.get("properties", {}).items()]
    children += [(node["items"], f"{path}.*")] if "items" in node else []
    return found.union(*(declared(schema, *child) for child in children))


def check_against_released_schema(result):
    """Later releases may add kinds of finding, and the schema already allows further keys."""
    schema = read("result.schema.json")
    del schema["$defs"]["Finding"]["properties"]["kind"]["enum"]
    jsonschema.validate(result, schema)


def as_attributes(value, like):
    """What the attributes of a Python result hold, for the keys that the JSON value `like` has."""
    if isinstance(like, dict):
        names = {key: re.sub("[A-Z]", lambda capital: f"_{capital[0].lower()}", key) for key in like}
        return {key: as_attributes(getattr(value, name), like[key]) for key, name in names.items()}
    if isinstance(like, list):
        return [as_attributes(*pair) for pair in zip(value, like, strict=True)]
    return value.isoformat().replace("+00:00", "Z") if hasattr(value, "isoformat") else value


@pytest.fixture
def full_result(shop, state, model):
    """A fresh result with drafts, skips, schema changes and accepted findings."""
    settings = yaml.safe_load((DATA / "state-settings.yaml").read_text())
    settings["drafts"]["endpoint"] = model.url
    return year_profiler.profile(shop, tables=["orders", "visits"], settings=settings, state=state)


def test_each_python_name_is_exported():
    assert set(NAMES["python"]) <= set(year_profiler.__all__)
    assert all(callable(getattr(year_profiler, name)) for name in NAMES["python"])


@pytest.mark.parametrize("function", NAMES["signatures"])
def test_a_function_takes_its_released_arguments_and_demands_no_others(function):
    now = dict(inspect.signature(getattr(year_profiler, function)).parameters)
    released = NAMES["signatures"][function]
    assert next(iter(now)) == released[0]["name"]
    for then in released:
        parameter = now.pop(then["name"])
        assert parameter.kind.name in (then["kind"], "POSITIONAL_OR_KEYWORD")
        if "default" in then:
            assert json.loads(json.dumps(parameter.default)) == then["default"]
    assert [name for name, parameter in now.items() if parameter.default is parameter.empty] == []


def test_the_api_raises_the_released_errors(shop):
    with pytest.raises(year_profiler.InputError) as no_file:
        year_profiler.profile("absent.csv")
    with pytest.raises(year_profiler.SettingsError) as bad_setting:
        year_profiler.profile(shop, settings={"maxRows": "many"})
    assert all(isinstance(each.value, year_profiler.YearProfilerError) for each in (no_file, bad_setting))


def test_a_results_attributes_are_its_json_keys_in_snake_case(full_result):
    assert isinstance(full_result, year_profiler.RunResult)
    assert isinstance(full_result.tables[0], year_profiler.TableResult)
    assert full_result.tables[0].column("net_amount").all_years.null_count == 120
    result = json.loads(full_result.to_json())
    assert lost(result, as_attributes(full_result, result)) == []


def test_a_fresh_result_has_each_released_key_with_its_type(full_result):
    year_profiler.write(full_result, json="result.json")
    for result in map(json.loads, (full_result.to_json(), Path("result.json").read_bytes())):
        check_against_released_schema(result)
        assert shape(read("result.json")) - shape(result) == set()


@pytest.mark.parametrize(
    ("flags", "status"),
    [(["--dry-run"], "planned"), (["-c", "small.yaml"], "skipped"), (["--year-column", "absent"], "misconfigured")],
)
def test_a_table_that_is_not_scanned_fits_the_released_schema(shop, flags, status):
    saved("small.yaml", "budget: {maxScans: 1}")
    ran = profile(shop, "--table", "visits", *flags)
    assert ran.statuses == {"visits": status}
    check_against_released_schema(ran.result)


def test_the_packaged_schema_declares_all_that_the_released_one_did():
    (file,) = Path(year_profiler.__file__).parent.rglob("result.schema.json")
    then, now = declared(read("result.schema.json")), declared(json.loads(file.read_bytes()))
    assert then - now == set()
    assert {("$.tables.*.findings.*.kind", f"value {kind}") for kind in NAMES["findingKinds"]} <= now


@pytest.mark.parametrize("writer", ["command", "api"])
def test_each_output_is_written_and_the_exports_start_with_the_released_fields(shop, writer):
    files = {kind: f"out.{kind}" for kind in OUTPUTS}
    if writer == "api":
        year_profiler.write(year_profiler.profile(shop, tables=["visits"]), **files)
    else:
        flags = (f"--{kind}={file}" for kind, file in files.items())
        assert command("profile", shop, "--table", "visits", *flags).code == 0
    assert all(Path(file).stat().st_size for file in files.values())
    fields = NAMES["exportFields"]
    header = next(csv.reader(Path("out.csv").read_text(encoding="utf-8-sig").splitlines()))
    assert header[: len(fields)] == list(fields)
    described = duckdb.sql("DESCRIBE FROM 'out.parquet'").fetchall()
    assert [row[:2] for row in described[: len(fields)]] == list(fields.items())


@pytest.mark.parametrize("name", NAMES["commands"], ids=lambda name: name or "root")
def test_a_command_takes_its_released_flags_and_demands_no_others(name):
    root, then = typer.main.get_command(app), NAMES["commands"][name]
    parameters = (root.commands[name] if name else root).params
    flags = {flag: each for each in parameters if each.param_type_name == "option" for flag in each.opts}
    assert then["flags"].keys() - flags.keys() == set()
    for flag, released in then["flags"].items():
        assert flags[flag].is_flag != released["takesValue"], flag
        assert flags[flag].multiple or not released["repeatable"], flag
    demanded = [each for each in flags.values() if each.required]
    assert all(any(then["flags"].get(flag, {}).get("required") for flag in each.opts) for each in demanded)
    arguments = [each for each in parameters if each.param_type_name == "argument"]
    assert len(arguments) >= len(then["arguments"])
    assert sum(each.required for each in arguments) <= sum(each["required"] for each in then["arguments"])
    assert [command(*name.split(), flag).code for flag in ("-h", "--help")] == [0, 0]


def test_the_exit_codes_keep_their_meanings(shop):
    assert profile(shop, "--table", "visits").code == CODES["ran"]
    for severity in ("info", "warning", "critical"):
        assert profile(shop, "--table", "visits", "--fail-on", severity).code == CODES["finding"]
    assert profile(shop, "--table", "absent").code == CODES["badInput"]
    assert profile(shop, "--no-such-flag").code == CODES["badInput"]
    day = "if(visited_on > DATE '2000-01-01', error('no access'), visited_on)"
    execute(shop, f"CREATE VIEW guarded AS SELECT {day} AS visited_on FROM visits")
    assert profile(shop, "--table", "guarded").code == CODES["tableFailed"]


def test_an_interruption_keeps_its_exit_code(shop, monkeypatch):
    def interrupt(*_, **__):
        raise KeyboardInterrupt

    monkeypatch.setattr(duckdb, "connect", interrupt)
    assert profile(shop).code == CODES["interrupted"]


def test_each_value_of_the_settings_file_arrives():
    written = yaml.safe_load((DATA / "settings.yaml").read_text())
    keys = {re.sub(r"^tables\.[^.]+", "tables.*", key) for key in shape(written)}
    assert set(NAMES["settingsKeys"]) - keys == {"sample.rows"}  # It excludes percent, so the next test has it.
    assert lost(written, as_json(load_settings(DATA / "settings.yaml"))) == []
    assert lost(written, as_json(parse_settings(written))) == []


def test_the_command_takes_the_settings_file(shop, model):
    settings = yaml.safe_load((DATA / "settings.yaml").read_text())
    settings["drafts"]["endpoint"] = model.url
    ran = profile(shop, "--table", "visits", "--config", saved("settings.yaml", yaml.safe_dump(settings)))
    assert (ran.code, ran.statuses) == (0, {"visits": "planned"})


def test_the_settings_take_each_released_keyword():
    choices = [{key: value} for key, values in NAMES["settingsChoices"].items() for value in values]
    choices += [{"metrics": NAMES["metricGroups"]}, {"rules": [{"disable": NAMES["findingKinds"]}]}]
    for written in (*choices, {"sample": {"rows": 1000}}):
        assert lost(written, as_json(parse_settings(written))) == []


def test_the_settings_variable_holds_settings_or_points_to_them(shop, monkeypatch):
    for value in ("{dryRun: true}", saved("dry.yaml", "dryRun: true")):
        monkeypatch.setenv(VARIABLES["settings"], str(value))
        assert profile(shop, "--table", "visits").statuses == {"visits": "planned"}


def test_the_key_variable_reaches_the_endpoint(shop, model, monkeypatch):
    model.key = "standin-key"
    monkeypatch.setenv(VARIABLES["apiKey"], model.key)
    (visits,) = year_profiler.profile(shop, tables=["visits"], settings={"drafts": {"endpoint": model.url}}).tables
    assert visits.drafts


def test_the_catalogs_variables_are_read(open_site, standin, monkeypatch):
    with open_site(granted=False) as site:
        catalog, workflow = site.catalog, site.file(BY_SOLD_ON)
        site.add("SALES", sales())
        assert command("doctor", "-c", workflow).code == CODES["badInput"]
        monkeypatch.setenv(VARIABLES["adminToken"], catalog.admin_token)
        assert [command(name, "-c", workflow).code for name in ("setup", "doctor")] == [0, 0]

        for key, value in {"url": catalog.url, "token": catalog.bot_token, "service": catalog.service}.items():
            monkeypatch.setenv(VARIABLES[key], value)
        assert command("init").code == 0
        tables = as_json(load_settings("year-profile.yaml"))["tables"]
        assert [entry["yearColumn"] for entry in tables.values()] == ["SOLD_ON"]

        monkeypatch.setenv(VARIABLES["disable"], "true")
        assert (site.run().exit_code, catalog.snapshot("SALES")) == (0, None)
        monkeypatch.delenv(VARIABLES["disable"])
        site.run()
        assert catalog.snapshot("SALES")
