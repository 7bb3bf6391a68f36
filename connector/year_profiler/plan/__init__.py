"""From settings and a table's listing to a plan: which rows, which columns, and which column gives the year."""
