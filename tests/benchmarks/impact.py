"""Times `memtui report` on seeded sessions. From `tests/`: `python -m benchmarks.impact`."""

import argparse
import os
import random
import shutil
import tempfile
import time
from pathlib import Path

from benchmarks import app, stores
from benchmarks.timing import PROGRAM, Timing, bare_python, median, once, repeated
from memtui.agents.impact import measuring
from memtui.store.api import Memory
from memtui.store.repo import layout
from memtui.store.storage import sessions
from memtui.store.storage.sessions import Moment, MomentKind, Note, Result

_COMMANDS = (
    *("git status", "git diff {}", "cat {} | head -{}", "grep -rn name{1} {0}", "ls -la"),
    *("pytest {} -k case{} 2>&1 | tail -20", "pnpm run lint", "git log --oneline -{1} -- {0}"),
)
_FORBIDDEN = ("npm install", "git push --force", "pip install")


def _day(days_ago):
    return time.strftime("%Y-%m-%dT%H:%M:%SZ", time.gmtime(time.time() - days_ago * 86400))


def build(root, count=2000):
    """A year of a CLAUDE.md of 30 sections that changes weekly, 20 folders' own, and sessions."""
    root, rng = Path(root), random.Random(0)
    paths = [f"packages/p{n % 20}/src/{rng.choice(stores.WORDS)}{n}.py" for n in range(1000)]
    root.mkdir(parents=True)
    stores.git(root, "init", "-q")
    stores.git(root, "config", "user.name", "Sample User")

    def prose():
        return " ".join(rng.sample(stores.SENTENCES, 6)) + f" See `{rng.choice(paths)}`."

    own = {f"packages/p{n}/CLAUDE.md": f"## Package {n}\n\n{prose()}\n" for n in range(20)}
    for name, text in (dict.fromkeys(paths, "") | own).items():
        (root / name).parent.mkdir(parents=True, exist_ok=True)
        (root / name).write_text(text)
    rules = "## Tools\n\n" + "".join(f"- Never run `{command}`.\n" for command in _FORBIDDEN)
    parts = [prose() for _ in range(29)]
    for week in range(53):
        parts[rng.randrange(29)] = prose()
        text = "".join(f"## Topic {n}\n\n{part}\n\n" for n, part in enumerate(parts))
        (root / "CLAUDE.md").write_text(text + rules)
        os.environ["GIT_COMMITTER_DATE"] = _day(371 - 7 * week)
        stores.git(root, "add", "-A")
        stores.git(root, "commit", "-qm", "Sample")
    del os.environ["GIT_COMMITTER_DATE"]
    add_sessions(root, count, paths)
    return root


def add_sessions(root, count, paths, seed=0):
    """Store sessions of the last year, each of 100 moments, as capture would."""
    repository, rng = Memory.open(root).repository, random.Random(seed)
    for number in range(count):
        at, near = _day(rng.uniform(0, 365)), rng.sample(paths, 8)
        moments = []
        for kind in rng.choices(list(MomentKind), (8, 36, 22, 12, 22), k=100):
            text, result = rng.choice(near), Result.UNKNOWN
            if kind == MomentKind.COMMAND:
                command = rng.choice(_FORBIDDEN if rng.random() < 0.01 else _COMMANDS)
                text, result = command.format(text, rng.randrange(100)), Result.PASSED
            elif kind in (MomentKind.PERSON, MomentKind.AGENT):
                text = rng.choice(stores.SENTENCES)
            moments.append(Moment(kind, text, at, result=result))
        note = Note(f"{seed:04x}{number:08x}", "claude", at, goal=rng.choice(stores.SENTENCES))
        sessions.keep(repository, note, moments)


def timings(root):
    def report(weigh=False):
        return once([PROGRAM, "report", "--json"], root, weigh=weigh)

    def cold():
        shutil.rmtree(root / layout.COUNTED, ignore_errors=True)
        return report()

    def after_one_more(seed):
        add_sessions(root, 1, stores.git(root, "ls-files").split(), seed)
        return report()

    def last_count(weigh):
        began = time.perf_counter()
        assert measuring.last_measured(memory)
        return Timing(time.perf_counter() - began)

    yield "`report`, first count", median(cold() for _ in range(3))
    yield "`report`, after a new session", median(after_one_more(seed) for seed in (1, 2, 3))
    time.sleep(2)  # Files this young are not trusted by their timestamps.
    yield "`report`, nothing new", repeated(report)
    memory = Memory.open(root).pinned()
    yield "The last count, inside the app", repeated(last_count)
    yield from app.impact(root)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--sessions", type=int, default=2000)
    parser.add_argument("--keep", help="a folder that keeps the built repository between runs")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        stores.use_scratch_home(scratch)
        if not (root := Path(options.keep or scratch) / f"{options.sessions}-sessions").exists():
            build(root, options.sessions)
        for name, timing in timings(root):
            ratio = timing.seconds / bare_python().seconds
            print(f"| {name} | {ratio:,.1f}x | {timing.seconds * 1000:,.0f} ms |")


if __name__ == "__main__":
    main()
