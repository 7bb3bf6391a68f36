"""Looking inside the year: the rules by day, and the days of what the rules by year found.

Every series is a share of rows, a mean over rows, or a count of rows against what its weekday usually has.
`detect.incidents` searches all three, and the thresholds are those of the rules by year. The same search dates what
a rule by year has found, so a fault that both see is one finding.

These are the limits:

- Days after today, and days over 60 years before the newest, are left out. The newest day's row count isn't judged.
- An incident in a table's first four weeks, or a monthly table's first three months, has too little before it.
- Dates that are typically 100 days or more apart are judged by year alone.
- A share that rises by only 4% of all rows counts if its excess follows the daily rows of one code.
- Codes are followed for columns of up to about 150 values a year. A sensitive column gives shapes in their place.
- A date is checked for its order against the year column and the nearest date column before it, and no other.
- No snapshot holds the days, so findings by day stand as they were found until the next scan.
"""
