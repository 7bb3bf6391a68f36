"""Running statements and listing columns. One file per engine holds all that differs."""
