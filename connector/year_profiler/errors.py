"""Every error that the product raises on purpose. Each message names the cause and the remedy."""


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
