"""What the parts share."""

import time
from contextlib import closing, contextmanager

from year_profiler.pipeline import Run
from year_profiler.records.job import Job, YearHint
from year_profiler.settings import parse_settings


def profile(warehouse, table, year_column, settings=None, *, earlier=None, run=None, today=None):
    job = Job(name=table, path=(table,), year_hints=(YearHint(column=year_column, origin="the benchmark"),))
    outcome = (run or Run(parse_settings(settings), keeps_state=True, today=today)).profile(job, warehouse, earlier)
    failures = [skip for skip in outcome.result.skips if skip.reason in ("query_failed", "internal_error")]
    assert outcome.result.status in ("profiled", "unchanged") and not failures, outcome.result.skips
    return outcome


def timed(work, rounds=1):
    """The least seconds over the rounds, and what `work` returned."""
    seconds = []
    for _ in range(rounds):
        started = time.perf_counter()
        result = work()
        seconds.append(time.perf_counter() - started)
    return min(seconds), result


@contextmanager
def catalog_site(open_site):
    """A service in the catalog stand-in. `open_site` makes the Site from a client. Also gives the log of requests."""
    import metadata.workflow.profiler  # noqa: F401 (its models, before the server's threads race to import them)

    from tests.standins.catalog_client import CatalogClient
    from tests.standins.openmetadata.server import OpenMetadataStandIn
    from year_profiler.openmetadata.admin.setup import grant_permissions

    with closing(OpenMetadataStandIn()) as server:
        catalog = CatalogClient(server.url, server.token("admin"), server.token("profiler-bot"))
        site = open_site(catalog)
        grant_permissions(site.file(), token=catalog.admin_token)
        yield site, server.requests
