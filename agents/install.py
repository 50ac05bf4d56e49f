"""Merges memtui's hooks and MCP server into each host's settings, and takes them out again."""

import json
import os
import re
import shutil
from collections.abc import Callable, Sequence
from contextlib import suppress
from importlib.resources import files
from typing import Any

import tomlkit
from tomlkit.exceptions import TOMLKitError

from memtui.agents import hosts
from memtui.agents.hosts.host import Host
from memtui.store import layout, transaction
from memtui.store.errors import Refusal
from memtui.store.repository import Repository
from memtui.store.text import decode

Edits = dict[str, tuple[bytes | None, bytes | None]]
_BACKUPS = f"{layout.PRIVATE}/installed.json"
# Started in a subfolder, Claude Code reads this file of the root's but not the committed one.
_CLAUDE_LOCAL = ".claude/settings.local.json"
_EXCLUDE = ".git/info/exclude"
_USER_FILES = {
    "copilot": ".copilot/hooks/memtui.json",
    "opencode": ".config/opencode/plugins/memtui.js",
}


def in_use(repository: Repository) -> list[str]:
    """The hosts that the repository has files for, or whose program is on PATH."""
    return [
        name
        for name in hosts.NAMES
        if shutil.which(name)
        or any(os.path.exists(repository.locate(sign)) for sign in hosts.named(name).signs)
    ]


def installed(repository: Repository, *, user: bool = False) -> list[str]:
    def has_hooks(host: Host) -> bool:
        # One host's settings that cannot be read must not stand in the way of the others.
        with suppress(Refusal, OSError):
            data = transaction.current(repository, _real(repository, hooks_file(host, user)))
            return f"memtui hook {host.name}".encode() in (data or b"")
        return False

    return [name for name in hosts.NAMES if has_hooks(hosts.named(name))]


def hooks_file(host: Host, user: bool) -> str:
    if not user:
        return host.hooks_file
    return os.path.realpath(os.path.expanduser(f"~/{_USER_FILES.get(host.name, host.hooks_file)}"))


def plan(
    repository: Repository, names: Sequence[str], *, remove: bool, user: bool = False
) -> Edits:
    edits: Edits = {}

    def change(name: str, make: Callable[[bytes | None], bytes | None]) -> None:
        name = _real(repository, name)
        before = transaction.current(repository, name)
        try:
            edits[name] = (before, make(edits[name][1] if name in edits else before))
        except (
            ValueError,
            TypeError,
            AttributeError,
            RecursionError,
            TOMLKitError,
            Refusal,
        ) as error:
            raise Refusal(
                f"{name} cannot be read ({error}); mend it first. Nothing was changed"
            ) from None

    def merge(name: str, settings: dict[str, Any]) -> None:
        change(name, lambda data: _merged(name, data, settings, remove))

    staying = {hosts.named(name).mcp_file for name in installed(repository) if name not in names}
    for host in map(hosts.named, names):
        if host.name == "opencode":
            plugin = files(hosts).joinpath("opencode.js").read_bytes()
            change(hooks_file(host, user), lambda _, plugin=plugin: None if remove else plugin)  # type: ignore[misc]
        else:
            merge(hooks_file(host, user), host.hook_settings())
        if not user and not (remove and host.mcp_file in staying):
            merge(host.mcp_file, host.mcp_settings())
        if host.name == "claude" and not user:
            merge(_CLAUDE_LOCAL, host.hook_settings())
            if not remove:
                change(_EXCLUDE, _excluding_local)
    if remove:  # Untouched since, a file gets its old bytes back, spacing and all.
        for name, (before, after) in _backups(repository).items():
            is_clean = name in edits and b"memtui" not in (edits[name][1] or b"")
            if is_clean and edits[name][0] == after:
                edits[name] = (after, before)
    return {name: pair for name, pair in edits.items() if pair[0] != pair[1]}


