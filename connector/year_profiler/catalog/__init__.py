"""The workflow's front door, and the only package that imports `metadata`.

`hook` adds `step` to OpenMetadata's profiler workflow. For each table, `step` builds a `job`,
runs the pipeline, and hands the result to `publisher`.
"""
