"""The catalog is the stand-in, or with OPENMETADATA_TEST_URL a real server. Tests that need the stand-in then skip."""

import os
from contextlib import contextmanager
from functools import partial

import pytest

from tests.catalog.desk import Desk
from tests.catalog.site import Site
from tests.standins.catalog_client import CatalogClient

REAL_URL = os.environ.get("OPENMETADATA_TEST_URL")


@pytest.fixture(scope="session")
def catalog_server():
    if REAL_URL:
        yield None
        return
    import metadata.workflow.profiler  # noqa: F401 (its models, before the server's threads race to import them)

    from tests.standins.openmetadata.server import OpenMetadataStandIn

    server = OpenMetadataStandIn()
    yield server
    server.close()


@contextmanager
def opened_service(server, make_site, version=None, *, granted=True):
    """A throw-away service, for a test or for a module of tests."""
    if server:
        server.reset(version)
        tokens = map(server.token, ("admin", "profiler-bot"))
    elif version:
        pytest.skip("A real server has one version.")
    else:
        admin = os.environ["OPENMETADATA_TEST_ADMIN_TOKEN"]
        tokens = (admin, os.environ.get("OPENMETADATA_TEST_BOT_TOKEN", admin))
    catalog = CatalogClient(REAL_URL or server.url, *tokens)
    try:
        site = make_site(catalog)
        if server and granted:
            from year_profiler.openmetadata.admin.setup import grant_permissions

            grant_permissions(site.file(), token=catalog.admin_token)
        yield site
    finally:
        if server:
            server.faults.clear()
        catalog.remove_all()
    assert not (server and server.crashes), server.crashes[0]


@pytest.fixture(scope="session")
def open_site(catalog_server, snowflake, tmp_path_factory):
    def opened(version=None, *, granted=True, **other_warehouse):
        def make_site(catalog):
            folder = tmp_path_factory.mktemp("site")
            snowflake.reset()
            if other_warehouse:
                return Site(catalog, folder, **other_warehouse)
            return Site.on_snowflake(catalog, folder, snowflake)

        return opened_service(catalog_server, make_site, version, granted=granted)

    return opened


@pytest.fixture
def site(open_site):
    """For whole workflows."""
    with open_site() as opened:
        yield opened


@pytest.fixture
def open_desk(catalog_server, tmp_path):
    return partial(opened_service, catalog_server, partial(Desk, folder=tmp_path))


@pytest.fixture
def desk(open_desk):
    """For what is published."""
    with open_desk() as opened:
        yield opened


@pytest.fixture(params=[None, "1.13.6"], ids=["own version", "1.13 server"])
def each_desk(request, open_desk):
    """Suggestions and incidents work differently before 2.0."""
    with open_desk(request.param) as opened:
        yield opened


@pytest.fixture
def standin(catalog_server):
    return catalog_server or pytest.skip("It needs the stand-in's faults, log or policies.")


@pytest.fixture(autouse=True)
def _plain_environment(monkeypatch):
    monkeypatch.delenv("YEAR_PROFILER_CONFIG", raising=False)
    monkeypatch.delenv("YEAR_PROFILER_DISABLE", raising=False)
    monkeypatch.setattr("year_profiler.openmetadata.api.RETRY_SECONDS", 0)
    if not REAL_URL:  # Otherwise each request searches the whole environment for a proxy.
        monkeypatch.setenv("no_proxy", "127.0.0.1")
