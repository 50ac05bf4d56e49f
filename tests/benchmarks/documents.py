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


CHECKS = [sync_keeps_meaning]


def repository_with(data, root):
    subprocess.run(["git", "init", "-q", root], check=True)
    (root / FILE).write_bytes(data)
    subprocess.run(["git", "add", FILE], cwd=root, check=True)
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
