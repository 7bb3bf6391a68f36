"""What the test has asked for, and what the server has seen."""

from snowflake.connector.errors import ProgrammingError

SEEN = ("statements", "logins", "aborted", "prompts")
ASKED = ("failures", "answers", "edges", "sizes", "refused_logins", "retired_models", "keys")
script = {name: [] for name in (*SEEN, *ASKED)}


def refuse(errno, message, sqlstate="22000"):
    error = ProgrammingError(errno=errno, sqlstate=sqlstate)
    error.msg = message  # The constructor would put the code in front, and the driver does so again.
    raise error
