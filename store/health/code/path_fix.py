"""Rewrites the paths that an entry cites, where it spells out exactly a path that has moved."""

import posixpath
import re
from collections.abc import Iterator, Sequence

from memtui.store.entries.entry import Entry
from memtui.store.entries.evidence import cited_file
from memtui.store.health.finding import Move
from memtui.store.repo import pathname, references
from memtui.store.text import links

# Links come first, and whole, so that a label is never taken for a mention of its own.
_PIECE = re.compile(
    r"(?m)\[(?P<label>(?:[^\[\]]|\[[^\[\]]*+\])*+)\]\((?P<target>[^\s()#?]++)(?P<rest>[^()\n]*+)\)"
    r"|^ *+\[[^\]\n]++\]:.*|\[[^\[\]]*+\]|<a\s(?s:.{0,1000}?)</a>"
    r"|(?P<ticks>`++)(?P<code>[^`\n]++)(?P=ticks)|(?P<word>[^\s`\[]++)(?!\[)|[^\s`\[]++"
)
_LINE = r"(?::\d[\d:-]*+|#[\w-]++)?"
_IN_CODE = re.compile(rf"[\"']?(?P<name>.+?){_LINE}[\"']?[.,;]?")
_IN_PROSE = re.compile(rf"[(\"'“‘]*+(?P<bold>\**+)(?P<name>.+?){_LINE}(?P=bold)[)\"'”’.,;:!?]*")
_WORDS_AROUND = 4


def respelled(entry: Entry, moves: Sequence[Move]) -> Entry:
    """Return the entry with each moved path in its text and sources replaced by the new one."""
    speller = _Speller(entry, moves)
    if entry.in_file:
        return entry._replace(body=speller.text(entry.body))
    return entry._replace(
        title=speller.text(entry.title),
        body=speller.text(entry.body),
        why=speller.text(entry.why),
        sources=tuple(map(speller.source, entry.sources)),
    )


def preview(entry: Entry, moves: Sequence[Move]) -> Iterator[str]:
    """Yield the words of each line that `respelled` changes, before and after."""
    for pair in zip(_lines(entry), _lines(respelled(entry, moves)), strict=True):
        if pair[0] != pair[1]:
            old, new = (line.split() for line in pair)
            start, end = _unshown(old, new), _unshown(old[::-1], new[::-1])
            for label, words in (("before:", old), ("after: ", new)):
                shown = ["…"] * bool(start) + words[start : len(words) - end] + ["…"] * bool(end)
                yield " ".join([label, *shown])


def _unshown(old: Sequence[str], new: Sequence[str]) -> int:
    """Return how many opening words are too far from the first change to be shown."""
    changed = (n for n, (one, other) in enumerate(zip(old, new, strict=False)) if one != other)
    return max(next(changed, 0) - _WORDS_AROUND, 0)


def _lines(entry: Entry) -> list[str]:
    cited = (source.get("resource", "") for source in entry.sources)
    return "\n".join([entry.title, entry.body, entry.why, *cited]).split("\n")


class _Speller:
    def __init__(self, entry: Entry, moves: Sequence[Move]) -> None:
        self._moves, self._scope = dict(moves), entry.scope
        self._links_from = pathname.parent(entry.path) if entry.in_file else entry.scope

    def text(self, text: str) -> str:
        return _PIECE.sub(self._piece, text)

    def source(self, source: dict[str, str]) -> dict[str, str]:
        resource = source.get("resource", "")
        if now := self._moves.get(path := cited_file(resource)):
            return source | {"resource": now + resource.removeprefix(path)}
        return source

    def _piece(self, found: re.Match[str]) -> str:
        if found["target"]:
            return self._link(found["label"], found["target"], found["rest"]) or found[0]
        if found["code"]:
            code = re.sub(r"\S+", lambda word: self._word(word[0], _IN_CODE), found["code"])
            return found["ticks"] + code + found["ticks"]
        return self._word(found[0], _IN_PROSE) if found["word"] else found[0]

    def _word(self, word: str, shape: re.Pattern[str]) -> str:
        found = shape.fullmatch(word) if "/" in word or "." in word else None
        # Without a slash or a dot, `docs` is a word like any other.
        if not (found and references.path_names(found["name"])):
            return word
        return word[: found.start("name")] + self._name(found["name"]) + word[found.end("name") :]

    def _name(self, name: str) -> str:
        """Respell a path from the entry's folder or from the root, and leave any other name."""
        path, slash = name.removeprefix("./").removesuffix("/"), "/" * name.endswith("/")
        for folder in (self._scope, ""):
            if now := self._moves.get(pathname.join(folder, path)):
                if not pathname.within(pathname.parent(now), folder):
                    return now + slash
                return "./" * name.startswith("./") + pathname.below(now, folder) + slash
        return name

    def _link(self, label: str, target: str, rest: str) -> str:
        """Return the link as it leads to the new path, or "" unless all of it can follow."""
        old = posixpath.normpath(posixpath.join(self._links_from, target)).lstrip("/")
        if not (now := self._moves.get(old)):
            return ""
        slash = "/" * target.endswith("/")
        link = f"]({'/' * target.startswith('/')}{now.replace(' ', '%20')}{slash}{rest})"
        link = links.rebased(link, "", self._links_from)
        if label.strip("`") == target:
            return f"[{label.replace(target, link[2 : -len(rest) - 1])}{link}"
        label = self.text(label)
        for name in references.path_names(label):
            if f"/{old}".endswith(f"/{name}") and not f"/{now}".endswith(f"/{name}"):
                return ""
        return f"[{label}{link}"
