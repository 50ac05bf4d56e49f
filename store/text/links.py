"""Finds the relative links in Markdown, and keeps them working when the text changes folder."""

import posixpath
import re
from collections.abc import Callable

from memtui.store.text import markdown

# A code span comes first, so that what looks like a link inside one is passed over.
_LINK = (
    r"(?m)(?<!`)(`++)[^\n]+?(?<!`)\1(?!`)"
    r"|(?:\]\( *+|^ {0,3}\[(?!\^)[^\]\n]++\]: *+(?=(?:<[^>\n]*+>|\S++) *+(?:$|[\"'(])))"
    r"(?:<(?P<angled>[^<>\n]++)>|(?P<bare>(?:[^\s()<]|\([^\s()]*+\))++))"
    r"|<(?:a|img|source)\s[^<>]{0,500}?\b(?:href|src)=[\"'](?P<quoted>[^\"'\n]++)"
    r"|(?<!\S)@(?P<included>[^\s@]+?\.(?:mdc?|mdx|markdown|txt))(?![\w/-])"
)
_NOT_IN_A_REPOSITORY = r"//|[#?~${]|[A-Za-z][\w+.-]*:"
# Hosts include a file of any kind, also from inside emphasis.
_MENTION = (
    r"(?<!`)(`++)[^\n]+?(?<!`)\1(?!`)|(?<![^\W_])(?<!/)(?P<name>@[^\s`]*[^\s`.,;:!?)\]*_'\"])"
)


def rebased(text: str, from_folder: str, to_folder: str) -> str:
    """Return the text with each relative link and include leading from `to_folder` to its file."""
    if from_folder == to_folder:
        return text

    def moved(path: str, is_bare: bool) -> str:
        start, end = _steps(to_folder), _steps(posixpath.join(from_folder, path))
        shared = len(posixpath.commonprefix([start, end]))
        up = [".."] * (len(start) - shared)
        new = "/".join(up + end[shared:]) or "."
        if path.startswith("./") and not new.startswith("."):
            new = f"./{new}"
        return (new.replace(" ", "%20") if is_bare else new) + "/" * path.endswith("/")

    return _with_paths(text, moved)


def foreign(text: str, folder: str, prefix: str) -> str:
    """Return another repository's text with `prefix` before its links, and no include left.

    An `@name` becomes code, which no host follows.
    """

    def marked(path: str, _: bool) -> str:
        return prefix + posixpath.normpath(posixpath.join(folder, path)).lstrip("/")

    def as_code(prose: str) -> str:
        return re.sub(_MENTION, lambda found: f"`{found[0]}`" if found["name"] else found[0], prose)

    return markdown.outside_blocks(_with_paths(text, marked, _NOT_IN_A_REPOSITORY), as_code)


def targets(text: str, folder: str) -> set[str]:
    """Return the paths, from the root, that the relative links of a text in this folder lead to."""
    from urllib.parse import unquote

    found = set()

    def note(path: str, _: bool) -> str:
        found.add(posixpath.normpath(posixpath.join(folder, unquote(path))))
        return path

    _with_paths(text, note)
    return found


def _steps(path: str) -> list[str]:
    return [step for step in posixpath.normpath(path).split("/") if step != "."]


def _with_paths(
    text: str, change: Callable[[str, bool], str], skipped: str = f"/|{_NOT_IN_A_REPOSITORY}"
) -> str:
    if not any(sign in text for sign in ("](", "]:", "<", "@")):
        return text

    def link(found: re.Match[str]) -> str:
        if not (kind := found.lastgroup) or re.match(skipped, found[kind]):
            return found[0]
        path = re.split("[#?]", found[kind])[0]
        at = found.start(kind) - found.start()
        return found[0][:at] + change(path, kind == "bare") + found[0][at + len(path) :]

    return markdown.outside_blocks(text, lambda prose: re.sub(_LINK, link, prose))
