"""Opening a warehouse from a URL, or from the SQLAlchemy engine that OpenMetadata holds. Drivers load on demand."""

import os
import re
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any
from urllib.parse import quote, quote_plus

from year_profiler.errors import InputError
from year_profiler.warehouse.base import Warehouse

_SECRET_KEY = re.compile("pass|pwd|token|secret|private_key$|credentials_(info|base64)|odbc_connect", re.IGNORECASE)
_EXTRAS = {"psycopg2": "postgres", "pyspark": "spark", "google": "bigquery"}
_LOGIN_SECONDS = 30
_MESSAGE_LENGTH = 300


def from_engine(engine: Any) -> Warehouse:
    """Takes one connection from the engine; `close` gives it back. Raises InputError."""
    name = engine.dialect.name
    name = name.decode() if isinstance(name, bytes) else name  # Hive's drivers give bytes
    with _explained(engine.url):
        if name == "snowflake":
            from year_profiler.warehouse.snowflake import SnowflakeWarehouse

            return SnowflakeWarehouse(engine.raw_connection(), owned=True)
        if name == "postgresql" and engine.dialect.driver == "psycopg2":
            from year_profiler.warehouse.postgres import OLDEST_SERVER, PostgresWarehouse

            connection = engine.raw_connection()
            if connection.server_version >= OLDEST_SERVER:
                return PostgresWarehouse(connection)
            connection.close()  # Redshift, for one, answers as PostgreSQL 8
        if name == "databricks":
            from year_profiler.warehouse.spark import DatabricksWarehouse

            return DatabricksWarehouse(engine.raw_connection())
        if name == "bigquery":
            return _bigquery_of(engine)
        if name == "sqlite":
            from year_profiler.warehouse.sqlite import SQLiteWarehouse

            return SQLiteWarehouse(engine)
        from year_profiler.warehouse.portable import PortableWarehouse

        return PortableWarehouse(engine, name)


def from_url(url: str) -> Warehouse:
    """Raises InputError, with one line that holds no password or token."""
    parsed = _parse("spark://" if url == "spark" else url)
    with _explained(parsed):
        return _OPENERS.get(parsed.get_backend_name(), _open_any)(parsed)


def _parse(url: str) -> Any:
    from sqlalchemy.engine import make_url
    from sqlalchemy.exc import ArgumentError

    try:
        parsed = make_url(url)
    except (ArgumentError, ValueError):
        raise InputError("The URL can't be read. Write it as scheme://user:password@host:port/database.") from None
    # The rest of such a password would be taken for a host, looked up, and quoted in the error.
    if parsed.password is not None and "@" in f"{parsed.host}{parsed.database}{list(parsed.query)}":
        raise InputError("The URL's password holds an @. Write it as %40.")
    return parsed


def _open_duckdb(url: Any) -> Warehouse:
    from year_profiler.warehouse.duckdb import DuckDBWarehouse, connect

    file = _existing_file(url)
    return DuckDBWarehouse(connect(file), file)


def _open_sqlite(url: Any) -> Warehouse:
    import sqlite3

    from sqlalchemy import NullPool, create_engine

    from year_profiler.warehouse.sqlite import SQLiteWarehouse

    address = f"{_existing_file(url).as_uri()}?mode=ro"
    return SQLiteWarehouse(
        create_engine("sqlite://", creator=lambda: sqlite3.connect(address, uri=True), poolclass=NullPool)
    )


def _open_postgres(url: Any) -> Warehouse:
    query = {"connect_timeout": os.environ.get("PGCONNECT_TIMEOUT", str(_LOGIN_SECONDS)), **url.query}
    return _open_any(url.set(drivername="postgresql+psycopg2", query=query))


def _open_snowflake(url: Any) -> Warehouse:
    """With a user, the host is the account. Without one, it names an entry of Snowflake's connections.toml."""
    # At login the driver otherwise probes cloud metadata addresses, and AWS with any credentials it finds.
    os.environ.setdefault("SNOWFLAKE_DISABLE_PLATFORM_DETECTION", "true")
    from snowflake.connector import connect
    from snowflake.connector.config_manager import CONFIG_MANAGER
    from snowflake.connector.connection import DEFAULT_CONFIGURATION

    from year_profiler.warehouse.snowflake import SnowflakeWarehouse

    arguments: dict[str, Any] = dict(zip(("database", "schema"), (url.database or "").split("/"), strict=False))
    if url.username:
        account = (url.host or "").removesuffix(".snowflakecomputing.com")
        arguments |= {"account": account, "user": url.username, "password": url.password, "port": url.port}
    else:
        arguments["connection_name"] = url.host or CONFIG_MANAGER["default_connection_name"]
    arguments = {key: value for key, value in arguments.items() if value}
    for key, text in url.query.items():
        default, types = DEFAULT_CONFIGURATION.get(key, (None, str))
        arguments[key] = _typed(text, (type(default), *(types if isinstance(types, tuple) else [types])))
    return SnowflakeWarehouse(connect(**arguments), owned=True)


