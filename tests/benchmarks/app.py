"""Times the app on a pseudo-terminal, from each key until its result is drawn."""

import tempfile
from pathlib import Path

from benchmarks import stores
from benchmarks.timing import PROGRAM, Terminal, Timing, median, once

CURSOR, ESCAPE = "▌", "\x1b"
# Each dialog's key, and a word that it draws.
DIALOGS = {
    "help": ("?", "Help"),
    "palette": ("\x10", "for commands"),
    "new entry": ("n", "New entry"),
    "edit": ("e", "Edit"),
    "supersede": ("s", "Supersede"),
    "rescope": ("m", "Rescope"),
    "set keys": ("p", "Set keys"),
    "export": ("Y", "Export"),
    "commit": ("c", "Commit"),
    "sync": ("W", "Sync"),
    "time travel": ("T", "revision"),
}


def app(root):
    def first_frame():
        terminal = Terminal([PROGRAM], root)
        timing = terminal.until(r"GUIDE[\s\S]*AGENTS\.md")
        terminal.close()
        return timing

    yield "app: first frame", median(first_frame() for _ in range(5))
    terminal = Terminal([PROGRAM], root)
    yield "app: whole store read", terminal.until("Inbox 30")
    terminal.settle(1.5)
    for part in (browsing, dialogs, triage, other_tabs):
        for name, timing in part(terminal):
            yield f"app: {name}", timing
    terminal.settle(3)
    yield "app: peak memory", Timing(0, terminal.close())


def undone(terminal, key, shows):
    """The key's timing and its undo's."""
    pairs = [
        (terminal.press(key, f"(?<!Undid: ){shows}"), terminal.press("z", "Undid"))
        for _ in range(5)
    ]
    return map(median, zip(*pairs, strict=True))


def opened(terminal, key, shows):
    timings = []
    for _ in range(3):
        timings.append(terminal.press(key, shows))
        terminal.settle(0.5)
        terminal.press(ESCAPE, "Paths")
    return median(timings)


def browsing(terminal):
    yield "move in Paths", median(terminal.press("j", CURSOR) for _ in range(15))
    terminal.press("g2", CURSOR)
    yield "archive a section", next(undone(terminal, "x", "Archived"))
    terminal.press("j" * 30, stores.FIRST)  # Past the sections, to the stored entries.
    yield "move in entries", median(terminal.press(key, CURSOR) for key in "j" * 8 + "k" * 8)
    yield "turn the detail pane", median(terminal.press("t", "History") for _ in range(8))
    yield "copy a slice", terminal.press("y", "Sent|Copied")
    terminal.press("/", "Find")
    terminal.settle(1)
    yield "key in `/`", median(terminal.press(key, f"{CURSOR}|Nothing") for key in "functoin value")
    terminal.press(ESCAPE, "Paths")
    archive, undo = undone(terminal, "x", "Archived")
    yield "archive", archive
    yield "undo", undo
    yield "withdraw", next(undone(terminal, "P", "Made "))


def dialogs(terminal):
    for name, (key, shows) in DIALOGS.items():
        if name == "commit":
            terminal.press("x", "Archived")
        yield f"open {name}", opened(terminal, key, shows)
    terminal.press("z", "Undid")


def triage(terminal):
    yield "open Inbox", terminal.press("]", "waiting")
    terminal.settle(1)
    yield "move in Inbox", median(terminal.press("j", CURSOR) for _ in range(8))
    terminal.press("gj", CURSOR)
    yield "approve", next(undone(terminal, "a", "Approved"))
    yield "reject", next(undone(terminal, "r", "Rejected"))


def other_tabs(terminal):
    yield "open Health", terminal.press("]", "finding|Checking|Nothing|error")
    yield "open Log", terminal.press("]", "Event|Session")


def team_keys(root):
    """The keys that need a remote, or an entry of a certain kind. They get a clone of their own."""
    added = (
        ["Walrus steps:\n\n- One.\n- Two.\n- Three."],
        ["Okapi habit.", "--mine"],
        ["Tapir rule.", "--forbid-command", "^npm", "--enforce", "warn"],
        *([f"Quokka {word}.", "--type", "lesson", "--priority", "high"] for word in ("a", "b")),
    )
    with tempfile.TemporaryDirectory() as scratch:
        stores.git(scratch, "clone", "-q", "--shared", str(root), "clone")
        clone = Path(scratch) / "clone"
        stores.git(clone, "config", "user.name", "Sample User")
        stores.git(clone, "config", "user.email", "sample@example.com")
        for command in (*(["add", *words] for words in added), ["search", "a"], ["check"]):
            once([PROGRAM, *command], clone)
        terminal = Terminal([PROGRAM], clone)
        terminal.until("Health")
        terminal.settle(3)

        def find(words):
            terminal.press("/", "Find")
            terminal.press(words, CURSOR)
            terminal.settle(0.5)
            terminal.press("\r", "Paths")

        find("walrus steps")
        yield "app: open cut", opened(terminal, "C", "Cut ")
        yield "app: open share", opened(terminal, "U", "Memory: add")
        for words, name, key, shows in (
            ("okapi habit", "offer", "O", "Moved "),
            ("tapir rule", "block", "b", "now blocks"),
            ("quokka a", "merge", "vjM", "Merged"),
        ):
            find(words)
            yield f"app: {name}", terminal.press(key, shows)
        terminal.press("]", "Inbox")
        yield "app: fetch", median(terminal.press("F", "Fetched") for _ in range(3))
        yield "app: open split", terminal.press("S", "Split: |safe to narrow")
        terminal.close()


def impact(root):
    """For `benchmarks.impact`, which builds the sessions. Each opening is a new process's first."""

    def opening():
        terminal = Terminal([PROGRAM], root)
        terminal.until("Paths")
        terminal.settle(2)
        drawn = terminal.press("[", "Entries by")
        terminal.settle(1)
        moved = median(terminal.press("j", CURSOR) for _ in range(8))
        terminal.close()
        return drawn, moved

    drawn, moved = map(median, zip(*(opening() for _ in range(5)), strict=True))
    yield "app: open Impact, until its figures are drawn", drawn
    yield "app: move in Impact", moved
