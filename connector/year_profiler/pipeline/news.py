"""What a run has to tell of a table. It stays in the snapshot until it has been delivered."""

from collections.abc import Mapping

from year_profiler.judge import wording
from year_profiler.judge.harm import followed, harm_of, is_worse
from year_profiler.periods import Period
from year_profiler.records.findings import Finding
from year_profiler.records.notices import News, Notice
from year_profiler.records.results import TableResult


def noted(earlier: Mapping[str, Notice], result: TableResult, receivers: int) -> dict[str, Notice]:
    """Give the notices by finding id, after a run that judged the table. Only alarms are news."""
    notices, places = {}, range(receivers)
    for finding in result.findings if receivers else ():
        notice, subject = earlier.get(finding.id), _subject(finding, Period.of(result))
        fresh = Notice(harm=harm_of(finding, result.last_day), subject=subject)
        if notice and not notice.is_over:
            if finding.severity != "info" and is_worse(finding, notice.harm):
                notice = fresh.replace(owed={place: notice.owed.get(place, "worse") for place in places})
            notices[finding.id] = notice.replace(harm=followed(notice.harm, finding, result.last_day))
        elif finding.severity != "info":
            notices[finding.id] = fresh.replace(owed=dict.fromkeys(places, "new"))
    # A change of schema also ends when its users move on. A finding that was accepted or switched off isn't mended.
    mended = {finding.id for finding in result.gone_findings if finding.kind != "schema_change" and not finding.lapses}
    lapsed = {finding.id for finding in result.gone_findings} - mended
    for key, notice in earlier.items():
        owed: dict[int, News] = {place: news for place, news in notice.owed.items() if place in places}
        if key in mended and not notice.is_over:
            owed = {place: "passed" if owed.get(place) == "new" else "mended" for place in places}
        if key not in notices and owed and (key in mended or key in lapsed or notice.is_over):
            notices[key] = notice.replace(owed=owed, is_over=True)
    return notices


def _subject(finding: Finding, period: Period) -> str:
    when = f" of {wording.years(finding.years, period)}" if finding.years else ""
    when = f" that began on {wording.day(finding.first_day)}" if finding.first_day else when
    where = f" on {wording.listed(finding.columns)}" if finding.columns else ""
    return f"The {finding.kind} finding{where}{when}"
