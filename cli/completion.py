"""Shell completion for entry ids."""

from collections.abc import Callable
from typing import TYPE_CHECKING

import click

from memtui.store.entries.kinds import Status
from memtui.store.errors import Refusal

if TYPE_CHECKING:
    from click.shell_completion import CompletionItem

Completer = Callable[[click.Context, click.Parameter, str], "list[CompletionItem]"]


def ids(*statuses: Status) -> Completer:
    """Return a completer of the ids with these statuses, or any if none is given.

    Each id comes with its title, which zsh and fish show.
    """

    def complete(_ctx: click.Context, _at: click.Parameter, typed: str) -> "list[CompletionItem]":
        from click.shell_completion import CompletionItem

        from memtui.store.api import Memory
        from memtui.store.text.plain import fold, visible

        try:
            entries = Memory.open().catalog().everything()
        except (Refusal, OSError):  # A message would land in the middle of the command line.
            return []
        titles = {
            entry.id: fold(visible(entry.headline))
            for entry in entries
            if entry.id.startswith(typed.lower())
            and not entry.problem
            and (not statuses or entry.status in statuses)
        }
        return [CompletionItem(id, help=title) for id, title in sorted(titles.items())]

    return complete
