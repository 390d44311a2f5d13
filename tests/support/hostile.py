"""Small files that are made to cost much time or memory."""

import gzip
import io
import lzma
import struct
import tarfile
import zipfile
import zlib

import pyarrow as pa
import pyarrow.parquet as pq

DUMP_HEAD = b"\x80\x02}(X\x09\x00\x00\x00pg_config}"
SACCT = b"JobID|State|ExitCode|NodeList\n"


def tarred(members, mode="w"):
    data = io.BytesIO()
    with tarfile.open(fileobj=data, mode=mode) as tar:
        for name, content in members.items():
            member = tarfile.TarInfo(name)
            member.size = len(content)
            tar.addfile(member, io.BytesIO(content))
    return data.getvalue()


def gzip_bomb(unit):
    return gzip.compress(unit * ((16 << 20) // len(unit))) * 600


def zip_bomb():
    """One member that says it holds 1 GiB, and does."""
    packer = zlib.compressobj(9, zlib.DEFLATED, -15)
    piece = packer.compress(b"a\n" * (4 << 20)) + packer.flush(zlib.Z_FULL_FLUSH)
    data = io.BytesIO()
    with zipfile.ZipFile(data, "w") as archive:
        archive.writestr("a.log", piece * 128 + packer.flush())
        member = archive.infolist()[0]
        member.compress_type, member.file_size = zipfile.ZIP_DEFLATED, 1 << 30
    return data.getvalue()


def nested(depth):
    data = b"step 1\n"
    for _ in range(depth):
        data = tarred({"in.tar": data})
    return data


def tuple_bomb():
    """A key whose hash takes 2**60 steps."""
    return DUMP_HEAD + b")" + b"2\x86" * 60 + b"Nu."


def parquet_bomb():
    zeros = pa.repeat(pa.scalar(0, pa.int64()), 4_000_000)
    group, data = pa.table(dict.fromkeys(("rank", "step", "op", "duration"), zeros)), io.BytesIO()
    with pq.ParquetWriter(data, group.schema) as writer:
        for _ in range(10):
            writer.write_table(group, 4_000_000)
    return data.getvalue()


FILES = {
    "one_line.gz": lambda: gzip_bomb(b"a"),
    "lines.xz": lambda: lzma.compress(b"x\n" * (4 << 20), preset=1) * 2000,
    "bomb.zip": zip_bomb,
    "nested.tar": lambda: nested(12),
    "hash_0": tuple_bomb,
    "deep_1": lambda: DUMP_HEAD + b")" + b"\x85" * 1_000_000 + b"Nu.",
    "memo_2": lambda: DUMP_HEAD + b"r" + struct.pack("<I", 2**31 - 1) + b"u.",
    "class_3": lambda: DUMP_HEAD + b"Ncos\nsystem\nu.",
    "deep_5.json": lambda: b'{"pg_config":' + b"[" * 200_000,
    "deep.json": lambda: b'{"metric": {"a":' + b"[" * 200_000,
    "rows.parquet": parquet_bomb,
    "ranges.txt": lambda: (
        SACCT + b"".join(b"%d|FAILED|1:0|n%d-[0-40000]\n" % (n, n) for n in range(3000))
    ),
    "tasks.log": lambda: b"".join(
        b"srun: error: n%d: tasks 0-999999: Killed\n" % n for n in range(300)
    ),
    "world.log": lambda: (
        b"n:1:1 [0] NCCL INFO comm 0x1 rank 0 nranks 1000000 cudaDev 0 busId 1000 - Init COMPLETE\n"
    ),
}
