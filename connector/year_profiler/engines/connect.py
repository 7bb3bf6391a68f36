"""Opening a warehouse from a URL, or from the SQLAlchemy engine that OpenMetadata holds. Drivers load on demand."""

import re
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any
from urllib.parse import quote, quote_plus

from year_profiler.engines.engine import ENGINES, engine_named
from year_profiler.engines.portable import Portable, PortableWarehouse
from year_profiler.engines.warehouse import Warehouse
from year_profiler.errors import InputError

_SECRET_KEY = re.compile("pass|pwd|token|secret|private_key$|credentials_(info|base64)|odbc_connect", re.IGNORECASE)
_MESSAGE_LENGTH = 300
_BUILT_IN = "bigquery, duckdb, mysql, postgresql, snowflake, spark, sqlite"


def from_engine(pool: Any) -> Warehouse:
    """Take one connection from a SQLAlchemy engine; `close` gives it back. Raises InputError."""
    name = _name_of(pool.dialect)
    with _explained(pool.url):
        return engine_named(name).borrow(pool) or PortableWarehouse(pool, Portable(name))


def _name_of(dialect: Any) -> str:
    """A dialect that neither we nor sqlglot know goes by the one that it extends, as SingleStore's does MySQL's."""
    names = (getattr(each, "name", "") for each in (dialect, *type(dialect).__mro__))
    texts = (name.decode() if isinstance(name, bytes) else name for name in names)  # Hive's drivers give bytes
    return next((name for name in texts if name in ENGINES or Portable(name).dialect.name), "")


def from_url(url: str) -> Warehouse:
    """Connect to a database's URL. Raises InputError, with one line that holds no password or token."""
    parsed = _parse(f"{url}://" if url in ENGINES else url)
    with _explained(parsed):
        return engine_named(parsed.get_backend_name()).open_url(parsed) or open_with_sqlalchemy(parsed)


def address_of(url: str) -> str:
    """What tells a URL's database from others. It has no login and no options, so it may be stored and shown."""
    parsed = _parse(url)
    place = {"host": parsed.host, "port": parsed.port} | {key.lower(): value for key, value in parsed.query.items()}
    server = ":".join(str(place[key]).lower() for key in ("account", "host", "port", "unix_socket") if place.get(key))
    inner = (place.get(key) for key in ("service_name", "catalog", "database", "dbname", "schema"))
    return "/".join([f"{parsed.get_backend_name()}://{server}", *map(str, filter(None, (parsed.database, *inner)))])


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


def open_with_sqlalchemy(url: Any) -> Warehouse:
    from sqlalchemy import NullPool, create_engine
    from sqlalchemy.exc import NoSuchModuleError

    try:
        return from_engine(create_engine(url, poolclass=NullPool))
    except NoSuchModuleError:
        remedy = f"Use one of {_BUILT_IN}, or install its SQLAlchemy dialect."
        raise InputError(f"No driver knows {url.drivername}:// URLs. {remedy}") from None


def existing_file(url: Any) -> Path:
    file = Path(url.host or "", url.database or "").expanduser()
    if not file.is_file():
        forms = f"{url.drivername}:///relative/path or {url.drivername}:////absolute/path"
        raise InputError(f"There is no file at {file}. Write {forms}.")
    return file.resolve()


@contextmanager
def _explained(url: Any) -> Iterator[None]:
    """Turns whatever a driver raises into one line without the URL's secrets."""
    engine = url.get_backend_name()
    try:
        yield
    except InputError:
        raise
    except ImportError as error:
        extra = engine_named(engine).extra
        wanted = f"'openmetadata-year-profiler[{extra}]'" if extra else (error.name or "").partition(".")[0]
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
