"""Tells for which paths a host surely loads a rule file. Where hosts might differ, for none."""

import re
from collections.abc import Sequence

from memtui.store.errors import Refusal
from memtui.store.formats import host_files
from memtui.store.repo import globs, pathname
from memtui.store.text import front_matter

# Escapes, negation, classes and groups, on which the hosts' glob libraries disagree.
_DOUBTFUL = frozenset("\\![](){},\"' ")


class RuleReach:
    """A rule file is always loaded, or after a read of a file that matches one of its globs."""

    def __init__(self, patterns: Sequence[str] = (), *, is_always: bool = False) -> None:
        self.is_always = is_always
        self.patterns = () if any(glob.startswith("!") for glob in patterns) else patterns

    def matches(self, path: str) -> bool:
        return any(_DOUBTFUL.isdisjoint(glob) and _fits(glob, path) for glob in self.patterns)


def of(folder: str, text: str) -> RuleReach:
    """Return the reach of a file with this text in one of the hosts' folders of rules."""
    block = front_matter.find(text := text.replace("\r\n", "\n"))
    if not (block and text.startswith("---")):
        return RuleReach(is_always=folder == host_files.CLAUDE_RULES and not text.startswith("---"))
    if folder == host_files.CURSOR_RULES:
        return _in_cursor(block.head)
    from memtui.store.text import yaml_keys

    try:
        fields = yaml_keys.read(block.head)
    except Refusal:
        return RuleReach()
    if folder == host_files.CLAUDE_RULES:
        written = fields.get("paths")
        if written is None:
            return RuleReach(is_always=True)
        return RuleReach([*map(str, written)] if isinstance(written, list) else _split(written))
    patterns = [] if "excludeagent" in fields else _split(fields.get("applyto", ""))
    return RuleReach(patterns, is_always=patterns == ["**"])


def _in_cursor(head: str) -> RuleReach:
    """Cursor reads its front matter line by line, not as YAML."""
    if "---" in head or " #" in head:
        return RuleReach()
    fields = dict(re.findall(r"(?m)^(\w+):[ \t]*+(.*)", head))
    is_always = fields.get("alwaysApply", "").strip() == "true"
    return RuleReach(_split(fields.get("globs", "")), is_always=is_always)


def _split(listed: object) -> list[str]:
    is_plain = isinstance(listed, str) and "{" not in listed
    return [glob.strip() for glob in str(listed).split(",") if glob.strip()] if is_plain else []


def _fits(glob: str, path: str) -> bool:
    """Whether the glob matches the whole path from the root, with no wildcard for a hidden name."""
    if f"/{glob}".endswith("/**/*"):  # Every library takes these for the same files.
        glob = glob.removesuffix("/*")
    parts = glob.split("/")
    if {"", "."} & {*parts} or any(s[:1] == "." and s not in parts for s in path.split("/")):
        return False
    # To gitignore, a glob that matches a folder takes in its files. To other libraries it does not.
    by_its_folder = parts[-1] != "**" and globs.fits([f"/{glob}"], pathname.parent(path))
    return globs.fits([f"/{glob}"], path) and not by_its_folder
