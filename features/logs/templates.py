"""A name for all the lines that differ only in numbers, paths and quoted names."""

import re
import zlib
from functools import lru_cache

_VARIABLE = re.compile(r"[^\s\d/]*+[\d/]\S*|'[^']*'|\"[^\"]*\"")
_WORDS = 10
_MIN_WORDS = 2


@lru_cache(maxsize=1 << 16)
def template_name(text: str) -> str | None:
    """Stored models know lines by these names, so they must never change."""
    words = re.findall(r"[^\W\d_]{2,}", _VARIABLE.sub(" ", text.lower()))[:_WORDS]
    return f"line.{zlib.crc32(' '.join(words).encode()):08x}" if len(words) >= _MIN_WORDS else None
