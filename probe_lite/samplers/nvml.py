"""One GPU's health, through pynvml."""

from __future__ import annotations

import contextlib
import ctypes
import importlib
from typing import Any, Callable
from uuid import UUID

_NOT_SUPPORTED, _NO_PERMISSION, _NO_FUNCTION, _GPU_LOST = 3, 4, 13, 15
_ALL_LINKS = 0xFFFFFFFF
_MAX_EVENTS = 16  # in one reading, so that a flood of Xids cannot hold up the other metrics
# Metric: the NVML field that holds it, the links to ask for, and the factor to our unit. The links
# are those that DCGM asks for.
_FIELDS = {
    "nvlink_crc_errors": ("CRC_FLIT_ERROR_COUNT_TOTAL", 0, 1),
    "nvlink_replays": ("REPLAY_ERROR_COUNT_TOTAL", 0, 1),
    "nvlink_recoveries": ("RECOVERY_ERROR_COUNT_TOTAL", 0, 1),
    # On Hopper the three above answer zero, and these count instead.
    "nvlink_dl_crc_errors": ("ERROR_DL_CRC", 0, 1),
    "nvlink_dl_replays": ("ERROR_DL_REPLAY", 0, 1),
    "nvlink_dl_recoveries": ("ERROR_DL_RECOVERY", 0, 1),
    # NVLink 5, from Blackwell on.
    "nvlink_rx_errors": ("COUNT_RCV_ERRORS", _ALL_LINKS, 1),
    "nvlink_symbol_errors": ("COUNT_SYMBOL_ERRORS", _ALL_LINKS, 1),
    "nvlink_integrity_errors": ("COUNT_LOCAL_LINK_INTEGRITY_ERRORS", _ALL_LINKS, 1),
    "nvlink_recovery_events": ("COUNT_LINK_RECOVERY_EVENTS", _ALL_LINKS, 1),
    "nvlink_failed_recoveries": ("COUNT_LINK_RECOVERY_FAILED_EVENTS", _ALL_LINKS, 1),
    "nvlink_tx_bytes": ("THROUGHPUT_DATA_TX", _ALL_LINKS, 1024),
    "nvlink_rx_bytes": ("THROUGHPUT_DATA_RX", _ALL_LINKS, 1024),
}
_VALUE_MEMBERS = ("dVal", "uiVal", "ulVal", "ullVal", "sllVal", "siVal", "usVal")


def identify(cuda: Any, index: int) -> dict[str, Any]:
    """What CUDA's device properties say. The index is NVML's, which they do not know."""
    properties = cuda.get_device_properties(index)
    uuid, bus_id = getattr(properties, "uuid", None), None
    with contextlib.suppress(AttributeError):
        domain, bus = properties.pci_domain_id, properties.pci_bus_id
        bus_id = f"{domain:04x}:{bus:02x}:{properties.pci_device_id:02x}.0"
    return {"index": None, "uuid": f"GPU-{uuid}" if uuid else _ask_driver(index), "bus_id": bus_id}


def _ask_driver(index: int) -> str | None:
    """The UUID, which torch 2.4 does not give. These calls make no context."""
    with contextlib.suppress(OSError, AttributeError):
        driver = ctypes.CDLL("libcuda.so.1")
        device, raw = ctypes.c_int(), ctypes.create_string_buffer(16)
        if not (
            driver.cuDeviceGet(ctypes.byref(device), index) or driver.cuDeviceGetUuid(raw, device)
        ):
            return f"GPU-{UUID(bytes=raw.raw)}"
    return None


