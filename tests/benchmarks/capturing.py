"""Measures how much of what people said in real transcripts is captured.

From `tests/`: `python -m benchmarks.capturing DATA FOLDER... [--show]`.
DATA holds an `extract.py`, whose `turns(format, text)` gives the person's turns by other means.
Each FOLDER holds one repository's transcripts. `--show` prints the turns on which the two differ.
"""

import argparse
import runpy
import subprocess
import tempfile
import time
from collections import Counter
from pathlib import Path

from memtui.agents.transcripts import capturing, sources
from memtui.store.repo.repository import Repository
from memtui.store.storage import sessions
from memtui.store.storage.sessions import MomentKind
from memtui.store.text.secrets import Redactor


def expected(turns, folder):
    """The distinct turns in a folder's files, by the other reader."""
    found = set()
    for path in sorted(folder.iterdir()):
        text = path.read_bytes().decode(errors="replace")
        format = "codex" if '"payload"' in text[:200] else "claude"
        said = turns("specstory" if path.suffix == ".md" else format, text)
        found |= {words.strip() for role, words in said if role == "user"}
    return found


def measure(extract, folder, scratch, show):
    subprocess.run(["git", "init", "-q", scratch], check=True)
    repository, refused = Repository.holding(scratch), []
    began = time.process_time()
    found = sources.named(str(folder), lambda path, error: refused.append(path))
    done = capturing.capture(repository, found)
    took = time.process_time() - began
    moments = [m for note in done.notes for m in sessions.moments(repository, note)]
    theirs = [moment for moment in moments if moment.kind == MomentKind.PERSON]
    kept, wanted = {moment.text for moment in theirs}, expected(extract["turns"], folder)
    redacted = {turn: Redactor(personal=True).text(turn) for turn in wanted - kept}
    touched = {turn for turn, clean in redacted.items() if clean in kept}
    missed = wanted - kept - touched
    known = wanted | set(redacted.values())
    extra = [moment for moment in theirs if moment.text not in known]
    repeats = Counter((moment.at, moment.text) for moment in theirs if moment.at)
    commands = [moment for moment in moments if moment.kind == MomentKind.COMMAND]
    print(
        f"{folder.name}: {len(found)} of {len(list(folder.iterdir()))} files in {took:.1f} s, "
        f"{len(done.notes)} sessions, {done.skipped} records skipped\n"
        f"  {len(wanted)} distinct turns: {1 - len(missed) / len(wanted):.2%} arrive, "
        f"{len(touched)} of them redacted; {len(missed)} differ; "
        f"{repeats.total() - len(repeats)} have the time and text of another\n"
        f"  kept: {dict(Counter(m.via.name for m in theirs))}\n"
        f"  only capture has: {dict(Counter(m.via.name for m in extra))}\n"
        f"  commands: {dict(Counter(m.result.name for m in commands))}, "
        f"{sum(bool(m.failure) for m in commands)} with an error; "
        f"{sum(m.kind == MomentKind.EDIT for m in moments)} edits"
    )
    if show:
        for label, texts in (("differs", missed), ("extra", [m.text for m in extra if not m.via])):
            print("".join(f"  {label}: {text[:160]!r}\n" for text in sorted(texts)), end="")


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("folders", type=Path, nargs="+")
    parser.add_argument("--show", action="store_true")
    arguments = parser.parse_args()
    extract = runpy.run_path(str(arguments.data / "extract.py"))
    for folder in arguments.folders:
        with tempfile.TemporaryDirectory() as scratch:
            measure(extract, folder, scratch, arguments.show)


if __name__ == "__main__":
    main()
