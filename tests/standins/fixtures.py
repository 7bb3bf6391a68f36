"""Fixtures for the stand-ins. Nothing here imports `metadata` until a test asks for the catalog."""

import pytest

from .snowflake import Snowflake, fakesnow_python


@pytest.fixture(scope="session")
def snowflake():
    """One server for the session. Each test starts with empty logs and nothing scripted; tables stay."""
    if not fakesnow_python().exists():
        pytest.fail(f"No fakesnow at {fakesnow_python()}. Run `make test`, or set FAKESNOW_PYTHON.")
    server = Snowflake()
    yield server
    server.close()


@pytest.fixture(autouse=True)
def _reset_snowflake(request):
    if "snowflake" in request.fixturenames:
        request.getfixturevalue("snowflake").reset()


@pytest.fixture
def hook(monkeypatch):
    from tests.standins.receivers import webhook

    monkeypatch.setenv("no_proxy", "127.0.0.1")
    with webhook() as opened:
        yield opened
