"""Drafting a column's description: facts, prompt, model call, check of the draft."""

from year_profiler.describe.drafter import Drafter, Drafts

__all__ = ["Drafter", "Drafts"]
