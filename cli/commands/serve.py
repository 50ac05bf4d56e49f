"""Commands that serve the memory over MCP, and say who may ask: mcp and token."""

import click
from click.core import ParameterSource

from memtui.cli import printing


def _address(
    _ctx: click.Context, _option: click.Parameter, typed: str | None
) -> tuple[str, int] | None:
    if typed is None:
        return None
    host, _, port = typed.rpartition(":")
    if not (port.isascii() and port.isdigit() and len(port) < 6 and int(port) < 65536):
        raise click.BadParameter("give a port, or a host and a port, as in 8765 or 0.0.0.0:8765")
    return host.strip("[]") or "127.0.0.1", int(port)


@click.command()
@click.option(
    "--http",
    metavar="[HOST:]PORT",
    callback=_address,
    help="Serve /mcp to the holders of a token. HOST is 127.0.0.1 by default.",
)
@click.option(
    "--repo",
    "repositories",
    metavar="[NAME=]WHERE",
    multiple=True,
    default=["."],
    help="A folder or git URL to serve at /mcp/NAME. Repeatable. Default: this repository.",
)
@click.option(
    "--every",
    metavar="SECONDS",
    type=click.FloatRange(0.1, 86_400),
    default=15,
    help="How often to fetch. Default: 15.",
)
@click.option(
    "--rate",
    metavar="N",
    type=click.IntRange(1, 10**9),
    default=3000,
    help="Requests that a token may make in a minute. Default: 3000.",
)
@click.pass_context
def mcp(
    ctx: click.Context,
    http: tuple[str, int] | None,
    repositories: tuple[str, ...],
    every: float,
    rate: int,
) -> None:
    """Serve the memory to agents over MCP: this work tree on stdio, or what is merged over HTTP."""
    if http:
        from memtui.agents.mcp import over_http

        over_http.serve(*http, repositories, every=every, rate=rate, tell=printing.message)
    elif ParameterSource.COMMANDLINE in map(ctx.get_parameter_source, ctx.params):
        raise click.UsageError("--repo, --every and --rate go with --http")
    else:
        from memtui.agents.mcp.server import serve

        serve()


@click.group()
def token() -> None:
    """Make, list and revoke the tokens that `mcp --http` accepts."""


@token.command()
@click.argument("name")
@click.option("--propose", is_flag=True, help="It may also propose and log.")
def add(name: str, propose: bool) -> None:
    """Print a new token, once. By default it may only read."""
    from memtui.agents.mcp import tokens

    printing.result(tokens.add(name, may_propose=propose))
    printing.message(f"The token {name} may {_may(propose)}. Copy it now: only its hash is kept.")


@token.command("list")
@printing.json_option
def list_(as_json: bool) -> None:
    """List the tokens' names, and what each may do."""
    from memtui.agents.mcp import tokens

    found = tokens.read()
    if as_json:
        printing.array(each.model_dump(exclude={"sha256"}) for each in found)
    elif not found:
        printing.message("There is no token. `memtui token add NAME` makes one.")
    else:
        width = max(len(each.name) for each in found)
        for each in found:
            printing.result(f"{each.name:{width}}  {each.created[:10]}  {_may(each.may_propose)}")


@token.command()
@click.argument("name")
def revoke(name: str) -> None:
    """Revoke a token. Running servers refuse it from its next request."""
    from memtui.agents.mcp import tokens

    tokens.revoke(name)
    printing.message(f"Revoked {name}.")


def _may(propose: bool) -> str:
    return "read and propose" if propose else "only read"
