import gc
import os

import pytest
from hypothesis import settings

# Before any driver is imported: at login, Snowflake's would otherwise probe cloud metadata addresses.
os.environ["SNOWFLAKE_DISABLE_PLATFORM_DETECTION"] = "true"
os.environ.pop("YEAR_PROFILER_CONFIG", None)
# OpenMetadata's models are millions of objects, which the collector would otherwise walk again and again.
gc.set_threshold(200_000, 20, 100)

settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=40, database=None)
settings.load_profile("seeded")

pytest_plugins = ["tests.standins.fixtures", "tests.servers"]


@pytest.fixture(autouse=True, scope="session")
def _own_cache_folder(tmp_path_factory):
    """Not the developer's own."""
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("XDG_CACHE_HOME", str(tmp_path_factory.mktemp("cache")))
        yield


@pytest.hookimpl(tryfirst=True)
def pytest_collection_modifyitems(items):
    """Keep each file's tests in one worker, and likewise all that need Spark or ZetaSQL, which are slow to start.

    A matrix leaves all its cases but the first to `make test-more`.
    """
    started = set()
    for item in items:
        function = (item.path, item.originalname)
        if item.get_closest_marker("matrix") and function in started:
            item.add_marker(pytest.mark.sweep)
        started.add(function)
        slow_starter = next((name for name in ("spark", "zetasql") if item.get_closest_marker(name)), None)
        item.add_marker(pytest.mark.xdist_group(slow_starter or f"{item.path.parent.name}.{item.path.stem}"))
