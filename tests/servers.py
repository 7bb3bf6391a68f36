"""Fixtures for the real servers that `make test-all` starts."""
