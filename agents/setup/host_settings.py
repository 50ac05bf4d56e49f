"""Puts memtui's settings into a host's JSON or TOML, or takes them out, and keeps all the rest."""

import json
import re
from collections.abc import Iterator
from typing import Any

import tomlkit
from tomlkit.exceptions import TOMLKitError

from memtui.agents import hosts
from memtui.agents.calls.call import text_in
from memtui.store.errors import Refusal
from memtui.store.text.plain import decode

UNREADABLE = (ValueError, TypeError, AttributeError, RecursionError, TOMLKitError, Refusal)
"""What `merged` raises for a file of an unexpected shape."""
# Hosts refuse a server that has a URL as well as any of these.
_FOR_STDIO = ("command", "args", "cwd", "env", "env_vars", "environment")


def merged(name: str, data: bytes | None, ours: dict[str, Any], *, remove: bool) -> bytes | None:
    """Return the file's bytes with our settings added or removed; None if it should not exist."""
    text = decode(data or b"")
    is_toml = name.endswith(".toml")
    settings = _parse(name, text)
    before = json.dumps(settings, default=str)
    for section, entries in ours.items():
        if isinstance(entries, dict):
            settings.setdefault(section, tomlkit.table(True) if is_toml else {})
            _merge_section(settings, section, entries, remove)
        elif not remove:
            settings.setdefault(section, entries)
    if json.dumps(settings, default=str) == before:
        return data
    if remove and set(settings) <= {"version"}:
        return None
    written = tomlkit.dumps(settings) if is_toml else _dump_json(settings, like=text)
    if data and b"\r\n" in data:
        written = written.replace("\n", "\r\n")
    return written.encode()


def server_url(name: str, data: bytes | None, section: str) -> str:
    """Return the URL of memtui's MCP server in these settings, or "" if it has none."""
    servers = _parse(name, decode(data or b"")).get(section)
    return text_in(servers.get("memtui"), "url", "httpUrl") if isinstance(servers, dict) else ""


def _parse(name: str, text: str) -> Any:
    return tomlkit.parse(text) if name.endswith(".toml") else _parse_json(text)


def _merge_section(settings: Any, section: str, ours: dict[str, Any], remove: bool) -> None:
    theirs = settings[section]
    if not isinstance(theirs, dict):
        raise Refusal(f"`{section}` should hold names and their settings")
    if section == "hooks":
        _merge_hooks(theirs, ours, remove)
    elif remove:
        for key in ours:
            theirs.pop(key, None)
    else:
        _fill_in(theirs, ours)
        if "url" in ours.get("memtui", ()):
            _point_at(theirs["memtui"], ours["memtui"])
    if not theirs:
        del settings[section]


def _point_at(theirs: dict[str, Any], ours: dict[str, Any]) -> None:
    """Make a server's entry the HTTP server's, keeping such settings as its time limits."""
    for key in (*_FOR_STDIO, "httpUrl", "type"):
        if key not in ours:
            theirs.pop(key, None)
    for key, value in ours.items():
        theirs[key] = {**theirs[key], **value} if isinstance(value, dict) else value


def _fill_in(theirs: dict[str, Any], ours: dict[str, Any]) -> None:
    """Add the keys that are missing, at any depth. Someone may have changed the others."""
    for key, value in ours.items():
        if key not in theirs:
            theirs[key] = value
        elif isinstance(value, dict) and isinstance(theirs[key], dict):
            _fill_in(theirs[key], value)


def _merge_hooks(hooks: dict[str, Any], ours: dict[str, Any], remove: bool) -> None:
    for event in {**hooks, **({} if remove else ours)}:
        handlers = hooks.get(event, [])
        if not isinstance(handlers, list):  # A switch, such as Gemini's `enabled`.
            if event in ours:
                raise Refusal(f"`hooks.{event}` should be a list")
            continue
        waiting = [] if remove else list(ours.get(event, ()))
        updated = [*_updated(handlers, waiting), *waiting]
        if updated:
            hooks[event] = updated
        elif handlers:
            del hooks[event]


def _updated(handlers: list[Any], waiting: list[Any]) -> list[Any]:
    """Return the handlers without memtui's, but for the first, whose place `waiting` moves to.

    Nobody else's hook changes its position, by which Codex remembers that it was reviewed.
    """
    kept = []
    for handler in handlers:
        if isinstance(handler, dict) and isinstance(handler.get("hooks"), list):
            # Someone may have put a hook of their own in our group, or narrowed it by a matcher.
            is_place = set(handler) == {"hooks"} and any(map(is_ours, handler["hooks"]))
            inner = list(waiting.pop().get("hooks", ())) if is_place and waiting else []
            group = _updated(handler["hooks"], inner)
            if group or not handler["hooks"]:
                kept.append({**handler, "hooks": group})
        elif not is_ours(handler):
            kept.append(handler)
        elif waiting:
            kept.append(waiting.pop())
    return kept


def is_ours(hook: Any) -> bool:
    """Whether `install` wrote the hook's command, in this version or an earlier one."""
    command = command_of(hook)
    call = re.search(rf"memtui hook ({'|'.join(hosts.NAMES)}) (\w+)", command)
    if not call:
        return False
    earlier = (f"{call[0]} 2>/dev/null {end}" for end in ("|| true", "| grep . || echo '{}'"))
    return command in (hosts.by_name(call[1]).command(call[2]), *earlier)


def hooks_in(handlers: Any) -> Iterator[Any]:
    """Yield an event's hooks, whether or not they are in groups."""
    for handler in handlers if isinstance(handlers, list) else ():
        is_group = isinstance(handler, dict) and "hooks" in handler
        yield from hooks_in(handler["hooks"]) if is_group else [handler]


def command_of(hook: Any) -> str:
    return text_in(hook, "command", "bash")


def _parse_json(text: str) -> dict[str, Any]:
    try:
        settings = json.loads(text if text.strip() else "{}")
    except json.JSONDecodeError as error:
        problem = f"line {error.lineno} is not valid JSON: {error.msg}"
        if text.startswith(("//", "/*"), error.pos):
            problem += "; memtui cannot keep comments"
        raise Refusal(problem) from None
    if not isinstance(settings, dict):
        raise Refusal("it should be one JSON object")
    return settings


def _dump_json(settings: dict[str, Any], like: str) -> str:
    indent = re.search(r'(?m)^([ \t]+)"', like)
    return json.dumps(settings, indent=indent[1] if indent else 2, ensure_ascii=False) + "\n"
