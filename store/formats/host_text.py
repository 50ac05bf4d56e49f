"""Reads what agents' own instruction files already say. Hooks use it, so it imports little."""

import os
import posixpath
import re
import zlib

from memtui.store.entries.entry import Entry
from memtui.store.repo import pathname
from memtui.store.repo.repository import Repository

BEGIN, END = "<!-- memtui:begin", "<!-- memtui:end"
_MOST_BYTES = 4 * 1024 * 1024
_MOST_FILES = 50


def includes(path: str, text: str) -> list[tuple[str, str]]:
    """Each `@name` outside code, with the path it means.

    Only prose counts: `@.env` must never become a proposal, and `@scope/package` is no file.
    """
    if "@" not in text or not (".md" in text or ".txt" in text or ".markdown" in text):
        return []
    from memtui.store.text.markdown import without_code

    prose = without_code(text)
    names = re.findall(r"(?<![^\s(])@([^\s@]+?\.(?:mdc?|mdx|markdown|txt))(?![\w/-])", prose)
    return [
        (name, posixpath.normpath(posixpath.join(pathname.parent(path), name))) for name in names
    ]


def sure_includes(path: str, text: str) -> list[str]:
    """Return the includes that every host follows: between spaces, and not in a comment."""
    text = re.sub(r"(?s)<!--.*?(?:-->|\Z)", " ", text)
    words = set(text.split())
    return [included for name, included in includes(path, text) if f"@{name}" in words]


def as_read(data: bytes) -> str:
    """Return the text of a file's bytes, whatever they are, with Unix line ends."""
    return data.decode("utf-8-sig", "replace").replace("\r\n", "\n")


def loaded(repository: Repository, path: str, *, follow: bool) -> dict[str, str]:
    """The text of a file, and with `follow` of those it includes, by their real paths."""
    texts: dict[str, str] = {}
    waiting = [path]
    while waiting and len(texts) < _MOST_FILES:
        name = waiting.pop()
        on_disk = repository.locate(name)
        if os.path.isfile(on_disk) and (inside := repository.real(on_disk)):
            real = repository.locate(inside)
            if real not in texts:
                with open(real, "rb") as file:
                    texts[real] = file.read(_MOST_BYTES).decode("utf-8-sig", "replace")
                if follow:
                    waiting += [included for _, included in includes(name, texts[real])]
    return texts


def text_of(repository: Repository, path: str) -> str:
    """Return the file's text, or "" if it is not a file of the repository."""
    return "".join(loaded(repository, path, follow=False).values())


def rule_prefix(scope: str) -> str:
    """How the names of the rule files that `sync` writes for a scope begin."""
    words = "-".join(re.findall("[a-z0-9]+", scope.lower()))[-40:].strip("-") or "root"
    # The checksum keeps `a/b` and `a-b` apart.
    return f"memtui-{words}-{zlib.crc32(os.fsencode(scope)) >> 8:06x}"


class Said:
    """Guesses whether some text holds an entry, under any heading. It is only fit for a note."""

    def __init__(self, text: str) -> None:
        self._lines = _lines(text)
        closing_lines = (rest.partition("-->")[0] for rest in text.split(END)[1:])
        self._ids = {token.partition(":")[0] for line in closing_lines for token in line.split()}

    def __contains__(self, entry: Entry) -> bool:
        if entry.id in self._ids:
            return True
        return bool(entry.body) and len(self._lines) > 2 and _lines(entry.body) in self._lines


def _lines(text: str) -> str:
    """Normalise text for matching: no bullets or blank lines, and a newline at each end.

    Only whole lines then match, so `Use uv` is not found in `Never use uvicorn`.
    """
    lines = (" ".join(line.lstrip("\ufeff \t-*+").split()) for line in text.split("\n"))
    return "\n" + "\n".join(filter(None, lines)) + "\n"
