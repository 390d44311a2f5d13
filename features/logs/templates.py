"""A name for all the lines that differ only in numbers, paths and quoted names."""

import re
import zlib

from gpu_forensics.parsers.text.shapes import by_shape

# The look-behind only saves time: without it, a word is tried again from each of its letters.
_VARIABLE = re.compile(r"(?<![^\s'\"])\S*[\d/]\S*|'[^']*'|\"[^\"]*\"")
_WORD = re.compile(r"[^\W\d_]{2,}")
_TO_ONES = bytes.maketrans(b"23456789", b"11111111")
_WORDS = 10
_MIN_WORDS = 2


@by_shape
def template_name(text: str) -> str | None:
    """Stored models know lines by these names, so they must never change."""
    words = _WORD.findall(_VARIABLE.sub(" ", text.lower()))[:_WORDS]
    return f"line.{zlib.crc32(' '.join(words).encode()):08x}" if len(words) >= _MIN_WORDS else None


def with_numbers_blurred(text: str) -> str:
    """The text with most digits turned to 1, so that one cached answer serves many ranks' lines.

    A number keeps its length and its leading zeros: `rank 507, code 0` is `rank 111, code 0`.
    """
    if not text.isascii():
        return text
    blurred = text.encode().translate(_TO_ONES)
    return blurred.replace(b"10", b"11").replace(b"100", b"111").replace(b"10", b"11").decode()
