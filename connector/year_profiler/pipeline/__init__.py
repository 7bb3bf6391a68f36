"""One table in, one result out: plan, measure, judge, describe."""

from year_profiler.pipeline.judging import judge_again
from year_profiler.pipeline.run import Outcome, Run, result_of

__all__ = ["Outcome", "Run", "judge_again", "result_of"]
