"""Turn a user's file into text."""


def decode(data: bytes) -> tuple[str, str]:
    """Return a file's text, and the character set that it was read in."""
    from bs4 import UnicodeDammit

    # Left to guess, it misreads short tables even in valid UTF-8.
    read = UnicodeDammit(data, user_encodings=["utf-8", "cp1252"])
    return read.unicode_markup or "", read.original_encoding or "utf-8"
