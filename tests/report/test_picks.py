"""Picking findings to accept."""

import pytest
import yaml

from tests.report import samples
from tests.report.chromium import PHONE, expect, go
from tests.report.samples import MARKUP, orders, run_of
from year_profiler.settings.load import load_settings

pytestmark = pytest.mark.browser
NOTE = 'Ticket #12: "cents", $5 \\ é'


def box(page, place):
    return page.locator(".finding").nth(place).get_by_role("checkbox", name="Accept")


def snippet(page):
    return page.locator("#picks pre").inner_text()


def accepted(page, tmp_path):
    (file := tmp_path / "settings.yaml").write_text(snippet(page), encoding="utf-8")
    return load_settings(file).accepted


@pytest.mark.parametrize(("place", "words"), [("The command", "--config"), ("A workflow", "workflow's file")])
def test_picks_paste_as_one_block_that_says_where_it_goes_and_a_note_stays_text(show, tmp_path, place, words):
    page = show(run_of(orders()))
    for card in (0, 1):
        box(page, card).check()
    page.get_by_label("Why this is fine").first.fill(NOTE)
    page.locator("#picks").get_by_role("button", name=place).click()
    expect(page.locator("#picks")).to_contain_text(words)
    first, second = orders().findings[:2]
    notes = [(entry.id, entry.note) for entry in accepted(page, tmp_path)]
    assert notes == [(first.id, NOTE), (second.id, "Accepted in the report.")]
    assert "$" not in snippet(page)  # OpenMetadata fills variables in before it parses
    assert ("processor" in yaml.safe_load(snippet(page))) == (place == "A workflow")


def test_only_a_tick_picks_and_a_pick_that_is_hidden_is_still_listed_in_words(show, tmp_path):
    page, finding = show(run_of(orders(), samples.young()), **PHONE), orders().findings[0]
    page.get_by_role("button", name="Query", exact=True).first.click()
    expect(page.locator("#picks")).to_be_hidden()
    box(page, 0).check()
    go(page, "#table/young")
    expect(page.locator("#picks li p")).to_have_text([f"{finding.severity.title()} orders: {finding.message}"])
    expect(page.locator("#picks summary")).to_be_in_viewport()
    assert page.evaluate("document.documentElement.scrollWidth") <= 360
    page.get_by_role("button", name="Remove").click()
    go(page, "#findings")
    expect(box(page, 0)).not_to_be_checked()
    expect(page.locator("#picks")).to_be_hidden()


def test_picks_and_their_notes_outlast_a_reload(show, tmp_path):
    page = show(run_of(orders()))
    box(page, 1).check()
    page.get_by_label("Why this is fine").fill(NOTE)
    page.reload()
    expect(box(page, 1)).to_be_checked()
    expect(box(page, 0)).not_to_be_checked()
    assert [(entry.id, entry.note) for entry in accepted(page, tmp_path)] == [(orders().findings[1].id, NOTE)]


def test_a_cause_is_picked_whole_with_its_folded_findings(show, tmp_path):
    result = samples.with_views()
    page, (cause,) = show(result), result.causes
    page.get_by_role("checkbox", name="Accept all 3").check()
    entries = accepted(page, tmp_path)
    assert ({entry.id for entry in entries}, MARKUP in {entry.table for entry in entries}) == (
        set(cause.finding_ids),
        True,
    )
    page.get_by_role("button", name="The UI's agent").click()
    assert all(f"Dismiss {key}: " in snippet(page) for key in cause.finding_ids)
    page.locator(".cause .finding").get_by_role("checkbox").uncheck()
    assert page.get_by_role("checkbox", name="Accept all 3").evaluate("box => box.indeterminate")
