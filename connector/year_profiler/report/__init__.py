"""A run's result for people and for other tools. Each format is imported only when it is asked for."""
