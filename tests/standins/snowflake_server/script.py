"""What the test has asked for, and what the server has seen."""

from snowflake.connector.errors import ProgrammingError

script = {name: [] for name in ("statements", "logins", "aborted", "prompts", "failures", "answers", "edges", "sizes")}


def refuse(errno, message, sqlstate="22000"):
    error = ProgrammingError(errno=errno, sqlstate=sqlstate)
    error.msg = message  # The constructor would put the code in front, and the driver does so again.
    raise error
