import pytest

from tests.schema_changes.support import RENAME
from tests.standins.openai import OpenAI
from year_profiler.records.profile import TableProfile
from year_profiler.records.schema import Dependent, Lineage
from year_profiler.records.source import Column
from year_profiler.schema_changes.assess import assess
from year_profiler.schema_changes.detect import Difference, Side, detect
from year_profiler.schema_changes.types import compare_types
from year_profiler.schema_changes.wording import FIELDS, objection

OLD, NEW = (Column(name=name, data_type="INT", kind="integer") for name in ("SALES_AMOUNT", "NET_SALES_AMOUNT"))
RENAMED = Difference("renamed", OLD, NEW, "likely", "same position and type")
VIEWS = [Dependent(name=f"DB.S.V_{name}_REPORT", kind="view", columns=[OLD.name]) for name in ("SALES", "REGION")]
CHANGE = assess(RENAMED, [Lineage(source="snowflake", dependents=VIEWS)])
GOOD = {
    "summary": "SALES_AMOUNT appears to have been renamed to NET_SALES_AMOUNT.",
    "risk_reason": "The risk is high because two views use the old name.",
    "possible_impact": "V_SALES_REPORT and V_REGION_REPORT may fail until they are updated.",
    "next_action": "Update the downstream views to use the new column name.",
}


def test_words_that_keep_to_the_evidence_pass():
    assert objection(GOOD, "DB.S.SALES_DATA", CHANGE) is None


@pytest.mark.parametrize(
    ("field", "text", "why"),
    [
        ("next_action", "Update V_FINANCE_REPORT.", "names V_FINANCE_REPORT"),
        ("next_action", "Update V_SALES.", "names V_SALES"),
        ("next_action", "Update PROD.S.V_SALES_REPORT.", "names PROD"),
        ("next_action", "Refresh it in Tableau.", "names Tableau"),
        ("next_action", "Check the quarterly revenue dashboard.", "names quarterly revenue"),
        ("next_action", "Check `revenue`.", "names revenue"),
        ("risk_reason", "Finance dashboards use it.", "names finance"),
        ("risk_reason", "It is read by 14 queries.", "names 14"),
        ("risk_reason", "V_SALES_REPORT is broken.", "broken"),
        ("risk_reason", "Both views will fail.", "broken"),
        ("risk_reason", "It may be an accident, and the views are now broken.", "broken"),
        ("risk_reason", "The views no longer work.", "broken"),
        ("next_action", "Fix the broken views.", "broken"),
        ("risk_reason", "The column is unused.", "unused"),
        ("risk_reason", "This is a low-risk change.", "another risk"),
        ("summary", "SALES_AMOUNT was renamed to NET_SALES_AMOUNT.", "surer"),
        ("summary", "A column was probably renamed.", "leaves out the column"),
        ("possible_impact", "V_SALES_REPORT may fail.", "leaves out an object"),
    ],
)
def test_words_that_go_beyond_the_evidence_are_refused(field, text, why):
    assert why in objection(GOOD | {field: text}, "DB.S.SALES_DATA", CHANGE)


@pytest.mark.matrix
@pytest.mark.parametrize(
    ("answer", "worded_by"),
    [
        (GOOD, "m"),
        (GOOD | {"risk_reason": "Both are broken."}, "template"),
        ({"summary": 1}, "template"),
        ("", "template"),
    ],
)
def test_the_five_fields_are_there_whatever_the_model_says(sales, answer, worded_by):
    with OpenAI() as openai:
        openai.answer(answer)
        settings = {"drafts": {"endpoint": openai.url, "model": "m"}}
        (change,) = sales.changes(RENAME, settings=settings, draft_columns=())
        assert (sales.changes(settings=settings, draft_columns=()), len(openai.requests)) == ([change], 1)
    assert (change.worded_by, change.risk) == (worded_by, "high")
    assert all(getattr(change, field) for field in FIELDS)


def test_a_wide_table_with_every_column_renamed_is_paired_by_position():
    before, after = (
        Side([OLD.replace(name=f"{prefix}{n}") for n in range(500)], TableProfile(name="t")) for prefix in "AB"
    )
    assert [(d.old.name, d.new.name) for d in detect(before, after, {})] == [(f"A{n}", f"B{n}") for n in range(500)]


def test_one_view_known_to_two_sources_is_named_once_with_its_owner():
    listed = Dependent(name="service.DB.S.V_SALES_REPORT", kind="view", owners=["finance"])
    lineage = [Lineage(source="catalog", dependents=[listed]), Lineage(source="snowflake", dependents=VIEWS[:1])]
    (dependent,) = assess(RENAMED, lineage).dependents
    assert (dependent.owners, dependent.sources) == (("finance",), ("catalog", "snowflake"))


@pytest.mark.parametrize(
    ("old", "new", "how"),
    [
        ("integer INTEGER", "integer BIGINT", "widened"),
        ("integer BIGINT", "integer INTEGER", "narrowed"),
        ("integer INTEGER", "integer UBIGINT", "narrowed"),
        ("integer NUMBER(10,0)", "decimal NUMBER(12,2)", "widened"),
        ("decimal NUMBER(10,2)", "decimal NUMBER(10,4)", "narrowed"),
        ("integer INTEGER", "float DOUBLE", "widened"),
        ("integer BIGINT", "float DOUBLE", "converted"),
        ("float DOUBLE", "float FLOAT", "narrowed"),
        ("float DOUBLE", "decimal DECIMAL(38,9)", "narrowed"),
        ("text VARCHAR(10)", "text VARCHAR", "widened"),
        ("text VARCHAR(100)", "text VARCHAR(10)", "narrowed"),
        ("text VARCHAR", "text UUID", "converted"),
        ("date DATE", "timestamp TIMESTAMP_NTZ", "widened"),
        ("timestamp TIMESTAMP", "date DATE", "narrowed"),
        ("timestamp TIMESTAMP_NTZ", "zoned TIMESTAMP_TZ", "converted"),
        ("other OBJECT", "other ARRAY", "converted"),
    ],
)
def test_types_are_compared_by_what_they_hold(old, new, how):
    before, after = (Column(name="X", kind=text.split()[0], data_type=text.split()[1]) for text in (old, new))
    assert compare_types(before, after) == how
