"""Pure functions from a profile and its days to findings. Nothing here knows of an engine or a catalog.

1. A rule in `rules` reads series from the `timeline`, and names each episode that has its signature as a suspect.
2. `echoes` drops the suspects that only follow from another.
3. The pipeline has the others challenged on the rows, which may give them a segment or explain them away.
4. `telling` makes a signal of each: the sentence, the query and the chart, all from its one episode.
5. `findings` joins the signals of one fault, and `reconcile` sets them against what was known.

A table with days is judged by day, or by month if it is dated so. Any other is judged by year, by the same rules.
"""
