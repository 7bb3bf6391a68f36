"""Pure functions from a profile to findings. Nothing here knows of an engine or a catalog."""
