"""Runs the person's own agent CLI once: headless, with its tools and hooks off."""

import json
import os
import shlex
import shutil
import tempfile
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path
from threading import Event
from typing import Any, TypeVar

from memtui.agents.hosts.host import GUARD
from memtui.store.errors import Refusal
from memtui.store.repo import processes

Request = TypeVar("Request")
Answer = TypeVar("Answer")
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


def in_turn(
    requests: Sequence[Request],
    answer_to: Callable[[Request], Answer],
    progress: Callable[[int, int], None],
    failed: Callable[[str], object],
) -> Iterator[tuple[Request, Answer]]:
    """Yield each request with its answer, and tell `failed` of a refusal.

    It stops at the first failure: the next call would most likely fail too, and cost as much.
    """
    for done, request in enumerate(requests):
        progress(done, len(requests) if done else 0)
        try:
            answer = answer_to(request)
        except Refusal as refusal:
            failed(str(refusal))
            return
        yield request, answer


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
    program = processes.on_path(name)
    # An empty folder, so that it loads nothing of the repository's.
    with tempfile.TemporaryDirectory(
        prefix="memtui-distill-", ignore_cleanup_errors=True
    ) as folder:
        for file, content in (_FILES | {"schema.json": shape}).items():
            Path(folder, file).parent.mkdir(exist_ok=True)
            Path(folder, file).write_text(content, encoding="utf-8")
        command, env = [program, *arguments], os.environ | _ENVIRONMENT
        given = text.encode(errors="replace")
        ended = processes.run(command, folder, env | {"PWD": folder}, given, seconds, stop)
    if ended.status != 0:
        raise Refusal(f"{host} was stopped" if stop.is_set() else ended.failure(host, seconds))
    return ended.output.decode(errors="replace")
