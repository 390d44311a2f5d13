import random
import re
import zlib

from gpu_forensics.features.logs.templates import template_name, with_numbers_blurred

PIECES = ("loss", "Saved", "to", "a/b", "507", "0", "x1", "'", '"', " ", " ", "é", "٣", "_", ":")


def stored_name(text):
    """The names as stored models know them, by the plainest means."""
    plain = re.sub(r"\S*[\d/]\S*|'[^']*'|\"[^\"]*\"", " ", text.lower())
    words = re.findall(r"[^\W\d_]{2,}", plain)[:10]
    return f"line.{zlib.crc32(' '.join(words).encode()):08x}" if len(words) >= 2 else None


def test_shortcuts_change_no_name():
    choose = random.Random(0).choices
    texts = ["".join(choose(PIECES, k=16)) for _ in range(3000)]
    assert list(map(template_name, texts)) == list(map(stored_name, texts))


def test_blurred_numbers_keep_their_length_and_leading_zeros():
    assert with_numbers_blurred("rank 507, code 0 at 09:30") == "rank 111, code 0 at 01:11"
