"""The `memtui` group: finds each command's module when it is needed, and reports refusals."""

import os
import re
from importlib import import_module
from typing import Any

import click

from memtui.store.errors import Refusal, explain
from memtui.store.text.plain import visible

MODULES = {
    "browse": ("browse", "demo"),
    "add_propose_edit": ("add", "propose", "edit"),
    "list_show_history": ("list", "show", "history"),
    "curate": (
        "approve",
        "reject",
        "archive",
        "restore",
        "rescope",
        "confirm",
        "rotate",
        "undo",
        "redo",
    ),
    "cut_merge": ("cut", "merge"),
    "offer_withdraw": ("offer", "withdraw"),
    "fetch_use_dismiss": ("fetch", "use", "dismiss"),
    "share": ("share",),
    "source": ("source",),
    "slice": ("slice",),
    "search": ("search",),
    "log": ("log",),
    "import_sync_export": ("import", "sync", "export"),
    "capture_distill": ("capture", "distill"),
    "check": ("check",),
    "report": ("report",),
    "eval": ("eval",),
    "connect": ("install", "uninstall", "doctor", "hook"),
    "serve": ("mcp", "token"),
}


class Commands(click.Group):
    def list_commands(self, ctx: click.Context) -> list[str]:
        return [name for names in MODULES.values() for name in names]

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        for module, names in MODULES.items():
            if cmd_name in names:
                members = vars(import_module(f"memtui.cli.commands.{module}")).values()
                return next(
                    member
                    for member in members
                    if isinstance(member, click.Command) and member.name == cmd_name
                )
        return None

    def resolve_command(
        self, ctx: click.Context, args: list[str]
    ) -> tuple[str | None, click.Command | None, list[str]]:
        """Resolve the command, taking text that begins like a Markdown list as an argument."""
        name, command, rest = super().resolve_command(ctx, args)
        if command is None or "--" in rest:
            return name, command, rest
        options = (param for param in command.params if isinstance(param, click.Option))
        take_values = {word for option in options if not option.is_flag for word in option.opts}
        for at, word in enumerate(rest):
            if re.match(r"-[^=]*\s", word) and not (at and rest[at - 1] in take_values):
                return name, command, [*rest[:at], *rest[at + 1 :], "--", word]
        return name, command, rest

    def invoke(self, ctx: click.Context) -> Any:
        try:
            return super().invoke(ctx)
        except BrokenPipeError:
            raise
        except (Refusal, OSError) as error:
            click.echo(f"memtui: {visible(explain(error))}", err=True)
            ctx.exit(1)


def _change_folder(_ctx: click.Context, _option: click.Parameter, folders: tuple[str, ...]) -> None:
    for folder in folders:
        try:
            os.chdir(folder or ".")
        except OSError as error:
            raise click.BadParameter(visible(explain(error))) from None


@click.group(
    cls=Commands,
    invoke_without_command=True,
    subcommand_metavar="[COMMAND] [ARGS]...",
    context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 100},
)
@click.option(
    "-C",
    metavar="DIR",
    multiple=True,
    type=click.Path(),
    expose_value=False,
    callback=_change_folder,
    help="Run as if started in DIR.",
)
@click.version_option(package_name="memtui", message="memtui %(version)s")
@click.pass_context
def memtui(ctx: click.Context) -> None:
    """Decide what your coding agents remember. With no command, opens the app.

    Paths are relative to the current folder. An id may be shortened to a unique prefix.
    """
    if ctx.invoked_subcommand is None:
        from memtui.cli.commands.browse import browse

        ctx.invoke(browse)
