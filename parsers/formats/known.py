"""The list of formats. Detection, dispatch and the scan's discovery all derive from it."""

import re

from gpu_forensics.parsers.formats import collected_host, probe, timing_table
from gpu_forensics.parsers.formats.amd import exporter, rocm_smi, smi_json, smi_text
from gpu_forensics.parsers.formats.fabric import (
    host_table,
    ibnetdiscover,
    port_counters,
    slurm_topology,
)
from gpu_forensics.parsers.formats.format import (
    FileFormat,
    Format,
    JsonFormat,
    StreamFormat,
    TableFormat,
    TextFormat,
)
from gpu_forensics.parsers.formats.linux import host_checks, node_exporter
from gpu_forensics.parsers.formats.nccl import inspector, nccl_tests, ras
from gpu_forensics.parsers.formats.nvidia import (
    bug_report,
    dcgm_reports,
    dcgm_stats,
    dmon,
    smi_lists,
    smi_query,
)
from gpu_forensics.parsers.formats.pytorch import flight_recorder, profiler, stacks
from gpu_forensics.parsers.formats.schedulers import (
    kubectl_text,
    kubernetes,
    lsf_accounting,
    lsf_listing,
    pbs_accounting,
    qstat,
    sacct,
    sacct_json,
    slurm_nodes,
)
from gpu_forensics.parsers.formats.telemetry import prometheus, table
from gpu_forensics.parsers.text.screen import Screen

FORMATS: tuple[Format, ...] = (  # of several in one file, the first names it
    probe.PROBE,
    inspector.INSPECTOR,
    profiler.PROFILER,
    profiler.CHROME_TRACE,
    flight_recorder.FLIGHT_RECORDER,
    bug_report.BUG_REPORT,
    sacct.SACCT,
    pbs_accounting.PBS_ACCOUNTING,
    qstat.QSTAT_TEXT,
    qstat.QSTAT_JSON,
    qstat.QSTAT_XML,
    lsf_accounting.LSB_ACCT,
    lsf_listing.LSF_LISTING,
    slurm_nodes.SLURM_NODES,
    kubectl_text.KUBECTL_TEXT,
    smi_query.SMI_QUERY,
    smi_lists.SMI_LISTS,
    smi_lists.SMI_ERRORS,
    dmon.SMI_DMON,
    dmon.DCGM_DMON,
    prometheus.EXPORTER,
    smi_text.AMD_SMI_TEXT,
    smi_text.NO_AMD_DRIVER,
    rocm_smi.ROCM_SMI_TEXT,
    exporter.AMD_EXPORTER,
    dcgm_reports.DCGM_TABLES,
    dcgm_stats.DCGM_STATS,
    host_checks.HOST_CHECKS,
    node_exporter.NODE_EXPORTER,
    port_counters.SYSFS,
    port_counters.PERFQUERY,
    slurm_topology.TOPOLOGY_CONF,
    slurm_topology.TOPOLOGY_YAML,
    ibnetdiscover.IBNETDISCOVER,
    ras.RAS_TEXT,
    nccl_tests.TESTS_TEXT,
    stacks.STACKS,
    collected_host.COLLECTED_HOST,
    probe.CHECK,
    ras.RAS_JSON,
    kubernetes.KUBERNETES,
    sacct_json.SACCT_JSON,
    prometheus.QUERY_RESULT,
    prometheus.QUERY_REFUSAL,
    exporter.AMD_QUERY_RESULT,
    smi_json.AMD_SMI_JSON,
    rocm_smi.ROCM_SMI_JSON,
    dcgm_reports.DCGM_JSON,
    timing_table.TIMINGS,
    nccl_tests.TESTS_TABLE,
    host_table.HOST_TABLE,
    table.TELEMETRY_TABLE,
)

FILE_FORMATS = [each for each in FORMATS if isinstance(each, FileFormat | StreamFormat)]
TEXT_FORMATS = [each for each in FORMATS if isinstance(each, TextFormat)]
JSON_FORMATS = [each for each in FORMATS if isinstance(each, JsonFormat)]
TABLE_FORMATS = [each for each in FORMATS if isinstance(each, TableFormat)]

SCOPES = {each.name: each.scope for each in FORMATS}
_TEXT_MARKERS = [marker for each in TEXT_FORMATS for marker in each.markers]
_OF_TEXT_FORMATS = Screen(map(re.escape, _TEXT_MARKERS))
JSON_MARKER = re.compile(b"|".join(each.marker for each in JSON_FORMATS))


def markers_in(data: bytes) -> set[bytes]:
    """Those of the text formats."""
    return {_TEXT_MARKERS[number] for number in _OF_TEXT_FORMATS.found_in(data)}
