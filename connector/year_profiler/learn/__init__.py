"""Learning what holds in a table. A sample proposes, and all rows decide.

Before the scans, `fields` finds what nested values hold, and `summary` takes sums of a sample, from which `formulas`,
`orders` and `presence` propose checks in a row. After them, `keys`, `groups` and `totals` propose checks across rows
from the profile. Each proposal is then counted in all rows, and `proposal` keeps those that have held.

Only aggregates leave the warehouse, and every search has a cap, so the work grows in step with tables and columns.

At most 40 checks ride on a first scan. A table tries 44 keys, among them ten small tables that no name points to, and
a mart tries three sources. A check is kept if it holds in 99% of the oldest, the newest or all rows. A mart needs 90%,
a key that its name points to 70%, and an order of numbers next to all. No formula or order has a sensitive column.
"""
