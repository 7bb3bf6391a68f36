"""Frozen records: all that passes between the steps, and all that is stored."""
