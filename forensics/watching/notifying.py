"""Handing a verdict to the user's command and webhook, without ever holding up the watch."""

import html
import http.client
import json
import os
import signal
import subprocess
import tempfile
import time
import urllib.request
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from urllib.parse import urlsplit

from gpu_forensics.parsers.io.errors import InputError
from gpu_forensics.reports.text import render_text
from gpu_forensics.verdict import Verdict

COMMAND_SECONDS = 300.0
_POST_SECONDS, _POST_TRIES = 5.0, 3
_RELAYED_BYTES = 4096


def as_line(verdict: Verdict) -> str:
    return json.dumps(verdict.to_dict()) + "\n"


class Command:
    """The shell gets only the user's own words. The verdict, and so any log text, is its input."""

    def __init__(self, command: str, verdict: Verdict, warn: Callable[[str], None]) -> None:
        self._warn, self._deadline = warn, time.monotonic() + COMMAND_SECONDS
        self._output = tempfile.TemporaryFile()  # noqa: SIM115
        with tempfile.TemporaryFile() as given:  # a pipe would block if it were never read
            given.write(as_line(verdict).encode())
            given.seek(0)
            self._process = subprocess.Popen(
                ["/bin/sh", "-c", command],
                stdin=given,
                stdout=self._output,
                stderr=subprocess.STDOUT,
                start_new_session=True,
            )

    def is_done(self) -> bool:
        """Passes on its last output, and a warning if it failed or had to be killed."""
        if self._process.poll() is None:
            if time.monotonic() < self._deadline:
                return False
            with suppress(OSError):
                os.killpg(self._process.pid, signal.SIGKILL)
            self._warn(f"--exec: the command was killed after {COMMAND_SECONDS:g} s")
        with self._output as output:
            output.seek(max(0, output.seek(0, os.SEEK_END) - _RELAYED_BYTES))
            for line in output.read().decode(errors="replace").splitlines():
                self._warn(f"--exec: {line}")
        if self._process.returncode:
            self._warn(f"--exec: the command exited with status {self._process.returncode}")
        return True


class _NoRedirect(urllib.request.HTTPRedirectHandler):
    """The verdict goes to the address that was given, and to no other."""

    def redirect_request(self, *_: object) -> None:
        return None


class Webhook:
    """Its path is a secret at most services, so no message shows more than its host."""

    def __init__(self, url: str, warn: Callable[[str], None]) -> None:
        try:
            parts = urlsplit(url)
            self._host, _ = parts.hostname, parts.port
        except ValueError:
            raise InputError("--webhook: not a URL") from None
        if parts.scheme not in ("http", "https") or not self._host:
            raise InputError("--webhook: expected a URL that begins with https:// or http://")
        self._url, self._warn = url, warn
        self._sender = ThreadPoolExecutor(1)  # one, so that messages keep their order

    def post(self, verdict: Verdict) -> None:
        body = json.dumps({"text": _for_slack(verdict), **verdict.to_dict()}).encode()
        self._sender.submit(self._send, body)

    def close(self) -> None:
        self._sender.shutdown()

    def _send(self, body: bytes) -> None:
        request = urllib.request.Request(self._url, body, {"Content-Type": "application/json"})
        for tries in range(1, _POST_TRIES + 1):
            try:
                urllib.request.build_opener(_NoRedirect).open(
                    request, timeout=_POST_SECONDS
                ).close()
            except (OSError, ValueError, http.client.HTTPException) as error:
                status = getattr(error, "code", None)
                why = (
                    f"status {status}" if status else getattr(error, "reason", type(error).__name__)
                )
                is_final = tries == _POST_TRIES or (status and status < 500 and status != 429)
                if tries == 1 or is_final:
                    fate = "the message is lost" if is_final else "trying again"
                    self._warn(f"--webhook: {self._host} did not take the verdict ({why}); {fate}")
                if not is_final:
                    time.sleep(tries)
                    continue
            return


def _for_slack(verdict: Verdict) -> str:
    """The first screen, as code, so that no log text becomes a mention or a link."""
    screen = render_text(verdict).partition("\n\n")[0].replace("`", "'")
    if (verdict.state, verdict.outcome) == ("running", "unknown"):
        screen = "It is making progress again."
    job = f"Job {verdict.job.job_id}\n" if verdict.job.job_id else ""
    return f"```{html.escape(job + screen, quote=False)}```"
