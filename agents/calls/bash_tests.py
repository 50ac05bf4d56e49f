"""Decides Bash's simple tests. None is "cannot tell"."""

import os
from collections.abc import Iterator, Sequence
from fnmatch import fnmatchcase

from memtui.agents.calls.bash_syntax import Node, text_of
from memtui.agents.calls.bash_words import Expander
from memtui.agents.calls.running import Script
from memtui.agents.calls.runs import UNKNOWN, Word, locate

_ON_DISK = {"-e": os.path.exists, "-f": os.path.isfile, "-d": os.path.isdir, "-L": os.path.islink}
_EXPRESSIONS = ("binary_expression", "unary_expression", "parenthesized_expression")


def words_of(nodes: Sequence[Node], expand: Expander) -> Iterator[Word]:
    """Yield the operators and operands between a test's brackets."""
    for node in nodes:
        if node.type in _EXPRESSIONS:
            yield from words_of(node.children, expand)
        elif node.type in ("regex", "extglob_pattern") and set(text_of(node)) & set("$`'\"("):
            yield Word(UNKNOWN)  # The grammar has not looked inside it.
        else:
            yield expand.value(node)


def decide(
    words: Sequence[Word], script: Script, folder: str, *, has_globs: bool = False
) -> bool | None:
    """Return whether a test holds. With `has_globs`, as in `[[`, its right side is a pattern."""
    values = [word.value for word in words]
    if any(UNKNOWN in word.value or (word.glob and not has_globs) for word in words):
        return None
    match values:
        case [left, "=" | "==" | "!=" as sign, right]:
            glob = words[2].glob
            if "[" in glob:
                return None
            return (fnmatchcase(left, glob) if glob else left == right) == (sign != "!=")
        case ["!", _, *_] if len(values) < 5 and not {"&&", "||", "-a", "-o"} & {*values}:
            holds = decide(words[1:], script, folder, has_globs=has_globs)
            return None if holds is None else not holds
        case ["-z" | "-n" as flag, text]:
            return bool(text) == (flag == "-n")
        case [flag, name] if flag in _ON_DISK and name:
            path = locate(folder, name)
            if UNKNOWN not in path and not script.files.may_have_changed(path):
                return _ON_DISK[flag](path)
    return None


def fits(value: str, patterns: Sequence[Word]) -> bool | None:
    """Return whether a value takes the branch of a `case` that has these patterns."""
    if UNKNOWN in value or any(UNKNOWN in word.value or "[" in word.glob for word in patterns):
        return None
    return any(fnmatchcase(value, w.glob) if w.glob else value == w.value for w in patterns)
