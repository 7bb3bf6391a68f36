"""The shape of a text, such as A-9-9 for RBP-24-24."""

import re

from year_profiler.records.base import Value

SHAPED_LENGTH = 40
# In this order, so that no step rewrites what an earlier one left. Letters beyond ASCII count as small ones.
SHAPE_STEPS = (("[^ -`{-~]+", "a"), ("[A-Z]+", "A"), ("[0-9]+", "9"))


def shape_of(value: Value) -> Value:
    """What `Dialect.shape` gives in the warehouse."""
    text = str(value)[:SHAPED_LENGTH]
    for pattern, replacement in SHAPE_STEPS:
        text = re.sub(pattern, replacement, text)
    return text
