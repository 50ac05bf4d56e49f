"""Reads AGENTS.md, CLAUDE.md, GEMINI.md, and any other Markdown that is a list of points."""

import re
from collections.abc import Callable, Iterator

from memtui.store.formats import host_text, loose_front_matter, stubs
from memtui.store.formats.candidate import Candidate, Reading
from memtui.store.formats.markdown_split import LEANS_BACK, Point, points

_ORDER = re.compile(r"(?:Always|Never|Avoid|Use|No|Do not|Don't|Prefer|We use|Keep)\b")


def read(path: str, text: str, exists: Callable[[str], bool], type: str = "") -> Reading:
    candidates, problems, includes = [], [], []
    for point in points(loose_front_matter.take(text)[1]):
        pointers = set()
        for name, included in host_text.includes(path, point.text):
            if exists(included):
                includes.append(included)
                pointers.add(f"@{name}")
            else:
                problems.append(
                    f"line {point.first}: @{name} was not followed: it is no file of the repository"
                )
        kept = [line for line in point.text.split("\n") if line.strip() not in pointers]
        if body := "\n".join(kept).strip("\n"):
            reason = stubs.why_left_out(body, pointers)
            parts = _rules_in(point._replace(text=body))
            candidates += [Candidate.of(part, type)._replace(left_out=reason) for part in parts]
    return Reading(candidates, problems, includes)


def _rules_in(point: Point) -> Iterator[Point]:
    """Split a point that is one long line of rules into sentences; yield any other whole."""
    sentences = re.split(r"(?<=[\w)`]\.)(?<!etc\.)(?<!e\.g\.) (?=[A-Z])", point.text)
    is_list = sum(bool(_ORDER.match(sentence)) for sentence in sentences) >= 4
    if point.headings or "\n" in point.text or not is_list:
        yield point
        return
    parts: list[str] = []
    for sentence in sentences:
        if parts and LEANS_BACK.match(sentence):
            parts[-1] += f" {sentence}"
        else:
            parts.append(sentence)
    yield from (point._replace(text=part) for part in parts)
