"""Names for one GPU."""

import re
from functools import lru_cache


def bus_id(text: str) -> str | None:
    """`0000:9b:00.0`, from any tool's spelling of a PCI address."""
    found = re.search(r"(?:\b|(?<=GPU))([0-9a-f]{4,8}):([0-9a-f]{2}):([0-9a-f]{2})\b", text, re.I)
    return f"{int(found[1], 16):04x}:{found[2]}:{found[3]}.0".lower() if found else None


@lru_cache(maxsize=256)  # every node has the same few
def bus_id_from_nccl(text: str) -> str:
    number = int(text, 16)
    return f"{number >> 20:04x}:{number >> 12 & 0xFF:02x}:{number >> 4 & 0xFF:02x}.0"


def gpu_uuid(text: str) -> str | None:
    """With NVML's prefix, which PyTorch leaves out."""
    text = text.strip()
    return f"GPU-{text}" if re.fullmatch(r"[0-9a-f]{8}-[0-9a-f-]{27}", text) else text or None
