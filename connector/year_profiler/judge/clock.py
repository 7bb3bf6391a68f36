"""The time of a run, and a table's timestamps as moments that compare with it."""

from dataclasses import dataclass
from datetime import date, datetime, time, timedelta, timezone, tzinfo
from zoneinfo import ZoneInfo

from year_profiler.records.source import Column

HOUR, DAY, WEEK = timedelta(hours=1), timedelta(1), timedelta(7)


@dataclass(frozen=True)
class Clock:
    now: datetime
    zone: tzinfo = timezone.utc
    """That of the table's days and hours."""
    plain_zone: tzinfo = timezone.utc
    """That which a timestamp with no zone is taken to be in."""

    @classmethod
    def at_the_start_of(cls, day: date) -> "Clock":
        return cls(datetime.combine(day, time(), timezone.utc))

    @classmethod
    def of(cls, now: datetime, zone: str, engine_zone: str) -> "Clock":
        """Unless a zone is set, the one that lies furthest west is taken, so that fresh rows never look old."""
        own = ZoneInfo(zone)
        likely = [own, ZoneInfo(engine_zone), machine_zone(now)] if zone == "UTC" else [own]
        return cls(now, own, min(likely, key=lambda each: now.astimezone(each).utcoffset() or timedelta()))

    def zone_of(self, column: Column) -> tzinfo:
        """That of the wall clock by which its hours were counted."""
        return self.zone if column.kind == "zoned" else self.plain_zone

    def moment(self, text: object, column: Column) -> datetime | None:
        """Give the end of the minute of a timestamp as the first scan gave it, on its wall clock."""
        try:
            start = datetime.fromisoformat(str(text)[:16])
            given = start.replace(tzinfo=timezone.utc if column.kind == "zoned" else self.plain_zone)
            return (given + timedelta(minutes=1)).astimezone(self.zone_of(column))
        except (ValueError, OverflowError):
            return None


def machine_zone(now: datetime) -> tzinfo:
    return now.astimezone().tzinfo or timezone.utc
