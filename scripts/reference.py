"""Writes docs/keys.md and docs/commands.md from the code that defines the keys and commands."""

import inspect
from collections.abc import Iterable, Iterator
from pathlib import Path

import click

from memtui.cli.group import memtui
from memtui.tui.keys import SECTIONS

DOCS = Path(__file__).resolve().parent.parent / "docs"
_GENERATED = "<!-- Written by scripts/reference.py. Edit the code, then run `make docs`. -->"
_CONVENTIONS = """\
Results go to stdout and messages to stderr. The exit status is 0 on success, 1 on a refusal or an
error that a check found, and 2 on wrong usage. Without a terminal, no command asks a question.
Each takes `-h` or `--help`."""
_COMPLETION = """\
## Shell completion

Completes commands, options, entry ids and paths. Add the line for your shell to its start-up file.

```sh
eval "$(_MEMTUI_COMPLETE=bash_source memtui)"    # ~/.bashrc
eval "$(_MEMTUI_COMPLETE=zsh_source memtui)"     # ~/.zshrc, after compinit
_MEMTUI_COMPLETE=fish_source memtui | source     # ~/.config/fish/config.fish
```"""


def pages() -> dict[Path, str]:
    return {DOCS / "keys.md": _page(_keys()), DOCS / "commands.md": _page(_commands())}


def _page(blocks: Iterable[str]) -> str:
    return "\n\n".join([_GENERATED, *filter(None, blocks)]) + "\n"


def _keys() -> Iterator[str]:
    yield "# Keys"
    yield "In the app, `?` shows the keys of the current pane. A dialog lists its own."
    for section, keys in SECTIONS.items():
        yield f"## {section}"
        yield _table("Key", [(" ".join(f"`{name}`" for name in k.shown), k.help) for k in keys])


def _commands() -> Iterator[str]:
    root = click.Context(memtui, info_name="memtui")
    names = memtui.list_commands(root)
    yield "# Commands"
    yield from _described(root)
    yield _CONVENTIONS
    yield " · ".join(f"[{name}](#{name})" for name in names)
    yield _COMPLETION
    for name in names:
        if command := memtui.get_command(root, name):
            yield f"## {name}"
            yield from _described(click.Context(command, root, info_name=name))


def _described(context: click.Context) -> Iterator[str]:
    command = context.command
    yield f"```\n{context.command_path} {' '.join(command.collect_usage_pieces(context))}\n```"
    yield inspect.cleandoc(command.help or "")
    records = filter(None, (option.get_help_record(context) for option in _options(command)))
    yield _table("Option", [(f"`{spelling}`", help) for spelling, help in records])
    if context.parent and isinstance(command, click.Group):
        for name, inner in command.commands.items():
            yield from _described(click.Context(inner, context, info_name=name))


def _options(command: click.Command) -> list[click.Option]:
    return [param for param in command.params if isinstance(param, click.Option)]


def _table(heading: str, rows: list[tuple[str, str]]) -> str:
    lines = [f"| {heading} | Does |", "|---|---|"]
    for row in rows:
        lines.append("| " + " | ".join(cell.replace("|", r"\|") for cell in row) + " |")
    return "\n".join(lines) if rows else ""


if __name__ == "__main__":
    for path, text in pages().items():
        path.write_text(text, encoding="utf-8", newline="\n")
