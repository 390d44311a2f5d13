"""With this folder on PYTHONPATH and PROBE_LITE_OUT set, every rank starts the probe."""

import importlib.machinery
import importlib.util
import os
import sys

# os.path, because this runs in every Python process and pathlib is slow to import.
# ruff: noqa: PTH120
_HERE = os.path.dirname(os.path.realpath(__file__))


def _load(name: str, folders: "list[str]") -> None:
    spec = importlib.machinery.PathFinder.find_spec(name, folders)
    if spec and spec.loader:
        sys.modules[name] = module = importlib.util.module_from_spec(spec)
        spec.loader.exec_module(module)


def _start() -> None:
    try:
        # The probe that this folder belongs to, without putting its neighbours on the path.
        if "probe_lite" not in sys.modules:
            _load("probe_lite", [os.path.dirname(os.path.dirname(_HERE))])
        from probe_lite.api import switch_on

        switch_on(None, requested=False)
    except Exception as error:
        sys.stderr.write(f"probe_lite: cannot start: {error!r}\n")


if __name__ == "sitecustomize":
    if os.environ.get("PROBE_LITE_OUT"):
        _start()
    # Python runs only the first sitecustomize, so run the one that this one hides.
    _paths = [os.path.realpath(folder) for folder in sys.path]
    _later = _paths[_paths.index(_HERE) :] if _HERE in _paths else _paths
    _load("sitecustomize", [folder for folder in _later if folder != _HERE])
