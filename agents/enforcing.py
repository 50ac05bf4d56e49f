"""What a tool call may not do: break a rule, or approve its own memory."""

import os
from collections.abc import Callable, Iterator, Sequence
from typing import NamedTuple

from memtui.agents.calls import Call, Touch
from memtui.store import layout, rules
from memtui.store.entry import Entry
from memtui.store.repository import Target
from memtui.store.slices import Slice
from memtui.store.text import fold, shorten

_CURATING = (
    "add",
    "approve",
    "reject",
    "archive",
    "restore",
    "rescope",
    "edit",
    "undo",
    "redo",
    "uninstall",
)
_PROPOSE = (
    "Only a person changes approved memory. Suggest it instead, with the `propose` tool or "
    '`memtui propose "TEXT" --scope PATH`; add `--supersedes ID` to replace an entry.'
)
_MOST_BYTES = 8 * 1024 * 1024


class Breach(NamedTuple):
    rule: Entry
    what: str

    def __str__(self) -> str:
        rule = self.rule
        said = (
            f"{rule.title}: {rule.body}"
            if not rule.body_leads and rule.body
            else rule.body or rule.title
        )
        why = f"\nWhy: {fold(rule.why)}" * bool(rule.why)
        return f"{self.what} breaks the team's rule {rule.id}.\n{said[:2000]}{why[:1000]}"


def self_approval(call: Call, touched: Sequence[tuple[Touch, Target]]) -> str:
    """This stops accidents. Against a determined agent, the boundary is code review."""
    for touch, target in touched:
        path = target.path.lower()
        is_open = path.startswith((f"{layout.SHARED}/", f"{layout.LOG}/"))
        is_ours = layout.within(path, layout.MEMORY) or layout.within(path, layout.PRIVATE)
        if touch.writes and is_ours and not is_open:
            return _PROPOSE
    if "memtui" in call.command:
        from memtui.agents.shell import commands

        for words, _ in commands(call.command):
            if (
                words
                and os.path.basename(words[0]).removesuffix(".exe") == "memtui"
                and _curates(words[1:])
            ):
                return _PROPOSE
    return ""


def _curates(arguments: list[str]) -> bool:
    while arguments and arguments[0].startswith("-C"):
        arguments = arguments[2 if arguments[0] == "-C" else 1 :]
    if not arguments or {"-h", "--help", "--dry-run"} & set(arguments):
        return False
    return arguments[0] in _CURATING or bool({"--apply", "--remove-originals"} & set(arguments))


def breaches(
    call: Call,
    touched: Sequence[tuple[Touch, Target]],
    slice_at: Callable[[Target], Slice],
    here: Target,
    too_slow: Callable[[Entry], object],
) -> Iterator[Breach]:
    checks: dict[tuple[str, str], tuple[Entry, Touch | None, str]] = {}
    for touch, target in touched:
        for rule in (entry for entry in slice_at(target).entries if entry.forbid):
            # A folder's slice also holds what only might match beneath it.
            is_certain = not (target.is_folder and rule.match)
            if touch.writes and (is_certain or touch.by_shell):
                checks[rule.id, touch.path + touch.added] = (rule, touch, target.path)
            if call.command and is_certain:
                checks[rule.id, ""] = (rule, None, "")
    for rule in slice_at(here).entries if call.command else ():
        if rule.forbid and not rule.match:
            checks[rule.id, ""] = (rule, None, "")
    command = ""
    if call.command and checks:
        from memtui.agents.shell import without_searches

        command = without_searches(call.command)
    for rule, edit, path in checks.values():
        try:
            if edit is None:
                if words := rules.broken_by_command(rule, command):
                    yield Breach(rule, f"The command (it holds `{shorten(words, 80)}`)")
            elif (rule.forbid or {}).get("edit"):
                yield Breach(rule, f"Changing {path}")
            elif edit.added and (words := rules.broken_by_text(rule, *_before_and_after(edit))):
                yield Breach(rule, f"Adding `{shorten(words, 80)}` to {path}")
        except rules.TooSlow:
            too_slow(rule)


def _before_and_after(touch: Touch) -> tuple[str, str]:
    """The whole file where that can be worked out, since a match can begin outside the edit."""
    before = ""
    if os.path.isfile(touch.path):
        with open(touch.path, encoding="utf-8-sig", errors="replace") as file:
            before = file.read(_MOST_BYTES)
    added = touch.added.replace("\r\n", "\n")
    if touch.removed is None:
        return before, added
    if touch.removed and touch.removed in before:
        return before, before.replace(touch.removed, added)
    return touch.removed, added
