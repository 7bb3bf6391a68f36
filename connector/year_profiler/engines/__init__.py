"""Running statements and listing columns. An engine's files hold all that differs, and `engine` lists them.

At `timeoutSeconds` the server ends a statement on Snowflake, BigQuery, PostgreSQL, Redshift and MySQL, which also gets
KILL QUERY. Elsewhere the driver cancels it. If it can't, the skip says so, and the next table gets a new connection.
"""
