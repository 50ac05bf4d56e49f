"""The Impact tab's panes that draw: the path tree with a bar on each path, and a chart."""

from collections.abc import Callable

from rich.text import Text
from textual.strip import Strip

from memtui.store.repo.pathname import ROOT, RepoPath
from memtui.tui.state.figures import Figures
from memtui.tui.views import charts
from memtui.tui.widgets.lines import Lines
from memtui.tui.widgets.path_tree import PathTree


class CostTree(PathTree):
    def __init__(self, name: str, moved: Callable[[], None]) -> None:
        super().__init__(name, ROOT, moved)
        self.only_with_memory = True
        self.figures: Figures | None = None

    def draw(self, repo_path: RepoPath, width: int) -> Text:
        label = self.label(repo_path, width)
        if not (self.figures and (cost := self.figures.cost(repo_path))):
            return label
        bar = charts.bar(cost, self.figures.most, max(width // 4 - 1, 3), "plot")
        label.truncate(max(width - bar.cell_len - 6, 1), overflow="ellipsis", pad=True)
        return Text.assemble(label, (f" {charts.brief(cost):>4} ", "muted"), bar)


class Drawing(Lines, can_focus=False):
    """A pane whose lines are drawn to fit its size."""

    def __init__(self, id: str) -> None:
        super().__init__(id)
        self._draw: Callable[[int, int], list[Text]] = lambda width, height: []
        self._drawn: tuple[object, list[Text]] = (None, [])

    def show(self, draw: Callable[[int, int], list[Text]]) -> None:
        """`draw` is given the width and the height."""
        self._draw, self._drawn = draw, (None, [])
        self.refresh()

    @property
    def length(self) -> int:
        return 0

    def line(self, number: int, width: int) -> Strip:
        if self._drawn[0] != self.size:
            self._drawn = (self.size, self._draw(width, self.size.height))
        lines = self._drawn[1]
        return self.strip(lines[number]) if number < len(lines) else Strip([])
