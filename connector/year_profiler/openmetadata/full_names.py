"""The catalog's dotted names, in which a part that holds a dot is in quotes."""

import re

_PART = re.compile(r'"([^"]*\.[^"]*)"(?=\.|$)|([^.]+)')


def parts_of(name: str) -> tuple[str, ...]:
    return tuple(quoted or bare for quoted, bare in _PART.findall(name))


def full_name(*parts: str) -> str:
    return ".".join(f'"{part}"' if "." in part else part for part in parts)
