"""Finds what a record says of its own status, to be quoted in its title. It judges nothing."""

import re
from collections.abc import Iterator, Mapping
from itertools import pairwise, takewhile
from typing import Any

from memtui.store.text import sections, titles
from memtui.store.text.markdown import without_blocks
from memtui.store.text.plain import shorten

_NAME = r"(?i:status|state|statut|état|estado|stato|статус|状态|狀態|状態|ステータス|상태)"
_SUCCESSOR = r"(?i:(?:super[sc]eded|replaced|amended|deprecated)[ _-]by)"
_LABELLED = re.compile(rf"(?m)(?:^[-*+>_ ]*+|[·|] *+\**+){_NAME}[*_]*+ ?(?:[:：]|\.\*\*)([^·|\n]+)")
_LABEL = re.compile(r"[-*+ ]*+[^:：\n]{1,30}[:：]|\|")
_WIDTH = 200


def titled(title: str, status: str) -> str:
    return f"{title} [{status}]" if status and status not in title else title


def named(text: str, fields: Mapping[str, Any]) -> str:
    """Return what is labelled as the status: in front matter, a line, a table or a section."""
    stated = [_flat(value) for key, value in fields.items() if re.fullmatch(_NAME, key) and value]
    stated += [f"{k} {_flat(v)}" for k, v in fields.items() if re.fullmatch(_SUCCESSOR, k) and v]
    text = without_blocks(text)
    in_sections = (body for name, body in _parts(text) if re.fullmatch(rf"\W*{_NAME}\W*", name))
    in_lines = (found[1] for found in _LABELLED.finditer(text))
    preamble = next(_parts(text))[1]
    stated.append(next(filter(None, (*in_sections, *_cells(preamble), *in_lines)), ""))
    return _quoted(stated)


def of_record(text: str, fields: Mapping[str, Any]) -> str:
    """Return a decision record's status, with any notice above its first subheading.

    Where no label is known, the record's head is quoted: that is where every layout puts it.
    """
    (_, preamble), *rest = _parts(without_blocks(text))
    lines = [line for line in preamble.split("\n") if re.search(r"\w", line)]
    if status := named(text, fields):
        labelled = rf"\W*+{_SUCCESSOR}"
        notices = [
            line
            for line in lines
            if re.match(labelled, line)
            or (line.startswith((">", "**", "~~")) and not _LABEL.match(line.lstrip("> ")))
            or (line.startswith(">") and not _LABELLED.match(line))
        ]
        return _quoted([status, *notices])
    head = [f"{key}: {_flat(value)}" for key, value in fields.items() if key != "title" and value]
    lines = [line for line in _unwrapped(preamble) if re.search(r"\w", line)]

    def is_brief(line: str) -> bool:
        return len(line) <= _WIDTH or line.startswith(">")

    if not rest:  # No heading ends its head, so its first long paragraph does.
        lines = list(takewhile(is_brief, lines)) if lines[1:] else []
    head = list(filter(is_brief, head + lines))
    short = [f"{name}: {body}" for name, body in rest[:2] if 0 < len(titles.plain(body)) <= 80]
    return _quoted([*short[:1], *head, *short[1:]])


def _unwrapped(text: str) -> Iterator[str]:
    """Yield the text's lines, with a paragraph as one unless it opens with a label."""
    lines = text.split("\n")
    for block in sections.blocks(text):
        own = lines[block.first - 1 : block.last]
        is_prose = block.kind == "paragraph" and not _LABEL.match(own[0])
        yield from [" ".join(own)] if is_prose else own


def _parts(text: str) -> Iterator[tuple[str, str]]:
    """Yield the text above the first subheading, then each heading with its own text."""
    lines = text.split("\n")
    headings = sections.headings(text)
    if headings and headings[0].level == 1:
        title = headings.pop(0)
        lines[title.first - 1 : title.last] = [""] * (title.last - title.first + 1)
    for heading, following in pairwise([None, *headings, None]):
        own = lines[heading.last if heading else 0 : following.first - 1 if following else None]
        said = re.sub(r"(?s)<!--.*?(?:-->|\Z)", "", "\n".join(own)).strip()
        yield heading.text if heading else "", said


def _cells(text: str) -> Iterator[str]:
    """Yield the cell below a table's label for the status, or the one beside it."""
    rows = [
        [titles.plain(cell) for cell in line.strip().strip("|").split("|")]
        for line in text.split("\n")
        if line.startswith("|") and not re.fullmatch(r"[|: ]*+-[-|: ]*", line)
    ]
    for row, below in pairwise([*rows, []]):
        for at, cell in enumerate(row):
            if re.fullmatch(rf"{_NAME}\W*", cell):
                if len(row) > 2 or at:
                    yield from below[at : at + 1]
                elif row is rows[0] and len(rows) == 2:  # It could be read either way.
                    yield " ".join(row[1:] + below)
                else:
                    yield from row[1:]


def _flat(value: object) -> str:
    return ", ".join(map(str, value)) if isinstance(value, list) else str(value)


def _quoted(said: list[str]) -> str:
    lines = (titles.plain(line).strip("-*+>|_ ") for text in said for line in text.split("\n"))
    return shorten("; ".join(dict.fromkeys(filter(None, lines))), _WIDTH)
