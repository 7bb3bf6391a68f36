"""Profile every column by year, and flag the years that look wrong."""
