"""Bytes as text, for the formats that do not declare an encoding."""

from museagent.formats.problems import FormatError


def decode(data: bytes) -> str:
    from charset_normalizer import from_bytes

    if (text := from_bytes(data, cp_isolation=["utf_8", "utf_16", "cp1252"], threshold=10).best()) is None:
        raise FormatError("it is not text in UTF-8, UTF-16 or Windows-1252")
    return str(text).removeprefix("\ufeff")
