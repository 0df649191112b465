"""Turn a user's file into text."""

import json


def decode(data: bytes) -> tuple[str, str]:
    """Return a file's text and its character set: a Unicode one, "cp1252", or else "latin-1"."""
    from bs4 import UnicodeDammit

    # A fixed order, because statistical detectors misread short tables even in valid UTF-8.
    read = UnicodeDammit(data, user_encodings=[json.detect_encoding(data), "cp1252", "latin-1"])
    return read.unicode_markup or "", read.original_encoding or "utf-8"
