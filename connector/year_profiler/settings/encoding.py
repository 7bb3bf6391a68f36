"""Which encoding a file is taken to have when no setting names one."""

import codecs
import json
import re

from chardetng_py import detect

# The library gives the names of the web, where each of these stands for a larger set than it does in Python.
_CODECS = {"Shift_JIS": "cp932", "EUC-KR": "cp949", "GBK": "gb18030", "Big5": "cp950"}
_LETTER = rb"[A-Za-z\x80-\xff]"
_SIGN = re.compile(rb"(?<!%b)(?:[A-Za-z]{0,2}[\x80-\xff]|[\x80-\xff][A-Za-z])(?!%b)" % (_LETTER, _LETTER))
"""As in £5, m³ and °C. The library knows languages, and would take these for Polish letters."""


def encoding_of(sample: bytes) -> str:
    """The codec that a byte-order mark names, or else the one in which chardetng finds the words likeliest.

    >>> encoding_of("Нижний Новгород".encode("cp1251")), encoding_of("£5".encode("cp1252"))
    ('cp1251', 'cp1252')
    """
    if (marked := json.detect_encoding(sample)) != "utf-8":
        return marked
    if wide := re.search(rb"\w\0\w\0\w", sample):  # UTF-16 with no mark, which the web doesn't have
        return "utf-16-be" if wide.start() % 2 else "utf-16-le"
    words, signs = _SIGN.subn(b" ", sample)
    name = detect(words, allow_utf8=not signs)
    return codecs.lookup(_CODECS.get(name, name)).name
