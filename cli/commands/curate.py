"""Commands with which a person settles proposals and curates entries."""

from collections.abc import Callable

import click

from memtui.cli import completion, printing, secret_option
from memtui.cli.opening import memory_at, memory_here, typed_paths
from memtui.store.api import Memory
from memtui.store.entries.json_record import record
from memtui.store.entries.kinds import Status
from memtui.store.errors import Blocked, HostLoses, NeedsStore, Refusal, TargetChanged
from memtui.store.repo import pathname
from memtui.store.repo.place import Place
from memtui.store.storage.outcome import Outcome
from memtui.store.text.plain import count

_Command = Callable[..., None]
_why = click.option("--why", "--reason", default="", help="The reason, kept with it.")
_skip = click.option("--skip", is_flag=True, help="Drop a step that can no longer be replayed.")


def _ids(*statuses: Status, required: bool = True) -> Callable[[_Command], _Command]:
    complete = completion.ids(*statuses)
    return click.argument(
        "ids", metavar="ID...", nargs=-1, required=required, shell_complete=complete
    )


@click.command()
@_ids(Status.PROPOSED, required=False)
@click.option("--all", "everything", is_flag=True, help="Every pending proposal.")
@click.option("--with-quotes", is_flag=True, help="Also commit what was quoted from sessions.")
@click.option("--anyway", is_flag=True, help="Even if its target changed since it was proposed.")
@click.option("--under", metavar="ID", help="Add the words to this section, not to the store.")
@printing.mine_option
@printing.everywhere_option
@click.option("--team", is_flag=True, help="For the team, even if it is marked mine.")
@secret_option.keep
def approve(
    ids: tuple[str, ...],
    everything: bool,
    with_quotes: bool,
    anyway: bool,
    under: str | None,
    mine: bool,
    everywhere: bool,
    team: bool,
    keep_secret: bool,
) -> None:
    """Approve proposals."""
    from memtui.store.curation import readiness, triage_score

    if bool(ids) == everything:
        raise click.UsageError("Give the ids of proposals, or --all.")
    if team and (mine or everywhere):
        raise click.UsageError("It is either mine or the team's.")
    is_mine = False if team else mine or everywhere or None
    memory, ids = _with_offered(ids, under)
    catalog, chosen = memory.catalog(), [memory.get(id, Status.PROPOSED) for id in ids]
    held: dict[str, str] = {}
    if everything:
        chosen, held = readiness.ready(catalog, catalog.inbox, anyway=anyway, mine=is_mine)
    if chosen:
        try:
            done = memory.approve(
                *chosen,
                with_quotes=with_quotes,
                anyway=anyway,
                under=under,
                keep_secret=keep_secret,
                mine=is_mine,
                everywhere=everywhere,
            )
        except TargetChanged as refusal:
            raise Refusal(f"{refusal}. Look again, then reject it or add --anyway") from None
        printing.outcome(done)
        for proposal in chosen:
            for flag in triage_score.flags_of(proposal):
                printing.message(f"Look at {proposal.id}: {flag}.")
    elif not held:
        printing.message("No proposals are pending.")
    for id, reason in held.items():
        printing.message(f"Still pending, {id}: {reason}")
    if held:
        raise SystemExit(1)


@click.command()
@_ids(Status.PROPOSED)
@_why
@secret_option.keep
def reject(ids: tuple[str, ...], why: str, keep_secret: bool) -> None:
    """Reject proposals. They are remembered, and not proposed again."""
    memory, ids = _with_offered(ids)
    printing.outcome(memory.reject(*ids, why=why, keep_secret=keep_secret))


def _with_offered(
    names: tuple[str, ...], under: str | None = None
) -> tuple[Memory, tuple[str, ...]]:
    """Open the memory, with those of the proposals that only a branch had in its Inbox."""
    memory, section = memory_here(), [under] if under and names else []
    pinned = memory.pinned(*names, *section)
    if all(map(pinned.catalog().has_own, names)):
        return pinned, names
    ids = memory.team.into_inbox(*names)
    names = tuple(ids.get(name, name) for name in names)
    return memory.pinned(*names, *section), names