def apply(repository: Repository, edits: Edits) -> None:
    with transaction.locked(repository):
        backups = _backups(repository)
        for name, (before, after) in edits.items():
            if transaction.current(repository, name) != before:
                raise Refusal(f"{name} has changed since it was read; nothing was changed")
            first, last = backups.pop(name, (before, before))
            if b"memtui" in (after or b"") and last == before and b"memtui" not in (first or b""):
                backups[name] = (first, after)
        record = (
            transaction.current(repository, _BACKUPS),
            json.dumps(transaction.to_json(backups)).encode(),
        )
        transaction.apply(repository, transaction.Plan(edits | {_BACKUPS: record}, {}))
    for name, (_, after) in edits.items():
        folder = os.path.dirname(repository.locate(name))
        if after is None and os.path.isdir(folder) and not os.listdir(folder):
            os.removedirs(folder)


def _real(repository: Repository, name: str) -> str:
    """Through a link, so that it stays one; but never out of the repository."""
    if os.path.isabs(name) or name == _EXCLUDE:
        return name
    if not repository.contains(repository.locate(name)):
        raise Refusal(f"{name} is a link that leads out of the repository")
    return repository.target(repository.locate(name)).path


def _backups(repository: Repository) -> Edits:
    try:
        return dict(
            transaction.from_json(json.loads(transaction.current(repository, _BACKUPS) or b"{}"))
        )
    except ValueError:
        return {}


def _excluding_local(data: bytes | None) -> bytes:
    data = data or b""
    line = f"/{_CLAUDE_LOCAL}\n".encode()
    return data if line in data else data + b"\n" * (data[-1:] not in (b"", b"\n")) + line


def _merged(name: str, data: bytes | None, ours: dict[str, Any], remove: bool) -> bytes | None:
    text = decode(data or b"")
    is_toml = name.endswith(".toml")
    settings: Any = tomlkit.parse(text) if is_toml else _json(text)
    before = json.dumps(settings, default=str)
    for section, entries in ours.items():
        if not isinstance(entries, dict):
            if not remove:
                settings.setdefault(section, entries)
            continue
        own = settings.setdefault(section, tomlkit.table(True) if is_toml else {})
        if not isinstance(own, dict):
            raise Refusal(f"`{section}` should hold names and their settings")
        for key in list(own) if section == "hooks" else ():
            if not isinstance(own[key], list):  # A switch, such as Gemini's `enabled`.
                if key in entries:
                    raise Refusal(f"`hooks.{key}` should be a list")
                continue
            kept = [handler for handler in map(_without_ours, own[key]) if handler]
            if kept != own[key] and (
                remove or key not in entries or entries[key][0] not in own[key]
            ):
                own[key] = kept
                if not kept:
                    del own[key]
        for key, value in entries.items():
            if remove:
                own.pop(key, None) if section != "hooks" else None
            elif section != "hooks":
                own.setdefault(key, value)
            elif value[0] not in own.setdefault(key, []):
                own[key] += value
        if not own:
            del settings[section]
    if json.dumps(settings, default=str) == before:
        return data
    if remove and set(settings) <= {"version"}:
        return None
    indent = re.search(r'(?m)^([ \t]+)"', text)
    written = (
        tomlkit.dumps(settings)
        if is_toml
        else json.dumps(settings, indent=indent[1] if indent else 2, ensure_ascii=False) + "\n"
    )
    return (written.replace("\n", "\r\n") if b"\r\n" in (data or b"") else written).encode()


def _json(text: str) -> dict[str, Any]:
    try:
        settings = json.loads(text if text.strip() else "{}")
    except json.JSONDecodeError as error:
        hint = "; memtui cannot keep comments" * text.startswith(("//", "/*"), error.pos)
        raise Refusal(f"line {error.lineno} is not valid JSON: {error.msg}{hint}") from None
    if not isinstance(settings, dict):
        raise Refusal("it should be one JSON object")
    return settings


def _without_ours(handler: Any) -> Any:
    """Someone may have put a hook of their own in the same group as ours."""
    if not isinstance(handler, dict):
        return handler
    if isinstance(handler.get("hooks"), list):
        kept = [hook for hook in handler["hooks"] if _without_ours(hook)]
        return {**handler, "hooks": kept} if kept or not handler["hooks"] else None
    return None if "memtui hook " in str(handler.get("command") or handler.get("bash")) else handler
