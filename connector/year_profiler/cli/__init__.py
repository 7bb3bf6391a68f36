"""The `year-profiler` command."""

from year_profiler.cli.app import main

__all__ = ["main"]
