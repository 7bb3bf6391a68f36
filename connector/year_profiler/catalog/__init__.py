"""The workflow's front door, and the only package that imports `metadata`.

`hook` adds `step` to OpenMetadata's profiler workflow. For each table, `step` builds a `job`,
runs the pipeline, and hands the result to `publisher`.
"""

import warnings

# OpenMetadata warns of one of its own models when it is imported, which would end the output of our commands.
warnings.filterwarnings("ignore", 'Field name "schema" in "PostgresStoredProcedure"')