def _open_bigquery(url: Any) -> Warehouse:
    from google.cloud.bigquery import Client

    from year_profiler.warehouse.bigquery import BigQueryWarehouse

    client = Client(project=url.query.get("billing_project") or url.host, location=url.query.get("location"))
    return BigQueryWarehouse(client, url.host or client.project, url.database or None, release=client.close)


def _bigquery_of(engine: Any) -> Warehouse:
    from year_profiler.warehouse.bigquery import BigQueryWarehouse

    connection = engine.raw_connection()
    client = connection.driver_connection._client  # the driver has no public name for it
    return BigQueryWarehouse(client, engine.url.host or client.project, engine.url.database, release=connection.close)


def _open_spark(url: Any) -> Warehouse:
    """With a host, a Spark Connect server. Without one, the session that Spark's own configuration gives."""
    from pyspark.sql import SparkSession

    from year_profiler.warehouse.spark import SparkWarehouse

    builder = SparkSession.builder.appName("year-profiler")
    if url.host:
        builder = builder.remote(f"sc://{url.host}:{url.port or 15002}")
    for key, value in url.query.items():
        builder = builder.config(key, value)
    return SparkWarehouse(builder.getOrCreate(), url.database or None)


def _open_any(url: Any) -> Warehouse:
    from sqlalchemy import NullPool, create_engine
    from sqlalchemy.exc import NoSuchModuleError

    try:
        return from_engine(create_engine(url, poolclass=NullPool))
    except NoSuchModuleError:
        known = ", ".join(sorted(_OPENERS.keys() - {"postgres"}))
        remedy = f"Use one of {known}, or install its SQLAlchemy dialect."
        raise InputError(f"No driver knows {url.drivername}:// URLs. {remedy}") from None


_OPENERS: dict[str, Callable[[Any], Warehouse]] = {
    "duckdb": _open_duckdb,
    "sqlite": _open_sqlite,
    "postgres": _open_postgres,
    "postgresql": _open_postgres,
    "snowflake": _open_snowflake,
    "bigquery": _open_bigquery,
    "spark": _open_spark,
}


def _existing_file(url: Any) -> Path:
    file = Path(url.host or "", url.database or "").expanduser()
    if not file.is_file():
        forms = f"{url.drivername}:///relative/path or {url.drivername}:////absolute/path"
        raise InputError(f"There is no file at {file}. Write {forms}.")
    return file.resolve()


def _typed(text: str, types: tuple[type, ...]) -> Any:
    if bool in types:
        return text.lower() in ("true", "1")
    if int in types and text.isdigit():
        return int(text)
    return float(text) if float in types else text


@contextmanager
def _explained(url: Any) -> Iterator[None]:
    """Turns whatever a driver raises into one line without the URL's secrets."""
    engine = url.get_backend_name()
    try:
        yield
    except InputError:
        raise
    except ImportError as error:
        package = (error.name or "").partition(".")[0]
        wanted = f"'openmetadata-year-profiler[{_EXTRAS[package]}]'" if package in _EXTRAS else package
        raise InputError(f"The driver for {engine} isn't installed. Run: pip install {wanted}") from None
    except Exception as error:
        cause = " ".join(_without_secrets(str(getattr(error, "orig", None) or error), url).split())[:_MESSAGE_LENGTH]
        raise InputError(f"Can't connect to {engine}: {cause.rstrip('.')}. Check the address and the login.") from None


def _without_secrets(text: str, url: Any) -> str:
    secrets = [value for key, values in url.normalized_query.items() if _SECRET_KEY.search(key) for value in values]
    for secret in sorted(filter(None, [*secrets, str(url.password or "")]), key=len, reverse=True):
        for spelling in (secret, quote(secret, safe=""), quote_plus(secret)):
            text = text.replace(spelling, "***")
    return text
