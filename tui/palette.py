"""The command palette: every action of the current tab, by name."""

from collections.abc import Iterator
from functools import partial
from typing import TYPE_CHECKING, cast

from textual.command import DiscoveryHit, Hit, Hits, Provider
from textual.content import Content

from memtui.tui import keys

if TYPE_CHECKING:
    from memtui.tui.main_screen import MainScreen


class Palette(Provider):
    @property
    def _main(self) -> "MainScreen":
        return cast("MainScreen", self.app.screen_stack[0])

    def _commands(self) -> Iterator[tuple[str, str, str]]:
        """Yield each action's description, key and name."""
        for key in (*self._main.tab.KEYS, *keys.EVERYWHERE):
            if key.action not in ("back", "app.command_palette"):
                yield key.help, key.shown[0], key.action
        for name in self._main.TABS:
            yield f"Go to {name}", "", f"tab('{name}')"
        yield "Add a source: another repository's entries", "", "source('add')"
        yield "Update the sources, after reviewing the diff", "", "source('update')"
        yield "Remove a source", "", "source('remove')"
        yield "Change the theme", "", "app.change_theme"
        yield "Turn the mouse on or off, from the next start", "", "toggle_mouse"

    async def discover(self) -> Hits:
        for text, key, action in self._commands():
            yield DiscoveryHit(_shown(Content(text), key), partial(self._main.run, action), text)

    async def search(self, query: str) -> Hits:
        matcher = self.matcher(query)
        for text, key, action in self._commands():
            if score := max(matcher.match(text), float(query.casefold() == action)):
                shown = _shown(matcher.highlight(text), key)
                yield Hit(score, shown, partial(self._main.run, action), text)


def _shown(text: Content, key: str) -> Content:
    return Content.assemble((f"{key:3}", "bold $primary"), text)
