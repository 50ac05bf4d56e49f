"""Commands that take an entry's text: add, propose and edit."""

import os
import sys
from collections.abc import Callable
from functools import partial
from typing import Any

import click

from memtui.cli import completion, printing, secret_option
from memtui.cli.opening import memory_here, typed_paths
from memtui.store.api import Memory
from memtui.store.entries.draft import Draft
from memtui.store.entries.entry import Entry
from memtui.store.entries.kinds import PRIORITIES, TYPES, Enforcement, EntryType, Status
from memtui.store.errors import NeedsStore, Refusal, explain
from memtui.store.formats.host_files import READS
from memtui.store.storage.outcome import Outcome
from memtui.store.storage.parse_cache import MAX_FILE_BYTES
from memtui.store.text.plain import decode

Command = Callable[..., None]
_ALL_HOSTS = "all"


def _one_of(*choices: str) -> "click.Choice[str]":
    return click.Choice([*map(str, choices)], case_sensitive=False)


def _field_options(command: Command, *, is_new: bool = True) -> Command:
    def default(value: str) -> str:
        """An edit has no defaults: what it does not name stays as it is."""
        return f" Default: {value}." if is_new else ""

    for option in (
        click.option(
            "--enforce", type=_one_of(*Enforcement), help="What a breach does." + default("block")
        ),
        click.option("--forbid-command", metavar="RE", help="A rule: no command may match."),
        click.option("--forbid-content", metavar="RE", help="A rule: no added text may match."),
        click.option("--forbid-edit", is_flag=True, help="A rule: no file here may be edited."),
        click.option("--stale-after", metavar="DATE", help="When to look at it again."),
        click.option(
            "--agent",
            "agents",
            metavar="HOST",
            type=_one_of(*sorted(READS), _ALL_HOSTS),
            multiple=True,
            help="Only for this host, such as claude. Repeatable." + default("all"),
        ),
        click.option("--when", metavar="TASK", multiple=True, help="Only for this kind of task."),
        click.option("--tag", "tags", metavar="TAG", multiple=True, help="A label. Repeatable."),
        click.option("--ruled-out", multiple=True, help="A rejected alternative. Repeatable."),
        click.option("--why", help="The reason."),
        click.option(
            "--priority", type=_one_of(*PRIORITIES), help="How much it matters." + default("normal")
        ),
        click.option("--title", help="One line." + default("the opening words")),
        click.option("--type", type=_one_of(*TYPES), help="What it is." + default("fact")),
    ):
        command = option(command)
    return command


def _place_options(command: Command) -> Command:
    for option in (
        click.option(
            "--supersedes",
            metavar="ID",
            multiple=True,
            help="An entry it replaces, and takes its defaults from.",
            shell_complete=completion.ids(Status.LIVE),
        ),
        click.option("--match", metavar="GLOB", multiple=True, help="Narrows the scope."),
        click.option(
            "--scope",
            type=click.Path(),
            multiple=True,
            help="A file or folder. Repeatable. Default: the root, or where the replaced entry is.",
        ),
    ):
        command = option(command)
    return command


@click.command()
@click.argument("text")
@_place_options
@_field_options
@printing.mine_option
@printing.everywhere_option
@secret_option.keep
def add(text: str, mine: bool, everywhere: bool, keep_secret: bool, **options: Any) -> None:
    """Add an approved entry and print its id. With `-`, TEXT is read from stdin."""
    memory = memory_here()
    _print_id(
        memory.add(
            _body(text),
            keep_secret=keep_secret,
            mine=mine,
            everywhere=everywhere,
            **_options(memory, options),
        )
    )


@click.command()
@click.argument("text")
@_place_options
@_field_options
@click.option("--shared", is_flag=True, help="Put it in .memory/proposals/, to be committed.")
@printing.mine_option
def propose(text: str, shared: bool, mine: bool, **options: Any) -> None:
    """File a proposal for a person to approve, and print its id.

    The nearest entries are listed on stderr.
    """
    from memtui.agents.mcp import nearest

    memory = Memory.open()  # With nobody to tell, it never waits for the search model's download.
    by = "" if sys.stdin.isatty() else "cli"  # Without a terminal it is most likely an agent.
    done = memory.propose(_body(text), by=by, shared=shared, mine=mine, **_options(memory, options))
    _print_id(done)
    for line in nearest.lines(
        memory, done.entries[0], option="`--supersedes ID`", reader="`memtui show ID`"
    ):
        printing.message(line)


@click.command()
@click.argument("id", shell_complete=completion.ids(Status.LIVE, Status.PROPOSED))
@click.option("--text", help="The new body.")
@partial(_field_options, is_new=False)
@secret_option.keep
def edit(id: str, text: str | None, keep_secret: bool, **options: Any) -> None:
    """Change an entry or proposal: with these options, or else in $VISUAL or $EDITOR."""
    memory = memory_here()
    entry = memory.get(id, Status.LIVE, Status.PROPOSED)
    if not (entry.in_file and any(options.values())):  # A section has no keys to share.
        entry = memory.shared_version(entry)
    draft = Draft(None if text is None else _body(text), _fields(options, entry))
    if not draft.is_empty:
        try:
            printing.outcome(memory.edit(entry, draft, keep_secret=keep_secret))
        except NeedsStore as refusal:
            raise Refusal(f"{refusal}. First run: memtui rescope {entry.id} --into-store") from None
        return
    from memtui.store.curation import editor

    if not (editor.chosen() or sys.stdin.isatty()):
        raise Refusal("there is no terminal for an editor; set $EDITOR, or use --text")
    printing.outcome(_in_editor(memory, entry, keep_secret))


def _in_editor(memory: Memory, entry: Entry, keep_secret: bool) -> Outcome:
    """Edit the entry in the person's editor, and save it.

    The scratch file is left behind only if it holds text that was not stored.
    """
    from memtui.store.curation import editor

    original = memory.text(entry)
    path = editor.scratch_copy(original)
    try:
        done = memory.edit(entry, Draft(text=editor.edit(path)), keep_secret=keep_secret)
    except (Refusal, OSError, KeyboardInterrupt) as error:
        if not editor.was_changed(path, original):
            os.remove(path)
            raise
        reason = "interrupted" if isinstance(error, KeyboardInterrupt) else explain(error)
        kind = type(error) if isinstance(error, Refusal) else Refusal
        raise kind(f"{reason}. Your text is kept in {path}") from None
    os.remove(path)
    return done


def _options(memory: Memory, options: dict[str, Any]) -> dict[str, Any]:
    """The options of `add` and `propose`, as `Memory` takes them."""
    place = {key: options.pop(key) for key in ("scope", "match", "supersedes")}
    return _fields(options) | place | {"scope": typed_paths(memory, place["scope"])}


def _print_id(done: Outcome) -> None:
    printing.result(done.entries[0].id)
    for note in done.notes:
        printing.message(note)


def _body(text: str) -> str:
    return decode(sys.stdin.buffer.read(MAX_FILE_BYTES * 2)) if text == "-" else text


def _fields(options: dict[str, Any], entry: Entry | None = None) -> dict[str, Any]:
    kinds = {kind: options.pop(f"forbid_{kind}") for kind in ("edit", "content", "command")}
    forbid = {kind: value for kind, value in kinds.items() if value}
    fields = {key: value for key, value in options.items() if value not in (None, ())}
    if _ALL_HOSTS in fields.get("agents", ()):
        fields["agents"] = ()
    if forbid:
        fields["forbid"] = entry.forbid | forbid if entry and entry.forbid else forbid
        fields.setdefault("type", EntryType.RULE)
    return fields
