"""Commands that learn from agents' sessions: capture and distill."""

import click

from memtui.agents import hosts
from memtui.agents.distilling import agent_cli
from memtui.cli import printing
from memtui.cli.opening import memory_here
from memtui.store.entries.json_record import record
from memtui.store.errors import Refusal, explain
from memtui.store.text.plain import count

_REPORTED = (
    *("id", "host", "started", "goal", "files", "commands", "tests", "blockers", "decisions"),
    *("follow_ups", "moments", "skipped", "cwd"),
)
"""A note's other fields are capture's own bookkeeping."""


@click.command()
@click.argument("paths", metavar="[PATH]...", nargs=-1, type=click.Path())
@click.option("--branch", metavar="REF", help="Read the transcripts published in this git ref.")
@printing.json_option
def capture(paths: tuple[str, ...], branch: str | None, as_json: bool) -> None:
    """Turn transcripts into private, redacted notes (default: this repository's, from any host)."""
    import shlex
    from contextlib import ExitStack

    from memtui.agents.transcripts import capturing, published, sources
    from memtui.store.storage import sessions

    memory = memory_here()
    repository, is_named = memory.repository, bool(paths) or branch is not None
    found = [] if is_named else list(sources.discover(repository, sessions.oldest_kept()))
    failed, known = False, 0
    for path in paths:
        try:
            found += sources.named(path, lambda *left: printing.message(_left_out(*left)))
        except (Refusal, OSError) as error:
            printing.message(_left_out(path, error))
            failed = True
    with ExitStack() as stack:
        if branch is not None:
            ref = stack.enter_context(published.opened(repository, branch))
            found, known = found + ref.transcripts, ref.known
            if ref.absent:
                printing.message(f"Left out {count(ref.absent, 'file')} that this clone lacks.")
        done = capturing.capture(repository, found, progress=memory.store.progress)
    if as_json:
        printing.array({key: getattr(note, key) for key in _REPORTED} for note in done.notes)
    else:
        for note in done.notes:
            printing.result(f"{note.id}  {note.host:9}  {note.started[:10]}  {note.goal[:80]}")
    summary = f"Captured {count(len(done.notes), 'session')}"
    summary += f" from {count(len(found) + known, 'transcript')}"
    if done.skipped:
        summary += f"; skipped {count(done.skipped, 'record')}: cut off, too long or malformed"
    printing.message(f"{summary}. {done.removed}".strip())
    for name in [] if is_named or found else published.refs(repository):
        command = f"memtui capture --branch {shlex.quote(name)}"
        printing.message(f"To read the sessions that this repository publishes: {command}")
    if failed:
        raise SystemExit(1)


def _left_out(path: str, error: Refusal | OSError) -> str:
    return f"Left out {path}: {explain(error)}"


@click.command()
@click.option(
    "--agent",
    type=click.Choice(hosts.NAMES),
    help="Have your own agent CLI read them. It finds far more.",
)
@click.option(
    "--max-bytes",
    type=click.IntRange(2000),
    default=200_000,
    help="The most to send it. Default: 200000.",
)
@click.option(
    "--timeout",
    metavar="SECONDS",
    type=click.FloatRange(0.1),
    default=agent_cli.SECONDS,
    help=f"For each call. Default: {agent_cli.SECONDS}.",
)
@click.option("--dry-run", is_flag=True, help="Print what it would be sent, and send nothing.")
@printing.json_option
def distill(
    agent: str | None, max_bytes: int, timeout: float, dry_run: bool, as_json: bool
) -> None:
    """Turn what is new in the captured notes into proposals."""
    from memtui.agents.distilling import distill as distilling

    if dry_run and not agent:
        raise click.UsageError("--dry-run goes with --agent; without one, nothing is sent.")
    memory = memory_here()
    failures: list[str] = []
    if agent:
        from memtui.agents.distilling import requests

        asked = requests.to_send(memory.store, max_bytes)
        if asked.left and not asked.calls:
            raise Refusal(f"{max_bytes:,} bytes hold no session; raise --max-bytes")
        printing.message(asked.describe(agent))
        if dry_run:
            printing.result(asked.text)
            return
        if asked.calls:
            printing.confirm("Send it?")
        done = distilling.by_agent(memory.store, agent, asked, timeout, failures.append)
    else:
        done = distilling.without_a_model(memory.store)
    if as_json:
        printing.array(record(memory.repository, entry) for entry in done.entries)
    else:
        printing.table(done.entries)
    printing.outcome(done)
    if failures:
        raise Refusal(failures[0])
