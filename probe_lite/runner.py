"""Runs a script or a module as the interpreter itself would.

`runpy.run_path` puts the old `__main__` back when the script's last line has run. Exit handlers and
threads run later, and could then no longer pickle the script's classes.
"""

from __future__ import annotations

import builtins
import importlib.machinery
import io
import pkgutil
import runpy
import sys
from pathlib import Path
from types import ModuleType, TracebackType
from typing import Any

# What `python -m` calls. Unlike runpy's public functions, it runs in `__main__` and leaves it so.
_run_as_main = vars(runpy)["_run_module_as_main"]
_replaced: list[ModuleType] = []  # the probe's own `__main__`, which is still running


def run(command: list[str], is_module: bool) -> None:
    main = ModuleType("__main__")
    vars(main)["__builtins__"] = builtins
    _replaced.append(sys.modules["__main__"])
    sys.modules["__main__"], sys.argv = main, command
    try:
        if is_module:
            _run_as_main(command[0])
        else:
            _run_path(Path(command[0]).absolute(), main)
    except SystemExit:
        raise
    except BaseException as error:
        _report_from(error.__traceback__)
        raise


def _run_path(path: Path, main: ModuleType) -> None:
    has_current_folder = not getattr(sys.flags, "safe_path", sys.flags.isolated)
    if pkgutil.get_importer(str(path)):  # a folder or a zip file with a __main__.py
        sys.path[: int(has_current_folder)] = [str(path)]
        _run_as_main("__main__", alter_argv=False)
        return
    if has_current_folder:
        sys.path[0] = str(path.resolve().parent)
    loader = importlib.machinery.SourceFileLoader("__main__", str(path))
    vars(main).update(__file__=str(path), __cached__=None, __loader__=loader)
    source = path.read_bytes()
    compiled = pkgutil.read_code(io.BytesIO(source))
    exec(compiled or compile(source, str(path), "exec", dont_inherit=True), vars(main))


def _report_from(frames: TracebackType | None) -> None:
    """Leave the probe's frames out of the traceback that the interpreter is about to print."""
    while frames and frames.tb_frame.f_globals is globals():
        frames = frames.tb_next
    hook = sys.excepthook

    def report(kind: type[BaseException], error: BaseException, _: Any) -> None:
        sys.excepthook = hook
        hook(kind, error.with_traceback(frames), frames)

    sys.excepthook = report
