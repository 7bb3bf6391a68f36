"""Schema changes, judged against the columns and the lineage that were saved before them.

Snowflake and the catalog both forget a column's lineage when it is dropped or renamed. So each run saves the
columns and what is downstream of them, and the next run judges against that. Columns are matched by name, so two
that swap names show as changed data.

A rename is certain if Snowflake logged it or only the letter case differs. It is likely if the numbers are the same
in 70% of the unchanged years, and the position or the type is too. Otherwise it is only possible. A renamed column
keeps its history and its accepted findings.

Lineage comes from the catalog, from `GET_LINEAGE` and from the definitions of views. A source that can't be read
leaves what it last said in the baseline. Code sets the risk. A model may word a change from its names and types,
and its answer is refused if it goes beyond the evidence. The finding's own sentence always comes from a template.
"""

from year_profiler.schema_changes.lineage import LineageCache, read_view_lineage, views_around
from year_profiler.schema_changes.review import SchemaHistory, SchemaReview, in_a_models_words, review_schema

__all__ = [
    "LineageCache",
    "SchemaHistory",
    "SchemaReview",
    "in_a_models_words",
    "read_view_lineage",
    "review_schema",
    "views_around",
]
