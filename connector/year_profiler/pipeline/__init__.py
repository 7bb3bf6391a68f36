"""One table in, one result out: plan, measure, judge, describe.

The newest months are checksummed in every run, and the older ones in turn. When one of those differs, one more scan
checks all. A changed table is read in full if it is sampled, has under 100,000 rows, or is on an engine with no hash
of rows. BigQuery bills bytes, so there only a table that its year column partitions is read in part.
"""

from year_profiler.pipeline.judging import judge_again
from year_profiler.pipeline.run import Outcome, Run, result_of

__all__ = ["Outcome", "Run", "judge_again", "result_of"]
