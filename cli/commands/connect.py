"""Commands that connect agents: install, uninstall, doctor, and the hook that hosts run."""

import shutil

import click

from memtui.agents import hosts
from memtui.agents.hosts.host import TOKEN_VARIABLE
from memtui.agents.setup.doctor import Severity
from memtui.cli import printing
from memtui.store.errors import Refusal
from memtui.store.repo.repository import Repository
from memtui.store.storage.edits import unified

_hosts = click.argument(
    "names", metavar="[HOST]...", nargs=-1, type=click.Choice(hosts.NAMES, case_sensitive=False)
)
_user = click.option(
    "--user", is_flag=True, help="The hooks in your home folder, for every repository."
)
_dry_run = click.option("--dry-run", is_flag=True, help="Only print the diff.")


@click.command()
@_hosts
@_user
@click.option(
    "--server", metavar="URL", help="Use this MCP server, with the token in MEMTUI_TOKEN."
)
@_dry_run
@printing.yes_option
def install(
    names: tuple[str, ...], user: bool, server: str | None, dry_run: bool, yes: bool
) -> None:
    """Add hooks and the MCP server to hosts' settings (default: the hosts in use).

    HOST is claude, codex, gemini, copilot, opencode or cursor.
    """
    from memtui.agents.setup import install as installing
    from memtui.agents.setup import team_server

    if server is not None and user:
        raise click.UsageError("--user installs only hooks, so it does not go with --server")
    url = "" if server is None else team_server.checked(server)
    repository = Repository.holding(".")
    chosen = list(dict.fromkeys(names)) or installing.in_use(repository)
    if not chosen:
        raise Refusal(f"found no sign of a host; name one of {', '.join(hosts.NAMES)}")
    obstacles = installing.obstacles(repository, chosen, user=user, server=url)
    chosen = [name for name in chosen if name not in obstacles]
    if chosen and _change(
        repository, chosen, url, remove=False, user=user, dry_run=dry_run, yes=yes
    ):
        printing.message(f"Installed for {', '.join(chosen)}. `memtui doctor` tries the hooks.")
        if url:
            printing.message(f"Start each host with the server's token in {TOKEN_VARIABLE}.")
            if exposed := team_server.exposure(url):
                printing.message(exposed)
        for about_git in () if user else (installing.unshared, installing.not_private):
            if line := about_git(repository, chosen):
                printing.message(line)
        for trust in filter(None, (hosts.by_name(name).trust for name in chosen)):
            printing.message(trust)
        if not shutil.which("memtui"):
            printing.message("`memtui` is not on PATH, so the hooks do nothing until it is.")
    if obstacles:
        raise Refusal(". ".join(f"Not installed for {n}: {why}" for n, why in obstacles.items()))


@click.command()
@_hosts
@_user
@_dry_run
@printing.yes_option
def uninstall(names: tuple[str, ...], user: bool, dry_run: bool, yes: bool) -> None:
    """Take memtui out of hosts' settings (default: all), leaving everything else."""
    chosen = list(names or hosts.NAMES)
    if _change(Repository.holding("."), chosen, remove=True, user=user, dry_run=dry_run, yes=yes):
        printing.message("Uninstalled.")


def _change(
    repository: Repository,
    names: list[str],
    server: str = "",
    *,
    remove: bool,
    user: bool,
    dry_run: bool,
    yes: bool,
) -> bool:
    from memtui.agents.setup import install as installing

    edits = installing.plan(repository, names, remove=remove, user=user, server=server)
    for line in unified(edits):
        printing.result(line)
    if edits and not dry_run:
        if not yes:
            printing.confirm("Make these changes?")
        installing.apply(repository, edits)
    return not dry_run


@click.command()
@click.option(
    "--server", metavar="URL", help="Also try this MCP server, with the token in MEMTUI_TOKEN."
)
@printing.json_option
def doctor(server: str | None, as_json: bool) -> None:
    """Run each installed hook for real, and say what is wrong and how to mend it."""
    from memtui.agents.setup.doctor import examine, try_server

    checks = list(examine(Repository.holding(".")))
    if server is not None:
        checks.append(try_server(server))
    if as_json:
        printing.array(check._asdict() for check in checks)
    else:
        for check in checks:
            printing.result(f"{check.level:5}  {check.subject:10}  {check.message}")
    if any(check.level == Severity.FAULT for check in checks):
        raise SystemExit(1)


@click.command()
@click.argument("host")
@click.argument("event")
def hook(host: str, event: str) -> None:
    """What a host runs at EVENT, its own name for it, with the payload on stdin."""
    from memtui.agents.hooks.main import main

    main([host, event])
