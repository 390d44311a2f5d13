"""The driver's Xid lines, as each release words them."""

from random import Random

from ..job import Gpu

_TEXTS = {
    13: "Graphics SM Warp Exception on (GPC {n}, TPC 2, SM 1): Out Of Range Address",
    31: "Ch 0000000{n}, intr 00000000. MMU Fault: ENGINE GRAPHICS GPCCLIENT_T1_{n} faulted @ "
    "0x7f{word:02x}_4a000000. Fault is of type FAULT_PDE ACCESS_TYPE_VIRT_READ",
    32: "Channel ID 0000001{n} intr 00008000",
    43: "Ch 0000000{n}",
    45: "Ch 0000001{n}",
    48: "An uncorrectable double bit error (DBE) has been detected on GPU in the framebuffer at "
    "partition {n}, subpartition 1.",
    63: "Row Remapper: New row (0x00000004{word:02x}1c7a80) marked for remapping, reset gpu to "
    "activate.",
    74: "NVLink: fatal error detected on link {n}(0x0, 0x0, 0x{word:x}00, 0x0, 0x0, 0x0, 0x0)",
    79: "GPU has fallen off the bus.",
    94: "Contained: SM (0x{n}). RST: No, D-RST: No",
    95: "Uncontained: FBHUB. RST: Yes, D-RST: No",
    119: "Timeout after 6s of waiting for RPC response from GPU{n} GSP! Expected function 76 "
    "(GSP_RM_CONTROL) (0x2080{word:04x} 0x4).",
    154: "GPU recovery action changed from 0x0 (None) to 0x1 (GPU Reset Required)",
}


def xid_lines(rng: Random, driver: str, gpu: Gpu, codes: tuple[int, ...], pid: int) -> list[str]:
    recent, address = driver >= "570", gpu.bus_id.removesuffix(".0")
    lines = [f"NVRM: GPU at PCI:{address}: {gpu.uuid}"] if rng.random() < 0.6 else []
    for code in codes:
        if code == 154 and not recent:
            continue
        process = f"pid={pid}, name={rng.choice(('python', 'pt_main_thread'))}, "
        if code in (48, 63, 74, 79, 154):
            process = "" if recent else "pid='<unknown>', name=<unknown>, "
        text = _TEXTS[code].format(n=rng.randrange(8), word=rng.randrange(1, 256))
        if code == 45 and recent and codes[0] != 45:
            text += f" caused by previous Xid {codes[0]}"
        lines.append(f"NVRM: Xid (PCI:{address}): {code}, {process}{text}")
        if code == 79:
            lines.append(f"NVRM: GPU {gpu.bus_id}: GPU has fallen off the bus.")
    return lines
