"""Working a thing out once for all the lines that differ only in their digits.

`step 120, loss 2.31` and `step 121, loss 2.29` share the shape `step 000, loss 0.00`. About
nine in ten of the progress lines that are read have a shape that was seen before.
"""

from collections.abc import Callable
from functools import lru_cache
from typing import TypeVar

Answer = TypeVar("Answer")

TO_SHAPE = bytes.maketrans(b"123456789", b"000000000")
_REMEMBERED = 8192


def by_shape(function: Callable[[str], Answer]) -> Callable[[str], Answer]:
    """Calls `function` on a text's shape, and remembers the answer.

    So it must treat all digits alike, and give positions in the text rather than numbers from it.
    """

    @lru_cache(_REMEMBERED)
    def of_shape(shape: bytes) -> Answer:
        return function(shape.decode("utf-8", "surrogatepass"))

    def of_text(text: str) -> Answer:
        return of_shape(text.encode("utf-8", "surrogatepass").translate(TO_SHAPE))

    return of_text