class Device:
    """Found by UUID or bus id, never by CUDA index, which NVML does not share."""

    def __init__(self, uuid: str | None, bus_id: str | None) -> None:
        self._nvml = nvml = importlib.import_module("pynvml")
        nvml.nvmlInit()
        self._handle = handle = self._find(uuid, bus_id)
        self._readers: dict[str, Callable[[], float]] = {
            "sm_clock": lambda: nvml.nvmlDeviceGetClockInfo(handle, nvml.NVML_CLOCK_SM),
            "clock_events": self._clock_events,
            "temperature": lambda: nvml.nvmlDeviceGetTemperature(handle, nvml.NVML_TEMPERATURE_GPU),
            "power": lambda: nvml.nvmlDeviceGetPowerUsage(handle) / 1000,
            "utilisation": lambda: nvml.nvmlDeviceGetUtilizationRates(handle).gpu,
            "ecc_uncorrected": lambda: self._ecc(nvml.NVML_MEMORY_ERROR_TYPE_UNCORRECTED),
            "ecc_corrected": lambda: self._ecc(nvml.NVML_MEMORY_ERROR_TYPE_CORRECTED),
        }
        self._fields = {
            metric: (number, links, factor)
            for metric, (name, links, factor) in _FIELDS.items()
            if (number := getattr(nvml, f"NVML_FI_DEV_NVLINK_{name}", None))
        }
        self._events: Any = None
        self._unreported: list[tuple[str, float]] = []
        with contextlib.suppress(nvml.NVMLError):
            events = nvml.nvmlEventSetCreate()
            nvml.nvmlDeviceRegisterEvents(handle, nvml.nvmlEventTypeXidCriticalError, events)
            self._events, self._unreported = events, [("xid", 0)]

    def _find(self, uuid: str | None, bus_id: str | None) -> Any:
        if uuid:
            try:
                return self._nvml.nvmlDeviceGetHandleByUUID(uuid.encode())
            except self._nvml.NVMLError:  # a MIG slice has a UUID of another form
                if not bus_id:
                    raise
        if not bus_id:
            raise LookupError("this torch gives neither the GPU's UUID nor its bus id")
        return self._nvml.nvmlDeviceGetHandleByPciBusId(bus_id.encode())

    def identity(self) -> dict[str, Any]:
        found = {}
        with contextlib.suppress(self._nvml.NVMLError):
            found["index"] = self._nvml.nvmlDeviceGetIndex(self._handle)
        with contextlib.suppress(self._nvml.NVMLError):
            pci = self._nvml.nvmlDeviceGetPciInfo(self._handle)
            found["bus_id"] = f"{pci.domain:04x}:{pci.bus:02x}:{pci.device:02x}.0"
        return found

    def read(self) -> list[tuple[str, float]]:
        samples, self._unreported = self._unreported + self._xids(), []
        for metric, reader in list(self._readers.items()):
            try:
                samples.append((metric, reader()))
            except (self._nvml.NVMLError, AttributeError) as error:
                code = getattr(error, "value", _NO_FUNCTION)
                if code == _GPU_LOST:
                    return [*samples, ("lost", 1)]
                if code in (_NOT_SUPPORTED, _NO_PERMISSION, _NO_FUNCTION):
                    del self._readers[metric]
        return samples + self._nvlink()

    def _clock_events(self) -> Any:
        try:
            return self._nvml.nvmlDeviceGetCurrentClocksEventReasons(self._handle)
        except (self._nvml.NVMLError, AttributeError):  # an older driver or binding
            return self._nvml.nvmlDeviceGetCurrentClocksThrottleReasons(self._handle)

    def _ecc(self, kind: int) -> Any:
        nvml = self._nvml
        return nvml.nvmlDeviceGetTotalEccErrors(self._handle, kind, nvml.NVML_VOLATILE_ECC)

    def _nvlink(self) -> list[tuple[str, float]]:
        wanted = [(number, links) for number, links, _ in self._fields.values()]
        try:
            values = self._nvml.nvmlDeviceGetFieldValues(self._handle, wanted)
        except (self._nvml.NVMLError, AttributeError, TypeError):
            return []
        return [
            (metric, getattr(value.value, _VALUE_MEMBERS[value.valueType]) * factor)
            for (metric, (_, _, factor)), value in zip(self._fields.items(), values)
            if value.nvmlReturn == 0
        ]

    def _xids(self) -> list[tuple[str, float]]:
        found: list[tuple[str, float]] = []
        with contextlib.suppress(self._nvml.NVMLError):  # a timeout, when none is left
            while self._events is not None and len(found) < _MAX_EVENTS:
                found.append(("xid", self._nvml.nvmlEventSetWait(self._events, 0).eventData))
        return found
