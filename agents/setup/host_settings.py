"""Puts memtui's settings into a host's JSON or TOML, or takes them out, and keeps all the rest."""

import json
import re
from typing import Any

import tomlkit
from tomlkit.exceptions import TOMLKitError

from memtui.store.errors import Refusal
from memtui.store.text.plain import decode

UNREADABLE = (ValueError, TypeError, AttributeError, RecursionError, TOMLKitError, Refusal)
"""What `merged` raises for a file of an unexpected shape."""


def merged(name: str, data: bytes | None, ours: dict[str, Any], *, remove: bool) -> bytes | None:
    """Return the file's bytes with our settings added or removed; None if it should not exist."""
    text = decode(data or b"")
    is_toml = name.endswith(".toml")
    settings: Any = tomlkit.parse(text) if is_toml else _parse_json(text)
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


def _merge_section(settings: Any, section: str, ours: dict[str, Any], remove: bool) -> None:
    theirs = settings[section]
    if not isinstance(theirs, dict):
        raise Refusal(f"`{section}` should hold names and their settings")
    if section == "hooks":
        _merge_hooks(theirs, ours, remove)
    else:
        for key, value in ours.items():
            if remove:
                theirs.pop(key, None)
            else:
                theirs.setdefault(key, value)
    if not theirs:
        del settings[section]


def _merge_hooks(hooks: dict[str, Any], ours: dict[str, Any], remove: bool) -> None:
    for event, handlers in list(hooks.items()):
        if not isinstance(handlers, list):  # A switch, such as Gemini's `enabled`.
            if event in ours:
                raise Refusal(f"`hooks.{event}` should be a list")
            continue
        is_current = not remove and event in ours and ours[event][0] in handlers
        kept = [handler for handler in map(_without_ours, handlers) if handler]
        if is_current or kept == handlers:
            continue
        if kept:
            hooks[event] = kept
        else:
            del hooks[event]
    if not remove:
        for event, handlers in ours.items():
            if handlers[0] not in hooks.setdefault(event, []):
                hooks[event] += handlers


def _without_ours(handler: Any) -> Any:
    """Return the handler without memtui's hooks, or None if nothing else is in it.

    Someone may have put a hook of their own in the same group as ours.
    """
    if not isinstance(handler, dict):
        return handler
    if isinstance(handler.get("hooks"), list):
        kept = [hook for hook in handler["hooks"] if _without_ours(hook)]
        return {**handler, "hooks": kept} if kept or not handler["hooks"] else None
    return None if "memtui hook " in str(handler.get("command") or handler.get("bash")) else handler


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
