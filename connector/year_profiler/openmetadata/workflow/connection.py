"""The service's own connection as a Warehouse: one login for each database, made when it is first needed."""

from copy import deepcopy
from typing import Any

from metadata.utils.ssl_manager import get_ssl_connection
from sqlalchemy.engine import Engine

from year_profiler.engines.connect import from_engine
from year_profiler.engines.logins import Logins
from year_profiler.engines.warehouse import Warehouse
from year_profiler.errors import InputError, QueryAbortedError, SkippedError


class Connection:
    def __init__(self) -> None:
        self._source: Any = None
        self._engine: Any = None
        self._warehouse: Warehouse | None = None
        self._logins = Logins()

    def warehouse(self, profiler_source: Any) -> Warehouse:
        """The stock workflow makes one `profiler_source` for each database."""
        if self._warehouse is None or profiler_source is not self._source:
            self.close()
            if profiler_source is not self._source:
                self._source, self._logins = profiler_source, Logins()
            self._warehouse = self._logins.once(lambda: self._open(profiler_source.service_conn_config))
        return self._warehouse

    def close(self) -> None:
        warehouse, engine = self._warehouse, self._engine
        self._warehouse = self._engine = None
        if warehouse:
            warehouse.close()
        if engine:
            engine.dispose()

    def _open(self, config: Any) -> Warehouse:
        try:
            engine = _client_of(deepcopy(config))
            if isinstance(engine, Engine):
                self._engine = engine
                return from_engine(engine)
        except (InputError, SkippedError):
            raise
        except Exception as error:
            # Before there is an engine, the error is about the connection's settings, and may quote them.
            raise QueryAbortedError(
                f"Can't connect to the service ({type(error).__name__}). Test its connection."
            ) from None
        raise SkippedError("unsupported_source", f"{config.type.value} takes no SQL, so it isn't profiled by year.")


def _client_of(config: Any) -> object:
    if config.type.value != "UnityCatalog":
        return get_ssl_connection(config)
    # Its usual client is that of the REST API.
    if not config.httpPath:
        raise SkippedError("unsupported_source", "The service names no SQL warehouse. Set its HTTP Path.")
    from metadata.ingestion.source.database.unitycatalog.connection import get_sqlalchemy_connection

    return get_sqlalchemy_connection(config)
