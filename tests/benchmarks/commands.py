"""Times each command as a whole process. Every part leaves the repository as it found it."""

import json
import shutil
import subprocess
from itertools import cycle, islice

from benchmarks import stores
from benchmarks.timing import PROGRAM, once, repeated

ENTRY = "e0000005"


def run(root, *arguments, weigh=True):
    return once([PROGRAM, *arguments], root, weigh=weigh)


def command(root, *arguments, before=(), after=()):
    """`before` and `after` are commands that set each run up and take it back, untimed."""

    def timed(weigh):
        for step in before:
            run(root, *step, weigh=False)
        timing = run(root, *arguments, weigh=weigh)
        for step in after:
            run(root, *step, weigh=False)
        return timing

    return repeated(timed, budget=0.3 if after else 1)


def searches(root):
    queries = cycle(stores.QUERIES)
    return repeated(lambda weigh: run(root, "search", next(queries), weigh=weigh))


def reading(root):
    for file in root.glob(".memory/**/*.md"):  # Into the page cache: the disk is not being timed.
        file.read_bytes()
    for index in root.glob(".git/memtui/*.*"):
        index.unlink()
    yield "`slice FILE`, no index", run(root, "slice", stores.DEEP)
    yield "`search`, no index", run(root, "search", stores.QUERIES[0])
    yield "`slice FILE`", command(root, "slice", stores.DEEP)
    yield "`slice .`", command(root, "slice", ".")
    for_task = ("--budget=2000", "--prompt", stores.QUERIES[0])
    yield "`slice --prompt --budget`", command(root, "slice", stores.DEEP, *for_task)
    yield "`slice --at`", command(root, "slice", stores.DEEP, "--at", "HEAD")
    yield "`search`", searches(root)
    yield "`show`", command(root, "show", ENTRY)
    yield "`history`", command(root, "history", ENTRY)
    yield "`list`", command(root, "list")
    yield "`log`", command(root, "log")


def writing(root):
    undo, archive = ["undo"], ["archive", ENTRY]
    proposal = min(root.glob(".git/memtui/inbox/e*.md")).stem
    yield "`add`", command(root, "add", "A new fact", "--scope", "apps", after=[undo])
    yield "`propose`", command(root, "propose", "A new point")
    yield "`edit`", command(root, "edit", ENTRY, "--why", "A reason", after=[undo])
    yield "`archive`", command(root, *archive, after=[undo])
    yield "`restore`", command(root, "restore", ENTRY, before=[archive], after=[undo, undo])
    yield "`rescope`", command(root, "rescope", ENTRY, "--to", "apps/shop", after=[undo])
    yield "`approve`", command(root, "approve", proposal, after=[undo])
    yield "`approve --all` (300)", command(root, "approve", "--all", after=[undo])
    yield "`reject`", command(root, "reject", proposal, after=[undo])
    yield "`undo`", command(root, *undo, before=[archive])
    yield "`redo`", command(root, "redo", before=[archive, undo], after=[undo])
    yield "`log TEXT`", command(root, "log", "Done")


def reshaping(root):
    def printed(*arguments):
        return subprocess.run([PROGRAM, *arguments], cwd=root, capture_output=True).stdout

    undo = ["undo"]
    yield "`confirm`", command(root, "confirm", ENTRY, after=[undo])
    yield "`merge`", command(root, "merge", ENTRY, "e0000009", after=[undo])
    listed = printed("add", "Steps:\n\n- One.\n- Two.\n- Three.").strip()
    yield "`cut`", command(root, "cut", listed, after=[undo])
    run(root, *undo)
    yield "`add --mine`", command(root, "add", "A habit", "--mine", after=[undo])
    mine = printed("add", "A habit", "--mine").strip()
    yield "`offer`", command(root, "offer", mine, after=[undo])
    run(root, *undo)
    yield "`withdraw`", command(root, "withdraw", ENTRY, after=[undo])
    found = json.loads(printed("list", "apps/shop", "--origin", "files", "--json"))[1]["id"]
    yield "`edit` a section", command(root, "edit", found, "--text", "New words.", after=[undo])
    yield "`archive` a section", command(root, "archive", found, after=[undo])
    yield "`rescope` a section", command(root, "rescope", found, "--to", "apps", after=[undo])


def whole_store(root):
    yield "`check`, first", run(root, "check")
    yield "`check`, again", command(root, "check")
    yield "`check --diff`, first", run(root, "check", "--diff", "HEAD")
    yield "`check --diff`, again", command(root, "check", "--diff", "HEAD")
    case = "[[case]]\nprompt = {!r}\npath = {!r}\navoid = ['nothing says this']\n"
    cases = root / ".memory/evals.toml"
    queries = islice(cycle(stores.QUERIES), 10)
    cases.write_text("".join(case.format(query, stores.DEEP) for query in queries))
    yield "`eval` (10 cases)", command(root, "eval")
    cases.unlink()
    yield "`rotate`", run(root, "rotate")
    yield "`export`", run(root, "export")
    yield "`sync`, first", run(root, "sync", "--to", "agents")
    yield "`sync --check`", run(root, "sync", "--check")
    adding = ("add", "A new fact", "--scope", "apps")
    yield "`add`, with sync on", command(root, *adding, after=[["undo"]])
    run(root, "undo")
    instructions = root / ".git/AGENTS.md"
    instructions.write_text("".join(f"- {line}\n" for line in stores.SENTENCES[:100]))
    yield "`import` (100 points)", run(root, "import", instructions)
    run(root, "undo")


def connecting(root):
    yield "`install`", command(root, "install", "claude", after=[["uninstall"]])
    yield "`uninstall`", command(root, "uninstall", before=[["install", "claude"]])
    run(root, "install", "claude")
    yield "`doctor`", run(root, "doctor")
    run(root, "uninstall")
    transcript, kept = root / ".git/session.jsonl", set(root.glob(".git/memtui/inbox/*"))
    turns = zip(cycle(["user", "assistant"]), stores.SENTENCES[:100])
    transcript.write_text("".join(stores.record("s", *turn) for turn in turns))
    yield "`capture` (100 turns)", run(root, "capture", transcript)
    yield "`distill`", run(root, "distill")
    shutil.rmtree(root / ".git/memtui/sessions")
    for proposal in set(root.glob(".git/memtui/inbox/*")) - kept:
        proposal.unlink()
