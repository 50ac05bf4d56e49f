"""Reads a team's instruction file as its sections."""

from collections.abc import Callable

from memtui.store.formats import host_text, loose_front_matter, managed_block
from memtui.store.formats.candidate import Candidate, Reading
from memtui.store.text import sections
from memtui.store.text.sections import Section


def sections_of(text: str, down_to: str | None = None, like: str = "") -> list[Section]:
    """Return a file's sections, less its front matter and memtui's synced block."""
    gaps = []
    if span := managed_block.span(text):
        first, last = (text.count("\n", 0, offset) + 1 for offset in span)
        gaps.append(range(first, last + 1))
    return sections.cut(_own(text), gaps, down_to, like and _own(like))


def _own(text: str) -> str:
    return loose_front_matter.blanked(managed_block.blanked(text))


def read(path: str, text: str, exists: Callable[[str], bool], like: str = "") -> Reading:
    """Read each section as a candidate. One that only includes other files says nothing itself."""
    candidates, problems, includes = [], [], []
    for section in sections_of(text, like=like):
        pointers = set()
        for name, included in host_text.includes(path, section.body):
            if exists(included):
                includes.append(included)
                pointers.add(f"@{name}")
            else:
                problems.append(
                    f"line {section.first}: @{name} was not followed: there is no such file"
                )
        if not (pointers and pointers.issuperset(section.body.split())):
            candidates.append(Candidate.of_section(section))
    return Reading(candidates, problems, includes)
