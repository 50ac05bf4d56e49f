"""Reads real instruction files, and checks that the units hold every line in its order.

    python -P tests/benchmarks/reading.py DATA

Each folder in DATA stands for one repository.
"""

import re
import sys
from collections import Counter
from pathlib import Path

from memtui.store.formats import discovery, dispatch, loose_front_matter
from memtui.store.text import sections
from memtui.store.text.plain import decode


def missing(text, candidates):
    """Return the lines that are in no unit, or out of order. A heading may be in a title."""
    text = loose_front_matter.blanked(text)
    bodies = "\n".join(found.body for found in candidates)
    titles = "\n".join(found.fields.get("title", "") for found in candidates)
    titled = [heading for heading in sections.headings(text) if heading.text in titles]
    skipped = {n for heading in titled for n in range(heading.first, heading.last + 1)}
    at, lost = 0, []
    for number, line in enumerate(text.split("\n"), 1):
        words = re.sub("^[-*+] ", "", line.strip())
        if number in skipped or not words:
            continue
        if (position := bodies.find(words, at)) >= 0:
            at = position + len(words)
        elif not re.fullmatch(r"@\S+|\S+\.md", words):  # An include is followed instead.
            lost.append(line)
    return lost


def main(folder):
    totals = Counter()
    for root in sorted(path for path in Path(folder).iterdir() if path.is_dir()):
        files = {path.relative_to(root).as_posix() for path in root.rglob("*") if path.is_file()}
        for name in sorted(files):
            if name.endswith(".jsonl") or not (original := discovery.recognise(name)):
                continue
            text = decode((root / name).read_bytes())
            candidates = dispatch.read_markdown(original, text, files.__contains__).candidates
            lost = missing(text, candidates)
            totals.update(files=1, units=len(candidates), whole=not lost)
            if lost:
                print(f"{root.name}/{name}: {len(lost)} missing, such as {lost[0][:60]!r}")
    print("{whole} of {files} files whole and in order, in {units} units".format_map(totals))


if __name__ == "__main__":
    main(sys.argv[1])