@click.command()
@_ids(Status.LIVE)
@_why
@secret_option.keep
def archive(ids: tuple[str, ...], why: str, keep_secret: bool) -> None:
    """Move entries to their scope's archive."""
    printing.outcome(memory_here().archive(*ids, why=why, keep_secret=keep_secret))


@click.command()
@_ids(Status.ARCHIVED)
def restore(ids: tuple[str, ...]) -> None:
    """Bring archived entries back, and print their ids. A superseded one gets a new id."""
    printing.ids_and_outcome(memory_here().restore(*ids))


@click.command()
@_ids(Status.LIVE, Status.PROPOSED)
@click.option("--to", type=click.Path(), multiple=True, help="A file or folder. Repeatable.")
@click.option("--into-store", is_flag=True, help="Move a section out of its file, into the store.")
@click.option("--anyway", is_flag=True, help="Even if a host would lose a section.")
def rescope(ids: tuple[str, ...], to: tuple[str, ...], into_store: bool, anyway: bool) -> None:
    """Move entries or proposals to other paths."""
    if not (to or into_store):
        raise click.UsageError("Say where with --to.")
    memory = memory_here()
    try:
        done = memory.rescope(
            *ids, to=typed_paths(memory, to), into_store=into_store, anyway=anyway
        )
    except NeedsStore as refusal:
        raise Refusal(f"{refusal}. Add --into-store to move it there") from None
    except HostLoses as refusal:
        raise Refusal(f"{refusal}. Add --anyway, or --into-store") from None
    printing.outcome(done)


@click.command()
@_ids(Status.LIVE)
def confirm(ids: tuple[str, ...]) -> None:
    """Say that entries are still true, or accept a section's uncommitted changes."""
    printing.outcome(memory_here().confirm(*ids))


@click.command()
@click.argument("path", required=False, type=click.Path())
@click.option("--apply", is_flag=True, help="Archive the facts that it lists.")
@printing.json_option
def rotate(path: str | None, apply: bool, as_json: bool) -> None:
    """Show what takes the scopes at or below PATH back under budget."""
    from memtui.store.curation import rotation

    memory, repo_path = memory_at(path)
    over = [
        overflow
        for scope, overflow in memory.overflows().items()
        if pathname.within(scope, repo_path.folder)
    ]
    picked = [entry for overflow in over for entry in overflow.picked]
    done = memory.rotate(*picked) if apply and picked else None
    for overflow in over:
        printing.message(
            f"{Place(overflow.scope)}: {overflow.held} facts and lessons, "
            f"for a budget of {overflow.budget}."
        )
        if not as_json:
            for entry in overflow.picked:
                printing.result(f"{entry.id}  {rotation.reason(entry):22}  {entry.label}")
        if overflow.short_by:
            printing.message(
                f"Not enough: it stays {overflow.short_by} over, as the rest are of high priority."
            )
    if as_json:
        printing.array(record(memory.repository, e) for e in (done.entries if done else picked))
    if done:
        printing.outcome(done)
    elif picked:
        printing.message(f"Add --apply to archive {count(len(picked), 'entry')}.")
    elif not over:
        printing.message("Every scope is within its budget.")


@click.command()
@_skip
def undo(skip: bool) -> None:
    """Undo a person's last action in this work tree."""
    _report(lambda: memory_here().undo(skip=skip))


@click.command()
@_skip
def redo(skip: bool) -> None:
    """Do again what was last undone."""
    _report(lambda: memory_here().redo(skip=skip))


def _report(replay: Callable[[], Outcome]) -> None:
    try:
        printing.outcome(replay())
    except Blocked as refusal:
        raise Refusal(f"{refusal}. --skip drops that step") from None
