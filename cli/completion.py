"""What the shell offers in place of an id."""

from collections.abc import Callable
from typing import TYPE_CHECKING

import click

from memtui.store.entries.kinds import Status
from memtui.store.errors import Refusal

if TYPE_CHECKING:
    from click.shell_completion import CompletionItem

Completer = Callable[[click.Context, click.Parameter, str], "list[CompletionItem]"]


def ids(*statuses: Status) -> Completer:
    """Ids with their titles, which zsh and fish show. No status means any."""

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
