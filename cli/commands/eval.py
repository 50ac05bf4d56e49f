"""The `memtui eval` command, which tests what reaches an agent."""

import signal
import sys
from typing import TYPE_CHECKING

import click

from memtui.agents import hosts
from memtui.cli import printing
from memtui.cli.opening import memory_here
from memtui.store.errors import Refusal, explain

if TYPE_CHECKING:
    from memtui.agents.evals.agent_runs import AgentRun, Experiment


@click.command("eval")
@click.argument("names", metavar="[CASE]...", nargs=-1)
@click.option(
    "--for",
    "host",
    metavar="HOST",
    type=click.Choice(hosts.NAMES),
    help="The host of cases that name none. Default: claude.",
)
@click.option("--with-mine", is_flag=True, help="Count my own entries too.")
@click.option("--markdown", is_flag=True, help="Print Markdown, as for a CI job's summary.")
@click.option(
    "--agent",
    type=click.Choice([name for name in hosts.NAMES if name != "cursor"]),
    help="Also have your own agent CLI do each case that has a check, with and without memory.",
)
@click.option("--runs", type=click.IntRange(1), help="On each side, for each case. Default: 3.")
@click.option(
    "--timeout",
    metavar="SECONDS",
    type=click.FloatRange(0.1),
    help="For each run, and for each check. Default: 600.",
)
@printing.yes_option
@printing.json_option
def evaluate(
    names: tuple[str, ...],
    host: str | None,
    with_mine: bool,
    markdown: bool,
    agent: str | None,
    runs: int | None,
    timeout: float | None,
    yes: bool,
    as_json: bool,
) -> None:
    """Test what reaches an agent in the cases of .memory/evals.toml. Exits 1 on a miss.

    CASE is a name or a number. Default: all.
    """
    from memtui.agents.evals import agent_runs, reporting, verdicts
    from memtui.agents.setup import no_hooks

    if markdown and as_json:
        raise click.UsageError("Choose --markdown or --json.")
    if (runs or timeout) and not agent:
        raise click.UsageError("--runs and --timeout go with --agent.")
    if with_mine and agent:
        raise click.UsageError("--with-mine does not go with --agent: runs get the team's memory.")
    memory = memory_here(mine=with_mine)
    found = verdicts.of(memory, names, host or agent or "", with_agent=bool(agent))
    if not (as_json or markdown):
        printing.result(reporting.text(found))
    printing.message(reporting.summary(found))
    hooked = (v.case.host for v in found if any(arrival.is_by_hook for arrival in v.arrivals))
    if lacking := no_hooks.lacking(memory.repository, hooked):
        printing.message(
            f"Note: this counts what hooks send, and none are installed for {', '.join(lacking)}; "
            "run `memtui install`."
        )
    if not with_mine and memory_here().has_mine():
        printing.message("Your own entries were left out; --with-mine counts them.")
    done: list[AgentRun] = []
    is_whole = True
    if agent:
        experiment = agent_runs.Experiment(
            memory.repository, found, agent, runs or 3, timeout or 600
        )
        printing.message("\n" + experiment.describe())
        if not (yes or sys.stdin.isatty()):
            raise Refusal("nothing was run: there is no terminal to ask on; --yes runs it")
        if not yes:
            click.confirm("Run it?", abort=True, err=True)
        done = _carry_out(experiment)
        is_whole = experiment.size == sum(r.ending != agent_runs.Ending.AGENT_FAILED for r in done)
    if as_json:
        printing.array(reporting.record(verdict, done, agent or "") for verdict in found)
    elif markdown:
        printing.result(reporting.markdown(found, done, agent or ""))
    elif done:
        printing.result("\n" + reporting.runs_text(found, done))
    if not is_whole or any(verdict.misses for verdict in found):
        raise SystemExit(1)


def _carry_out(experiment: "Experiment") -> "list[AgentRun]":
    """Return the runs that were made. They are paid for, so an early end does not lose them."""
    done: list[AgentRun] = []
    # As on Ctrl+C, the agent must be ended and its copy removed.
    endings = [getattr(signal, name) for name in ("SIGTERM", "SIGHUP") if hasattr(signal, name)]
    before = {number: signal.signal(number, signal.default_int_handler) for number in endings}
    try:
        for run in experiment.runs():
            done.append(run)
            side = "with" if run.with_memory else "without"
            said = f"{len(done)}/{experiment.size}  case {run.number}, {side} memory: {run.ending}"
            printing.message(f"{said} ({run.why})" if run.why else said)
    except (KeyboardInterrupt, Refusal, OSError) as error:
        why = "" if isinstance(error, KeyboardInterrupt) else f": {explain(error)}"
        printing.message(f"Stopped after {len(done)} of {experiment.size} runs{why}.")
    finally:
        for number, handler in before.items():
            signal.signal(number, handler)
    return done
