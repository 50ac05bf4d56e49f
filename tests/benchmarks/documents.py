"""Holds promises about whole documents against a folder of real instruction files.

    python -m benchmarks.documents FOLDER    # from tests/; FOLDER holds a folder per repository

Each file becomes the AGENTS.md of an empty repository, once for each of `CHECKS`.
"""

import re
import subprocess
import sys
import tempfile
from collections import Counter
from pathlib import Path

from markdown_it import MarkdownIt

from memtui.store.api import Memory
from memtui.store.errors import Refusal
from memtui.store.formats import host_files, loose_front_matter
from memtui.store.slices import slice_text
from memtui.store.text import sections, titles
from memtui.store.text.plain import decode, visible

FILE = "AGENTS.md"
MOST_GROWTH = 0.10
_MARKER = re.compile(r"(?m)^<!-- (?:memtui:(?:begin|end)|prettier-ignore-)[^\n]*-->\r?\n(?:\r?\n)?")
_PARSER = MarkdownIt("commonmark").enable("table")


class BrokenPromiseError(Exception):
    pass


def structure(text):
    """A document's headings, with their levels, and its other blocks, in order."""
    text = loose_front_matter.blanked(_MARKER.sub("", text.lstrip("\ufeff").replace("\r\n", "\n")))
    return [
        (token.type, token.tag, token.info, " ".join(token.content.split()))
        for token in _PARSER.parse(text)
    ]


def sync_keeps_meaning(root):
    """Import, approve and sync change no meaning, and add little. Returns what it counted."""
    before = (root / FILE).read_bytes().decode()
    memory = Memory.open(root)
    if proposals := memory.files.bring_in().outcome.entries:
        memory.approve(*proposals, keep_secret=True)
    if problems := memory.files.sync(["agents"], remove_originals=True).problems:
        raise BrokenPromiseError(problems[0])
    after = (root / FILE).read_bytes().decode()
    old, new = structure(before), structure(after)
    if old != new:
        pairs = zip([*old, None], [*new, None], strict=False)
        raise BrokenPromiseError(
            "{!s:.150} became {!s:.150}".format(*next(p for p in pairs if p[0] != p[1]))
        )
    size, grown = len(before.encode()), len(_MARKER.sub("", after).encode())
    if grown > size * (1 + MOST_GROWTH) + 2:
        raise BrokenPromiseError(f"it grew from {size} to {grown} bytes")
    if memory.files.sync(apply=False).files:
        raise BrokenPromiseError("a second sync would change it")
    return {
        "sections": len(proposals),
        "in the block": after.count("<!-- memtui:end section"),
        "bytes before": size,
        "after, less markers": grown,
        "with markers": len(after.encode()),
    }


def slice_has_every_line(root):
    """Read in place, each line but a comment is in the slice, in order. A heading is a trail."""
    text = loose_front_matter.blanked(decode((root / FILE).read_bytes()))
    told = slice_text.render(Memory.open(root).context("."))
    headings = sections.headings(text)
    in_headings = {n for heading in headings for n in range(heading.first, heading.last + 1)}
    comments = (block for block in sections.blocks(text) if block.kind == "html_block")
    unsaid = in_headings | {n for block in comments for n in range(block.first, block.last + 1)}
    lines = [line.rstrip() for n, line in enumerate(text.split("\n"), 1) if n not in unsaid]
    at = 0
    # An include stands for the file that it names, which here is this one.
    for line in (line for line in lines if line and line != f"@{FILE}"):
        if (at := told.find(visible(line), at)) < 0:
            raise BrokenPromiseError(f"the slice lacks {line:.150}")
    if missing := [h.text for h in headings if h.text not in titles.plain(told) + told]:
        raise BrokenPromiseError(f"the slice lacks the heading {missing[0]:.150}")
    return {"lines": sum(map(bool, lines)) + len(headings)}


def archiving_can_be_taken_back(root):
    """Archiving a section and undoing it gives the same bytes. Restoring it is only counted."""
    before, memory = (root / FILE).read_bytes(), Memory.open(root)
    found = [s for s in memory.entries(origin="files") if not s.in_file.generated]
    chosen, restored = found[:: max(len(found) // 2, 1)], 0
    for section in chosen:
        (archived,) = memory.archive(section).entries
        memory.restore(archived)
        restored += (root / FILE).read_bytes() == before
        memory.undo()
        memory.undo()
        if (root / FILE).read_bytes() != before:
            raise BrokenPromiseError(f"undo did not bring back {section.title}")
    return {"sections": len(chosen), "restored to the same bytes": restored}


CHECKS = [slice_has_every_line, archiving_can_be_taken_back, sync_keeps_meaning]


def repository_with(data, root):
    subprocess.run(["git", "init", "-q", root], check=True)
    (root / FILE).write_bytes(data)
    subprocess.run(["git", "add", FILE], cwd=root, check=True)
    who = ("-c", "user.name=Ada Example", "-c", "user.email=ada@example.com")
    subprocess.run(["git", *who, "commit", "-qm", "Add it"], cwd=root, check=True)
    return root


def main(folder):
    files = {
        path.read_bytes(): path
        for path in sorted(Path(folder).rglob("*"))
        if path.is_file() and host_files.is_loaded(str(path))
    }
    failed = 0
    for check in CHECKS:
        totals = Counter()
        for data, path in files.items():
            with tempfile.TemporaryDirectory() as root:
                try:
                    totals.update(check(repository_with(data, Path(root))), held=1)
                except (BrokenPromiseError, Refusal) as error:
                    print(f"{check.__name__}: {path.relative_to(folder)}: {error}", flush=True)
                    failed += 1
        counted = ", ".join(f"{name} {number:,}" for name, number in totals.items())
        print(f"{check.__name__}: {len(files)} distinct files; {counted}")
    return int(bool(failed))


if __name__ == "__main__":
    sys.exit(main(sys.argv[1]))
