"""Telling the encoding of a text that isn't UTF-8."""

import codecs
import re

_MARKS = {
    codecs.BOM_UTF32_LE: "utf-32",
    codecs.BOM_UTF32_BE: "utf-32",
    codecs.BOM_UTF16_LE: "utf-16",
    codecs.BOM_UTF16_BE: "utf-16",
}
_LATIN = ("cp1252", "mac_roman", "cp850", "cp1250")
_OTHERS = ["cp1251", "cp1253", "cp1255", "cp1256", "cp874", "koi8_r", "cp932", "euc_jp", "gb18030", "big5", "cp949"]
# What a wrong code page leaves: a sign or a capital in the middle of a word, or a letter that next to nobody writes.
_GARBLED = re.compile(r"(?<=[a-z])[^\w\x00-\x7f’‘´–—·…\xa0\xad](?=[a-z])|(?<=[a-z])[À-ÞŒŠŽŸ¹³]|[ƒˆ˜¤¦¨¯¸\ufffd]")


def wide_encoding(start: bytes) -> str | None:
    """UTF-16 or UTF-32, by its mark or by the zeros between its letters."""
    marked = next((encoding for mark, encoding in _MARKS.items() if start.startswith(mark)), None)
    even, odd = start[0::2].count(0), start[1::2].count(0)
    if marked or abs(even - odd) <= len(start) / 5:
        return marked
    return "utf-16-be" if even > odd else "utf-16-le"


def guess_encoding(text: bytes) -> tuple[str, bool]:
    """The likeliest, and whether it is a guess worth telling. Western Windows, by far the most usual, is not."""
    high = sum(byte > 127 for byte in text)
    in_runs = sum(map(len, re.findall(rb"[\x80-\xff]{3,}|(?:[\x81-\x9f][\x40-\xfc]){2,}", text)))
    if in_runs > high / 2:  # whole words beyond ASCII: another script
        from charset_normalizer import from_bytes

        best = from_bytes(text, cp_isolation=_OTHERS).best()
        return best.encoding if best else _LATIN[0], True
    faults = {name: len(_GARBLED.findall(text.decode(name, errors="replace"))) for name in _LATIN}
    encoding = min(_LATIN, key=faults.__getitem__)
    return encoding, faults[_LATIN[0]] > 0
