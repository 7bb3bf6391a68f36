"""Bringing the catalog in line with a table's result. Start at `publisher`.

OpenMetadata 2.x takes suggestions as tasks, and 1.13 through `/suggestions`. A column whose name has a dot can get
a draft only on 1.13. One whose name has `|` or `<` can get a draft only on 2.x, and its findings go on the table's
test case.

A GET or a PUT is tried three times, and a POST or a PATCH is repeated only after a 429. If a listing fails, nothing
of its kind is written for that table. A snapshot that can't be read fails its table, and is never taken for a first
run. Table policies don't cover the document store, which is why the snapshot holds no values but those of findings.

A test result is sent when it differs from the last, or when that is six days old, since the UI shows the last
seven. A failed one is never repeated: see `alerts`.
"""
