"""Detects lines of an agent's file that speak only of the file, such as "See @AGENTS.md"."""

import re

from memtui.store.formats import host_files
from memtui.store.text.plain import fold

_PREAMBLE = re.compile(
    r"(?i)this (?:file|document) (?:provides|gives|contains) (?:guidance|instructions|context)"
    r" (?:to|for) [\w ,()./-]{1,80}? (?:when |while )?working (?:with|in|on) (?:the )?(?:code in )?"
    r"this (?:repository|repo|project|codebase|directory|package)\b\.?"
)
_NAME = "|".join(map(re.escape, host_files.NESTED))
_FILE = re.compile(rf"\[[^\[\]]*\]\([./]*(?:{_NAME})\)|(?<![\w/@.])[./]*(?:{_NAME})")
_POINTING = {
    *("see", "read", "follow", "refer", "consult", "please", "also", "to", "for", "in", "the"),
    *("and", "all", "full", "more", "this", "file", "project", "repository", "repo", "agent"),
    *("instructions", "guidance", "guidelines", "details", "context", "conventions", "rules"),
}


def why_left_out(text: str, includes: set[str]) -> str:
    """Return why the text is not worth importing, or "" if it says something of its own.

    `includes` are the `@names` that were followed.
    """
    rest, preambles = _PREAMBLE.subn("", fold(text))
    pointers = 0
    for name in includes:
        pointers += rest.count(name)
        rest = rest.replace(name, "")
    rest, named = _FILE.subn("", rest)
    if not set(re.findall(r"\w+", rest.lower())) <= _POINTING:
        return ""
    if pointers or named:
        return "only points to another file of instructions"
    return "only says what the file is for" if preambles else ""
