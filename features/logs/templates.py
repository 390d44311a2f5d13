"""A name for all the lines that differ only in numbers, paths and quoted names."""

import re
import zlib
from functools import lru_cache

# The look-behind only saves time: without it, a word is tried again from each of its letters.
_VARIABLE = re.compile(r"(?<![^\s'\"])\S*[\d/]\S*|'[^']*'|\"[^\"]*\"")
_ZEROED = bytes.maketrans(b"123456789", b"000000000")
_WORDS = 10
_MIN_WORDS = 2


def template_name(text: str) -> str | None:
    """Stored models know lines by these names, so they must never change."""
    return _name_of(with_digits_zeroed(text))


def with_digits_zeroed(text: str) -> str:
    """Makes the lines of many ranks equal, so that a cache answers for all but the first."""
    return text.encode().translate(_ZEROED).decode() if text.isascii() else text


@lru_cache(maxsize=1 << 16)
def _name_of(text: str) -> str | None:
    words = re.findall(r"[^\W\d_]{2,}", _VARIABLE.sub(" ", text.lower()))[:_WORDS]
    return f"line.{zlib.crc32(' '.join(words).encode()):08x}" if len(words) >= _MIN_WORDS else None
