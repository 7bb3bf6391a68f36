"""Every error that the product raises on purpose. Each message names the cause and the remedy."""

from typing import Literal


class YearProfilerError(Exception):
    """The base of the errors below."""


class InputError(YearProfilerError):
    """The source can't be read as it was given."""


class SettingsError(YearProfilerError):
    """A setting is unknown or ill-typed, or names something that doesn't exist."""


class SkippedError(YearProfilerError):
    """A table is left alone for a reason that is nobody's fault. The pipeline turns it into the table's skip."""

    def __init__(self, reason: str, detail: str) -> None:
        super().__init__(detail)
        self.reason = reason


class QueryError(YearProfilerError):
    """The database refused a statement. Its message may quote a cell, but `code` never does."""

    def __init__(self, message: str, code: str = "") -> None:
        super().__init__(message)
        self.code = code


class QueryAbortedError(QueryError):
    """A timeout, a lost connection or a refusal of the whole table: a smaller statement would fare no better."""


class ConnectionLostError(QueryAbortedError):
    """The server has ended the session, or can't be reached. The message quotes no cell."""


class TableChangedError(SkippedError):
    """Two statements on a table have read different versions of it."""

    def __init__(self, how: Literal["written", "shrunk", "replaced"]) -> None:
        cause = {
            "written": "It was written to while it was read, or its query gives other rows each time.",
            "shrunk": "It lost rows or values while it was read, as a table does that is being loaded anew.",
            "replaced": "It was replaced or truncated while it was read.",
        }[how]
        outcome = "Nothing was judged from the mixed numbers, and its earlier results stay as they were."
        super().__init__("table_changed", f"{cause} {outcome} Run between its loads, or profile a copy.")
        self.how = how


class PartsOutdatedError(Exception):
    """The months that were kept don't fit those that were just read. The pipeline then measures them all again."""


class NoRoomError(QueryAbortedError):
    """An embedded engine couldn't write to the temporary folder. The message is ours, and quotes no cell."""
