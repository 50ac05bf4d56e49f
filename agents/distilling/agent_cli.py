"""Runs the person's own agent CLI once: headless, with its tools and hooks off."""

import json
import os
import shlex
import shutil
import signal
import subprocess
import sys
import tempfile
import time
from contextlib import suppress
from pathlib import Path
from threading import Event
from typing import Any

from memtui.agents.hosts.host import GUARD
from memtui.store.debug import tolerating
from memtui.store.errors import Refusal
from memtui.store.text.plain import shorten

SECONDS = 300
_COMMANDS = {
    "claude": "claude -p --safe-mode --tools '' --no-session-persistence --output-format json "
    "--json-schema SCHEMA",
    "codex": "codex exec --ephemeral --skip-git-repo-check -s read-only --disable hooks "
    "--disable shell_tool -c 'web_search=\"disabled\"' -c mcp_servers={} "
    "--output-schema schema.json -",
    "gemini": "gemini -p 'Answer as asked above.' -o json -e none --allowed-mcp-server-names none "
    "--policy deny.toml",
    "copilot": "copilot -s --available-tools=none --no-custom-instructions --disable-builtin-mcps",
    "opencode": "opencode run --pure --title memtui --format json",
    "cursor": "agent -p --trust --mode ask --output-format json",
}
_FILES = {
    "deny.toml": '[[rule]]\ntoolName = "*"\ndecision = "deny"\npriority = 999\n',
    ".gemini/settings.json": '{"hooksConfig": {"enabled": false}}',
}
_ENVIRONMENT = {
    GUARD: "1",
    "GEMINI_CLI_TRUST_WORKSPACE": "true",
    "OPENCODE_PERMISSION": '{"*":"deny"}',
}


def installed() -> list[str]:
    """Return the hosts whose CLI is on PATH."""
    return [host for host, command in _COMMANDS.items() if shutil.which(command.split()[0])]


def ask(host: str, text: str, schema: dict[str, Any], seconds: float, stop: Event) -> str:
    """Send the text to the host's CLI, and return what it printed.

    Only some hosts can be held to the schema. Setting `stop` ends the call.
    """
    if GUARD in os.environ:
        raise Refusal("this is already running inside a distiller")
    shape = json.dumps(schema)
    name, *arguments = (
        shape if word == "SCHEMA" else word for word in shlex.split(_COMMANDS[host])
    )
    program = shutil.which(name)
    if not program:
        raise Refusal(f"`{name}` is not on PATH")
    # An empty folder, so that it loads nothing of the repository's.
    with tempfile.TemporaryDirectory(
        prefix="memtui-distill-", ignore_cleanup_errors=True
    ) as folder:
        for file, content in (_FILES | {"schema.json": shape}).items():
            Path(folder, file).parent.mkdir(exist_ok=True)
            Path(folder, file).write_text(content, encoding="utf-8")
        return _run(host, [os.path.abspath(program), *arguments], folder, text, seconds, stop)


def _run(host: str, command: list[str], folder: str, text: str, seconds: float, stop: Event) -> str:
    pipe, env = subprocess.PIPE, os.environ | _ENVIRONMENT | {"PWD": folder}
    # From a file, since `communicate` does not go on writing its input after a timeout.
    with tempfile.TemporaryFile() as input:
        input.write(text.encode(errors="replace"))
        input.seek(0)
        with subprocess.Popen(
            command,
            cwd=folder,
            env=env,
            stdin=input,
            stdout=pipe,
            stderr=pipe,
            start_new_session=True,
        ) as process:
            try:
                output, errors = _awaited(host, process, seconds, stop)
            finally:
                _end(process)
    if process.returncode:
        said = (errors.strip() or output).decode(errors="replace")
        raise Refusal(f"{host} ended with status {process.returncode}: {shorten(said[-400:], 400)}")
    return output.decode(errors="replace")


def _awaited(
    host: str, process: subprocess.Popen[bytes], seconds: float, stop: Event
) -> tuple[bytes, bytes]:
    deadline = time.monotonic() + seconds
    while time.monotonic() < deadline:
        if stop.is_set():
            raise Refusal(f"{host} was stopped")
        with suppress(subprocess.TimeoutExpired):
            return process.communicate(timeout=0.1)
    raise Refusal(f"{host} gave no answer in {seconds:g} seconds")


def _end(process: subprocess.Popen[bytes]) -> None:
    """End the process and whatever it started."""
    with tolerating(OSError):
        if sys.platform != "win32":
            os.killpg(process.pid, signal.SIGKILL)
        elif process.poll() is None:  # Its children can be found only while it runs.
            subprocess.run(["taskkill", "/T", "/F", "/PID", str(process.pid)], capture_output=True)
    process.kill()
