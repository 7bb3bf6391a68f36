"""Schema changes, judged against the columns and the lineage that were saved before them."""

from year_profiler.impact.lineage import RunMemory
from year_profiler.impact.metric_log import attach_statements
from year_profiler.impact.review import SchemaReview, review_schema

__all__ = ["RunMemory", "SchemaReview", "attach_statements", "review_schema"]
