"""Commands that take an entry's text: add, propose and edit."""

import os
import sys
from collections.abc import Callable
from typing import Any

import click

from memtui.cli import completion, printing
from memtui.cli.opening import entries_named
from memtui.store.api import open_store
from memtui.store.curation import curate, editor, proposals
from memtui.store.entries.draft import Draft
from memtui.store.entries.entry import PRIORITIES, TYPES, Entry
from memtui.store.errors import Refusal, explain
from memtui.store.repo.place import Place
from memtui.store.storage import transaction
from memtui.store.storage.change import Outcome
from memtui.store.storage.parse_cache import MAX_FILE_BYTES
from memtui.store.storage.store import Store
from memtui.store.text.plain import decode

Command = Callable[..., None]


def _one_of(*choices: str) -> "click.Choice[str]":
    return click.Choice(choices, case_sensitive=False)


def _field_options(command: Command) -> Command:
    for option in (
        click.option("--enforce", type=_one_of("block", "warn"), help="Default: block."),
        click.option("--forbid-command", metavar="RE", help="A rule: no command may match."),
        click.option("--forbid-content", metavar="RE", help="A rule: no added text may match."),
        click.option("--forbid-edit", is_flag=True, help="A rule: no file here may be edited."),
        click.option("--stale-after", metavar="DATE", help="When to look at it again."),
        click.option("--when", metavar="TASK", multiple=True, help="Only for this kind of task."),
        click.option("--tag", "tags", metavar="TAG", multiple=True, help="A label. Repeatable."),
        click.option("--ruled-out", multiple=True, help="A rejected alternative. Repeatable."),
        click.option("--why", help="The reason."),
        click.option("--priority", type=_one_of(*PRIORITIES), help="Default: normal."),
        click.option("--title", help="One line. Default: the opening words."),
        click.option("--type", type=_one_of(*TYPES), help="Default: fact."),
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
            shell_complete=completion.ids("live"),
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
def add(text: str, **options: Any) -> None:
    """Add an approved entry and print its id. With `-`, TEXT is read from stdin."""
    store, draft, replaced = _new(text, options)
    _print_id(curate.add(store, draft, replaced))


@click.command()
@click.argument("text")
@_place_options
@_field_options
@click.option("--shared", is_flag=True, help="Put it in .memory/proposals/, to be committed.")
def propose(text: str, shared: bool, **options: Any) -> None:
    """File a proposal for a person to approve, and print its id."""
    store, draft, replaced = _new(text, options)
    by = "" if sys.stdin.isatty() else "cli"  # Without a terminal it is most likely an agent.
    _print_id(proposals.propose(store, draft, replaced, by=by, shared=shared))


@click.command()
@click.argument("id", shell_complete=completion.ids("live", "proposed"))
@click.option("--text", help="The new body.")
@_field_options
def edit(id: str, text: str | None, **options: Any) -> None:
    """Change an entry or proposal: with these options, or else in $VISUAL or $EDITOR."""
    store, _, (entry,) = entries_named([id], "live", "proposed")
    draft = Draft(None if text is None else _body(text), _fields(options, entry))
    if not draft.is_empty:
        printing.outcome(curate.edit(store, entry, draft))
        return
    if not (editor.chosen() or sys.stdin.isatty()):
        raise Refusal("there is no terminal for an editor; set $EDITOR, or use --text")
    printing.outcome(_in_editor(store, entry))


def _in_editor(store: Store, entry: Entry) -> Outcome:
    """The scratch file is left only if it holds text that was not stored."""
    original = transaction.current(store.repository, entry.file) or b""
    path = editor.scratch_copy(original)
    try:
        done = curate.edit(store, entry, Draft(text=editor.edit(path)))
    except (Refusal, OSError, KeyboardInterrupt) as error:
        if not editor.was_changed(path, original):
            os.remove(path)
            raise
        reason = "interrupted" if isinstance(error, KeyboardInterrupt) else explain(error)
        raise Refusal(f"{reason}. Your text is kept in {path}") from None
    os.remove(path)
    return done


def _new(text: str, options: dict[str, Any]) -> tuple[Store, Draft, list[Entry]]:
    paths, match, supersedes = (options.pop(key) for key in ("scope", "match", "supersedes"))
    replaced: list[Entry] = []
    if supersedes:
        store, _, replaced = entries_named(supersedes, "live")
    else:
        store = open_store()
    fields = _fields(options)
    place = Place.of([store.repository.resolve(path) for path in paths], match)
    if replaced and not paths:
        place = Place(replaced[0].scope, match or replaced[0].match)
    return store, Draft(_body(text), fields, place).succeeding(replaced), replaced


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
    if forbid:
        fields["forbid"] = entry.forbid | forbid if entry and entry.forbid else forbid
        fields.setdefault("type", "rule")
    return fields
