"""The agent's digest: whose each table is, and where people open it."""

from collections.abc import Callable
from functools import partial

from year_profiler.errors import SettingsError
from year_profiler.explain.causes import Links
from year_profiler.openmetadata.api import Catalog, encode
from year_profiler.openmetadata.publish.documents import Documents
from year_profiler.openmetadata.publish.snapshots import Snapshots
from year_profiler.openmetadata.status import YearStatus
from year_profiler.openmetadata.table import CatalogTable
from year_profiler.records.results import TableResult
from year_profiler.records.snapshot import Snapshot
from year_profiler.report.digest import TableNews
from year_profiler.report.notify import Notifier
from year_profiler.settings import Settings


class CatalogNews:
    def __init__(self, catalog: Catalog, settings: Settings, status: YearStatus) -> None:
        """A wrong URL costs only the digest, which stays owed."""
        self._settings, self._status, self._snapshots = settings, status, Snapshots(Documents(catalog))
        self._home = (settings.notify_link or catalog.address).rstrip("/").removesuffix("/api")
        try:
            self._notifier = Notifier(settings)
        except SettingsError as error:
            self._notifier = Notifier(Settings())
            status.fail("notify", str(error), misconfigured=True)

    def add(self, table: CatalogTable, result: TableResult, latest: Snapshot) -> None:
        owners = table.owners or list(filter(None, [self._settings.for_table(result.name).owner]))
        link = f"{self._home}/table/{encode(table.name)}/profiler/data-quality"
        news = TableNews(result.name, result.findings, latest.notices, owners, link)
        self._notifier.add(news, partial(self._snapshots.amend_notices, table.id))

    def send(self, links: Callable[[], Links]) -> None:
        for warning in self._notifier.send(links()) if self._notifier.has_news else ():
            self._status.say_once(warning, "notify")
