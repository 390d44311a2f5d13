"""The candidates' vectors as an Arrow table."""

import pyarrow as pa

from gpu_forensics.features.launch import Launch
from gpu_forensics.features.vectors.candidates import Vector
from gpu_forensics.parsers.evidence.rows import Process

_IDENTITY = pa.schema(
    [
        ("attempt", pa.int32()),
        ("rank", pa.int32()),
        ("host_name", pa.string()),
        ("gpu_index", pa.int32()),
        ("gpu_bus_id", pa.string()),
        ("gpu_uuid", pa.string()),
    ]
)


def vector_table(launches: list[tuple[Launch, dict[Process, Vector]]]) -> pa.Table:
    rows = [
        ((launch_rows, process.rank, process.host, gpu.index, gpu.bus_id, gpu.uuid), vector)
        for launch_rows, (launch, vectors) in enumerate(launches)
        for process, vector in vectors.items()
        for gpu in [launch.node.placed(process).gpu]
    ]
    columns = {
        field.name: pa.array([who[position] for who, _ in rows], field.type)
        for position, field in enumerate(_IDENTITY)
    }
    for name in sorted({name for _, vector in rows for name in vector}):
        columns[name] = pa.array([float(vector.get(name, 0)) for _, vector in rows], pa.float32())
    return pa.table(columns)
