"""Learning what holds in a table. A sample proposes, and all rows decide.

Before the scans, `fields` finds what nested values hold, and `summary` takes sums of a sample, from which `formulas`,
`orders` and `presence` propose checks in a row. After them, `keys`, `groups` and `totals` propose checks across rows
from the profile. Each proposal is then counted in all rows, and `proposal` keeps those that have held.

Only aggregates leave the warehouse, and every search has a cap, so the work grows in step with tables and columns.
"""
