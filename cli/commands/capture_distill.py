"""Commands that learn from agents' sessions: capture and distill."""

import click

from memtui.agents import hosts
from memtui.cli import printing
from memtui.cli.opening import memory_here
from memtui.store.entries.json_record import record
from memtui.store.errors import Refusal, explain
from memtui.store.text.plain import count, tokens


@click.command()
@click.argument("files", metavar="[FILE]...", nargs=-1, type=click.Path())
@printing.json_option
def capture(files: tuple[str, ...], as_json: bool) -> None:
    """Turn transcripts into private, redacted notes (default: this repository's, from any host)."""
    from memtui.agents.transcripts import capturing, sources
    from memtui.store.storage import sessions

    memory = memory_here()
    found = [] if files else list(sources.discover(memory.repository, sessions.oldest_kept()))
    failed = False
    for path in files:
        try:
            found += sources.opened(path)
        except (Refusal, OSError) as error:
            printing.message(f"Left out {path}: {explain(error)}")
            failed = True
    done = capturing.capture(memory.repository, found, progress=memory.store.progress)
    if as_json:
        printing.array(
            {k: v for k, v in note._asdict().items() if k not in ("cursor", "size", "distilled")}
            for note in done.notes
        )
    else:
        for note in done.notes:
            printing.result(f"{note.id}  {note.host:8}  {note.started[:10]}  {note.goal[:80]}")
    summary = f"Captured {count(len(done.notes), 'session')} of {len(found)} found"
    if done.skipped:
        summary += f"; skipped {count(done.skipped, 'record')}: unknown, cut off or too long"
    printing.message(f"{summary}. {done.removed}".strip())
    if failed:
        raise SystemExit(1)


@click.command()
@click.option(
    "--agent",
    type=click.Choice(hosts.NAMES),
    help="Ask your own agent CLI, not the built-in distiller.",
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
    default=120,
    help="For each session. Default: 120.",
)
@click.option("--dry-run", is_flag=True, help="Print what it would be sent, and send nothing.")
@printing.json_option
def distill(
    agent: str | None, max_bytes: int, timeout: float, dry_run: bool, as_json: bool
) -> None:
    """Turn what is new in the captured notes into proposals."""
    from memtui.agents.distilling import distill as distilling

    if dry_run and not agent:
        raise click.UsageError("--dry-run goes with --agent; the built-in distiller sends nothing.")
    memory = memory_here()
    failures: list[str] = []
    if agent:
        batches = distilling.to_send(memory.store, max_bytes)
        size = sum(len(batch.prompt.encode()) for batch in batches)
        printing.message(
            f"To send to {agent}: {size:,} bytes (about {tokens(size):,} tokens), redacted, "
            f"in {count(len(batches), 'call')}."
        )
        if dry_run:
            printing.result("\n\n".join(batch.prompt for batch in batches))
            return
        if batches:
            printing.confirm("Send it?")
        done = distilling.by_agent(memory.store, agent, batches, timeout, failures.append)
    else:
        done = distilling.by_wording(memory.store)
    if as_json:
        printing.array(record(memory.repository, entry) for entry in done.entries)
    else:
        printing.table(done.entries)
    printing.outcome(done)
    if failures:
        raise Refusal(failures[0])
