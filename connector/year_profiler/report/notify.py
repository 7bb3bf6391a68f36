"""Sending a run's digest through Apprise. A URL is a secret, so messages name it only by its place in the list."""

import logging
import os
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING

from year_profiler.errors import SettingsError, YearProfilerError
from year_profiler.explain.causes import Links
from year_profiler.records.notices import Notice
from year_profiler.report.digest import Digest, TableNews, digest_for
from year_profiler.settings import Settings

if TYPE_CHECKING:
    from apprise import Apprise

Store = Callable[[dict[str, Notice]], None]
"""Puts a table's notices into its stored snapshot."""
_TITLE_ROOM = 100


class Notifier:
    def __init__(self, settings: Settings) -> None:
        """Raises SettingsError if Apprise is missing, or doesn't take a URL."""
        urls = () if settings.dry_run else settings.notify
        self._receivers = [_receiver(place, url.get_secret_value()) for place, url in enumerate(urls)]
        self._tables: list[tuple[TableNews, Store]] = []

    @property
    def has_news(self) -> bool:
        return bool(self._tables)

    def add(self, table: TableNews, store: Store) -> None:
        if self._receivers and any(notice.owed for notice in table.notices.values()):
            self._tables.append((table, store))

    def send(self, links: Links) -> list[str]:
        """Give a warning for each thing that failed. What wasn't delivered stays owed."""
        tables, warnings, failed = [_with_causes(table, links) for table, _ in self._tables], [], set()
        for place, receiver in enumerate(self._receivers):
            room = min(service.body_maxlen or 10**9 for service in receiver) - _TITLE_ROOM
            if (digest := digest_for(place, tables, links.causes, room)) and not _deliver(digest, receiver):
                failed.add(place)
                warnings.append(
                    f"The digest didn't reach entry {place + 1} of notify ({receiver[0].service_name})."
                    " The next run tries again. Test the URL with: apprise -vv -b test URL"
                )
        for table, (_, store) in zip(tables, self._tables, strict=True):
            try:
                store(_still_owed(table.notices, failed))
            except YearProfilerError as error:
                warnings.append(f"The next run may repeat the news of {table.name}: {error}")
        return warnings


def _with_causes(table: TableNews, links: Links) -> TableNews:
    """A notice keeps its cause, so that what broke together is told together when it is mended."""
    causes = {key: links.cause_ids.get((table.name, key), notice.cause) for key, notice in table.notices.items()}
    findings = tuple(each.replace(cause=links.cause_ids.get((table.name, each.id))) for each in table.findings)
    notices = {key: notice.replace(cause=causes[key]) for key, notice in table.notices.items()}
    return TableNews(table.name, findings, notices, table.owners, table.link)


def _still_owed(notices: dict[str, Notice], failed: set[int]) -> dict[str, Notice]:
    owed = {
        key: {place: each.owed[place] for place in sorted(failed & each.owed.keys())} for key, each in notices.items()
    }
    return {key: each.replace(owed=owed[key]) for key, each in notices.items() if owed[key] or not each.is_over}


def _receiver(place: int, url: str) -> "Apprise":
    try:
        from apprise import Apprise
    except ImportError:
        raise SettingsError("notify needs Apprise. Run: pip install 'openmetadata-year-profiler[notify]'") from None
    receiver = Apprise()
    with _unlogged():
        is_taken = receiver.add([os.path.expandvars(url)])
    if not is_taken:
        raise SettingsError(
            f"Entry {place + 1} of notify is no URL that Apprise knows. Check its form, and that its variables are set."
        )
    return receiver


def _deliver(digest: Digest, receiver: "Apprise") -> bool:
    kind = "warning" if digest.has_alarms else "success"
    with _unlogged():
        return bool(receiver.notify(title=digest.title, body=digest.body, notify_type=kind, body_format="text"))


@contextmanager
def _unlogged() -> Iterator[None]:
    """Apprise and the HTTP libraries beneath it log addresses, whose paths hold the tokens."""
    before = logging.root.manager.disable
    logging.disable()
    try:
        yield
    finally:
        logging.disable(before)
