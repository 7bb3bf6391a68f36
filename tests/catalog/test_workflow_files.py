"""The files in workflows/, as they are shipped."""

from pathlib import Path

from cryptography.hazmat.primitives import serialization
from cryptography.hazmat.primitives.asymmetric import rsa

from tests.catalog.site import SMALL

ROOT = Path(__file__).parents[2]


def run_file(name, site, monkeypatch, adjust=lambda config: None, **variables):
    from metadata.config.common import load_config_file
    from metadata.workflow.profiler import ProfilerWorkflow

    catalog = {"SERVICE": site.catalog.service, "URL": site.catalog.url, "TOKEN": site.catalog.bot_token}
    for key, value in (variables | {f"OPENMETADATA_{key}": value for key, value in catalog.items()}).items():
        monkeypatch.setenv(key, value)
    monkeypatch.setattr("gc.collect", lambda: 0)
    config = load_config_file(ROOT / "workflows" / name)
    adjust(config)
    workflow = ProfilerWorkflow.create(config)
    workflow.execute()
    workflow.raise_from_status()


def test_the_snowflake_workflow_logs_in_with_a_key_pair(site, monkeypatch):
    def point_at_the_stand_in(config):
        config["source"]["serviceConnection"]["config"]["connectionArguments"] = site.snowflake.address

    passphrase = 'pass "phrase" \\ #1'
    encryption = serialization.BestAvailableEncryption(passphrase.encode())
    key = rsa.generate_private_key(65537, 2048)
    pem = key.private_bytes(serialization.Encoding.PEM, serialization.PrivateFormat.PKCS8, encryption).decode()
    login = {"ACCOUNT": "standin", "USER": "tester", "ROLE": "PROFILER", "WAREHOUSE": "WH"}
    login |= {"PRIVATE_KEY": pem.replace("\n", "\\n"), "PRIVATE_KEY_PASSPHRASE": passphrase}
    site.add("SALES", SMALL)
    variables = {f"SNOWFLAKE_{key}": value for key, value in login.items()}
    run_file("snowflake.yaml", site, monkeypatch, point_at_the_stand_in, **variables)
    assert "SOLD_ON" in site.catalog.section("SALES").text


def test_the_tpch_workflow_uses_the_stored_connection(open_site, snowflake, standin, monkeypatch):
    place = {"database": "SNOWFLAKE_SAMPLE_DATA", "schema": "TPCH_SF1"}
    login = {"account": "standin", "username": "tester", "password": "standin-password", "warehouse": "WH"}
    with open_site(
        connection={"type": "Snowflake", **login, "connectionArguments": snowflake.address}, **place
    ) as site:
        for table, column in [("ORDERS", "O_ORDERDATE"), ("LINEITEM", "L_SHIPDATE")]:
            snowflake.load([*place.values(), table], f"SELECT DATE '1995-01-01' AS {column}")
            site.catalog.put_table(table, {column: "DATE"})
        run_file("snowflake-tpch.yaml", site, monkeypatch)
        assert "L_SHIPDATE" in site.catalog.section("LINEITEM").text
