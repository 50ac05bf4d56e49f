"""Works out when a rule file's own host applies it: always, for some globs, or on request."""

import re
from collections.abc import Mapping
from typing import Any, NamedTuple

from memtui.store.entries.schema import Fields, validated

_GLOB_KEYS = ("paths", "globs", "applyto", "filematchpattern")
MODE_KEYS = ("inclusion", "trigger")
KEYS = {*_GLOB_KEYS, *MODE_KEYS, "alwaysapply"}
_DESCRIPTIVE = {
    *("description", "name", "title", "tags", "category", "priority", "version", "license"),
    *("author", "owner", "date", "created", "updated", "last_updated", "generated", "source"),
}
_RULESYNC = {"root", "targets", "cursor", "claudecode", "copilot", "agentsmd", "antigravity"}
_ON_REQUEST_BY_DEFAULT = re.compile(r"(?i)\.mdc$|\.instructions\.md$|(?:^|/)\.windsurf/rules/")
_FOR_ONE_MODE = re.compile(r"(?:^|/)\.roo/rules-")
_RULESYNC_HOSTS = {"claudecode": "claude", "codexcli": "codex", "geminicli": "gemini"}


class Activation(NamedTuple):
    globs: tuple[str, ...] = ()
    """Empty for its whole folder."""
    is_on_request: bool = False
    unknown_keys: tuple[str, ...] = ()
    """Keys that may limit it in a way that memtui cannot, so that it is only offered."""
    hosts: tuple[str, ...] = ()
    """The hosts that its front matter names."""


def of(path: str, fields: Mapping[str, Any]) -> Activation:
    """Return the activation of the rule file at `path`, given its front matter."""
    known, hosts = KEYS | _DESCRIPTIVE, tuple[str, ...]()
    if "/.rulesync/" in f"/{path}":
        known |= _RULESYNC
        targets = validated(Fields, {"agents": fields.get("targets") or ()}).agents
        if not {"*", "agentsmd"} & {*targets}:
            hosts = tuple(_RULESYNC_HOSTS.get(target, target) for target in targets)
    written = next((fields[key] for key in _GLOB_KEYS if fields.get(key)), ())
    globs = tuple(glob.strip("\"'") for glob in validated(Fields, {"match": written}).match)
    mode = next((str(fields[key]).lower() for key in MODE_KEYS if key in fields), None)
    if mode is not None:
        is_always = mode in ("always", "always_on")
        is_applied = is_always or (mode in ("filematch", "glob") and bool(globs))
    else:
        is_always = str(fields.get("alwaysapply", "")).lower() in ("true", "yes")
        waits = "alwaysapply" in fields or _ON_REQUEST_BY_DEFAULT.search(path)
        is_switched_off = "/.clinerules/" in f"/{path}" and fields.get("paths") == []
        is_applied = is_always or bool(globs) or not (waits or is_switched_off)
    unknown = tuple(sorted(fields.keys() - known))
    is_on_request = bool(not is_applied or unknown or _FOR_ONE_MODE.search(path))
    return Activation(() if is_always else globs, is_on_request, unknown, hosts)
