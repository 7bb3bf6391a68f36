"""`python -m year_profiler`."""

from year_profiler.cli import main

main()
