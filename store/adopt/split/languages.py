"""Finds the programming languages that a heading names, and the globs of their files."""

import fnmatch
import mimetypes
import re
from collections.abc import Collection
from functools import cache

from pygments.lexers import find_lexer_class, get_all_lexers

# Commands, queries and data are written in files of every kind, and in none.
_USED_ANYWHERE = ("shell", "sql", "data", "configs", "special", "graphql", "diff", "make", "html")
_NOT_CODE = (*_USED_ANYWHERE, "markup", "textfmts", "templates")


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
def is_code(ending: str) -> bool:
    """Whether files with this ending, such as `fs`, hold a programming language."""
    names = [name for name, globs in _globs().items() if f"*.{ending}" in globs]
    modules = {find_lexer_class(name).__module__.rpartition(".")[2] for name in names}
    return bool(modules) and modules.isdisjoint(_NOT_CODE)


def is_unlisted(ending: str) -> bool:
    """Whether nobody has listed this kind of file, as with a young language's."""
    is_lexed = any(f"*.{ending}" in globs for globs in _globs().values())
    return ending.isalnum() and not (is_lexed or f".{ending}" in mimetypes.types_map)


@cache
def _globs() -> dict[str, tuple[str, ...]]:
    return {name: globs for name, _, globs, _ in get_all_lexers(plugins=False) if globs}
