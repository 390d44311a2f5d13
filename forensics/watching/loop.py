"""The watch itself: look, report, act as told, and sleep."""

import time
from collections.abc import Callable

from gpu_forensics.verdict import Verdict
from gpu_forensics.watching.notifying import Command, Webhook
from gpu_forensics.watching.watcher import Report, Request, Watcher

STALLED = 3  # the exit status
_SHARE_OF_A_CORE = 0.03  # looks are spaced out where they would take more
_LAST_WAIT_SECONDS = 10.0


class Watch:
    def __init__(
        self,
        request: Request,
        show: Callable[[Verdict], str],
        warn: Callable[[str], None],
        command: str | None = None,
        webhook: str | None = None,
    ) -> None:
        """`show` prints a verdict, and returns what it printed."""
        self._interval, self._show, self._command = request.interval, show, command
        self._print_warning, self._warnings = warn, list[str]()
        self._webhook = Webhook(webhook, self._warn) if webhook else None
        self._running: Command | None = None
        self._watcher = Watcher(request, time.time(), self._warn)

    def run(self, exit_on_stall: bool) -> int:
        """Until the job ends. Returns the exit status."""
        try:
            while True:
                began = time.thread_time()
                kinds = list(map(self._pass_on, self._watcher.look(time.time())))
                if exit_on_stall and "stalled" in kinds:
                    self._await_command(float("inf"))
                    return STALLED
                if self._watcher.is_over:
                    self._await_command(_LAST_WAIT_SECONDS)
                    return 0
                self._await_command(0)
                cost = 0 if kinds else time.thread_time() - began
                time.sleep(max(self._interval, cost / _SHARE_OF_A_CORE))
        finally:
            if self._webhook:
                self._webhook.close()

    def _warn(self, message: str) -> None:
        self._warnings.append(message)
        self._print_warning(message)

    def _pass_on(self, report: Report) -> str:
        self._watcher.activity.ignore(self._show(report.verdict))
        if self._webhook and report.kind != "start":
            self._webhook.post(report.verdict)
        if self._command and report.kind == "stalled":
            if self._running:
                self._warn(
                    "--exec: the command still runs since the last stall, and is not repeated"
                )
            else:
                try:
                    self._running = Command(self._command, report.verdict, self._warn)
                except OSError as error:
                    self._warn(f"--exec: cannot start the command: {error.strerror}")
        return report.kind

    def _await_command(self, seconds: float) -> None:
        deadline = time.monotonic() + seconds
        while self._running and not self._running.is_done():
            if time.monotonic() >= deadline:
                if seconds:
                    self._warn("--exec: the command has not finished, and is left to run")
                break
            time.sleep(0.05)
        else:
            has_run, self._running = self._running is not None, None
            self._ignore_warnings()
            for report in self._watcher.look_again(time.time()) if has_run else ():
                self._pass_on(report)
        self._ignore_warnings()

    def _ignore_warnings(self) -> None:
        while self._warnings:
            self._watcher.activity.ignore(self._warnings.pop())
