"""Prediction through LightGBM's C library.

`import lightgbm` brings in scikit-learn, SciPy and pandas, and takes longer than a whole diagnosis.
"""

import ctypes
import sys
import weakref
from functools import cache
from importlib.util import find_spec
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

Matrix = NDArray[np.float64]

_FLOAT64, _PREDICT_NORMAL = 1, 0


class ModelError(Exception):
    """A model cannot be loaded or run."""


def library_file() -> Path:
    """PyPI's build keeps it in the package, and conda-forge's in the environment's `lib`.

    That environment is not `sys.prefix` in a venv that is laid over it, so the search goes up
    from the package, which is in `lib/python3.11/site-packages`.
    """
    spec = find_spec("lightgbm")
    if not spec or not spec.origin:
        raise ModelError("LightGBM is not installed")
    package = Path(spec.origin).parent
    for folder in (package / "lib", package, *package.parents[:3], Path(sys.prefix, "lib")):
        for suffix in ("so", "dylib"):
            if (file := folder / f"lib_lightgbm.{suffix}").is_file():
                return file
    raise ModelError(f"LightGBM's library, lib_lightgbm, is not in {package} or its environment")


@cache
def _library() -> ctypes.CDLL:
    try:
        library = ctypes.CDLL(str(library_file()))
    except OSError as error:
        raise ModelError(f"LightGBM's library does not load: {error}") from None
    library.LGBM_GetLastError.restype = ctypes.c_char_p
    return library


def _check(status: int) -> None:
    if status:
        raise ModelError(_library().LGBM_GetLastError().decode(errors="replace").strip())


class Booster:
    def __init__(self, text: str) -> None:
        library, number = _library(), ctypes.c_int()
        self._handle = ctypes.c_void_p()
        into = ctypes.byref(number), ctypes.byref(self._handle)
        _check(library.LGBM_BoosterLoadModelFromString(text.encode(), *into))
        weakref.finalize(self, library.LGBM_BoosterFree, self._handle)
        _check(library.LGBM_BoosterGetNumClasses(self._handle, ctypes.byref(number)))
        self._outputs = number.value

    def predict(self, rows: Matrix) -> Matrix:
        rows = np.ascontiguousarray(rows, np.float64)
        result = np.empty((len(rows), self._outputs))
        if len(rows):
            _check(
                _library().LGBM_BoosterPredictForMat(
                    *(self._handle, rows.ctypes.data_as(ctypes.c_void_p), _FLOAT64, *rows.shape),
                    *(1, _PREDICT_NORMAL, 0, -1, b"num_threads=1 verbosity=-1"),
                    ctypes.byref(ctypes.c_int64()),
                    result.ctypes.data_as(ctypes.c_void_p),
                )
            )
        return result
