"""The digest, through Apprise, to a webhook and a mail server of the test's own."""

import json
import logging
import sys
from pathlib import Path

import pytest

import year_profiler
from tests.cli.command import CLEAN, NULL_SPIKE, command, files_here, parquet, saved
from tests.standins.receivers import SECRET, mail_server, webhook
from tests.tables import by_year
from year_profiler.pipeline.news import noted
from year_profiler.report.digest import TableNews, digest_for


def nulls(tenths, year=2017):
    select = f"if(y = {year} AND hash(i, 5) % 10 < {tenths}, NULL, hash(y, i) % 50) AS x"
    return by_year(select, counts=(5000,) * 5)


def run(*urls, flags=("--state", "state"), **settings):
    file = saved("settings.yaml", json.dumps({"notify": urls, **settings}))
    return command("profile", "data", "--config", file, *flags)


def titles(hook):
    return [each["title"].removeprefix("year-profiler: ") for each in hook.received]


def test_a_finding_is_told_when_it_comes_gets_worse_and_goes_and_no_other_run_sends(hook):
    switched = {"rules": [{"disable": "history_changed"}]}
    for query in (nulls(0), nulls(3), nulls(3), nulls(4), nulls(8), nulls(8), nulls(0), nulls(0)):
        parquet("data/orders.parquet", query)
        assert run(hook.url, **switched).code == 0
    assert titles(hook) == ["1 new", "1 worse", "1 mended"]
    assert [each["type"] for each in hook.received] == ["warning", "warning", "success"]
    assert hook.received[2]["message"].endswith("The null_spike finding on x that began on 1 January 2017 is gone.")


def test_one_digest_has_the_worst_first_with_its_owner_and_a_link_into_the_report(hook):
    parquet("data/a_mild.parquet", nulls(3, 2016))
    parquet("data/b grave.parquet", nulls(9))
    run(hook.url, flags=("--html", "report.html"), tables={"b grave": {"owner": "Finance"}})
    (digest,) = hook.received
    grave, mild = (entry.splitlines() for entry in digest["message"].split("\n\n"))
    assert (grave[0], mild[0]) == ("New, critical: b grave (owner: Finance)", "New, warning: a_mild (no owner)")
    assert grave[2] == f"{Path('report.html').absolute().as_uri()}#table/b%20grave"


def test_what_broke_together_is_one_entry_and_is_mended_as_one(hook):
    def save(tenths):
        columns = (
            f"if(y = 2017 AND i % 10 < {tenths}, NULL, hash(y, i) % 50) AS x",
            f"(100 + hash(i, y, 2) % 50) * if(y = 2017 AND {tenths} > 0, 100, 1) AS price",
        )
        parquet("data/orders.parquet", by_year(", ".join(columns), counts=(200,) * 5))
        run(hook.url, rules=[{"disable": "history_changed"}])

    save(8)
    save(0)
    assert titles(hook) == ["2 new", "2 mended"]
    assert all(each["message"].startswith("One cause:") and "\n\n" not in each["message"] for each in hook.received)


def test_only_the_receiver_that_failed_gets_it_again_and_no_url_is_logged_or_stored(hook, caplog):
    caplog.set_level(logging.DEBUG)
    parquet("data/orders.parquet", NULL_SPIKE)
    with webhook() as other:
        other.status = 500
        failed = run(hook.url, other.url)
        other.status = 200
        later = [run(hook.url, other.url) for _ in range(2)]
    assert (failed.code, "didn't reach entry 2 of notify" in failed.err, later[0].err) == (0, True, "")
    assert (titles(hook), other.received) == (["1 new"], hook.received)
    stored = b"".join(content for name, content in files_here().items() if name != "settings.yaml")
    assert SECRET not in caplog.text + failed.out + failed.err + stored.decode(errors="replace")


def test_a_finding_that_was_mended_before_it_could_be_told_is_still_told(hook):
    for query, hook.status in ((nulls(8), 500), (nulls(0), 200)):
        parquet("data/orders.parquet", query)
        run(hook.url, rules=[{"disable": "history_changed"}])
    assert titles(hook) == ["1 came and went"]


def test_neither_an_accepted_finding_nor_a_restated_year_is_called_mended(hook):
    parquet("data/orders.parquet", NULL_SPIKE)
    (finding,) = year_profiler.profile("data", settings={"notify": hook.url}, state="state").tables[0].findings
    parquet("data/orders.parquet", f"SELECT * REPLACE (if(year(d) = 2016, x + 9, x) AS x) FROM ({NULL_SPIKE})")
    for _ in range(2):
        run(hook.url, accepted=[{"id": finding.id, "note": "Known."}], skipUnchanged=False)
    assert titles(hook) == ["1 new", "1 new"]
    assert "changed between two runs" in hook.received[1]["message"]


def test_a_mail_keeps_names_as_text_and_its_password_may_come_from_a_variable(monkeypatch, caplog):
    caplog.set_level(logging.DEBUG, "apprise")
    name = "<b>x <!channel> [a](b)"
    parquet("data/orders.parquet", f'SELECT d, x AS "{name}" FROM ({NULL_SPIKE})')
    monkeypatch.setenv("MAIL_PASSWORD", SECRET)
    with mail_server() as box:
        assert "didn't reach" in run(box.url.replace(SECRET, "wrong")).err
        assert run(box.url.replace(SECRET, "${MAIL_PASSWORD}") + "&format=html").err == ""
    (mail,) = box.received
    text = "".join(part.get_content() for part in mail.walk() if part.get_content_type() == "text/html")
    assert (mail["Subject"], "&lt;b&gt;x" in text, "<b>" in text) == ("year-profiler: 1 new", True, False)
    assert ("&lt;!channel" in text, "](" in text, "127.0.0.1" in caplog.text) == (False, False, False)


def test_a_long_digest_leaves_out_whole_entries_and_counts_them():
    result = year_profiler.profile(parquet("orders.parquet", NULL_SPIKE)).tables[0]
    tables = [TableNews(f"t{n}", result.findings, noted({}, result, 1)) for n in range(30)]
    digest = digest_for(0, tables, (), 900)
    shown = digest.body.count(result.findings[0].message)
    assert (digest.title, 700 < len(digest.body) <= 900) == ("year-profiler: 30 new", True)
    assert digest.body.endswith(f"Not shown: {30 - shown} more findings.")


def test_a_dry_run_and_judging_again_send_nothing(hook):
    parquet("data/orders.parquet", NULL_SPIKE)
    run()
    run(hook.url, flags=("--dry-run",))
    assert (command("judge", "--state", "state", "-c", "settings.yaml").code, hook.received) == (0, [])


@pytest.mark.parametrize(("has_apprise", "words"), [(True, "Entry 1 of notify"), (False, "[notify]")])
def test_a_wrong_url_or_a_missing_extra_is_told_before_any_scan(monkeypatch, has_apprise, words):
    parquet("data/orders.parquet", CLEAN)
    if not has_apprise:
        monkeypatch.setitem(sys.modules, "apprise", None)
    ran = run(f"nowhere://{SECRET}")
    assert (ran.code, words in ran.err, SECRET in ran.err, Path("state").exists()) == (2, True, False, False)
