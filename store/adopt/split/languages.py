"""Finds the programming languages that a heading names, and the globs of their files."""

import fnmatch
import re
from collections.abc import Collection
from functools import cache

from pygments.lexers import find_lexer_class, get_all_lexers

# Commands, queries and data are written in files of every kind, and in none.
_USED_ANYWHERE = ("shell", "sql", "data", "configs", "special", "graphql", "diff", "make", "html")


def named_in(heading: str) -> list[str]:
    """Return the languages in a heading, spelled as pygments does: `Go` is one, and `go` is not."""
    names = re.findall(r"Objective-C\+*|[\w#+]+", heading)
    return [name for name in dict.fromkeys(names) if name in _globs()]


def globs_of(language: str, file_names: Collection[str]) -> list[str]:
    """Return the language's globs that match one of these names."""
    if find_lexer_class(language).__module__.rpartition(".")[2] in _USED_ANYWHERE:
        return []
    own = dict.fromkeys((*_globs()[language], *_globs().get(f"{language}++", ())))
    # pygments takes `*.mm`, `*.tsx` and `*.jsx` for other languages, but their authors do not.
    return [g for g in (*own, *(f"{glob}x" for glob in own)) if fnmatch.filter(file_names, g)]


@cache
def _globs() -> dict[str, tuple[str, ...]]:
    return {name: globs for name, _, globs, _ in get_all_lexers(plugins=False) if globs}
