"""The Paths pane: the repository's folders and files, with entry counts for each."""

from collections.abc import Callable, Container, Iterable
from typing import NamedTuple

from rich.text import Text
from textual import events

from memtui.store.repo import pathname
from memtui.store.repo.file_tree import Tree
from memtui.store.repo.pathname import ROOT, RepoPath
from memtui.store.storage.catalog import Catalog
from memtui.tui import keys
from memtui.tui.views.rows import justified, line
from memtui.tui.widgets.path_counts import TreeCounts
from memtui.tui.widgets.row_list import RowList


class TreeData(NamedTuple):
    """What the tree is drawn from."""

    tree: Tree
    counts: TreeCounts
    over_budget: Container[str]
    is_complete: bool
    """Until the files have been listed, none is marked as missing."""


class PathTree(RowList[RepoPath]):
    BINDINGS = keys.bindings(keys.PATHS)

    def __init__(self, name: str, start: RepoPath, moved: Callable[[], None]) -> None:
        super().__init__(self.draw, lambda repo_path: f"/{repo_path.path}", moved, id="paths")
        self.only_with_memory = False
        self._root_name = name
        self._paths = TreeData(Tree([]), TreeCounts(Catalog({}), []), (), is_complete=False)
        self._revealed = start
        self._unfolded = set(pathname.ancestors(start.folder))
        self._folded: set[str] = set()
        """With few paths to show, folders start open; these are the ones closed since."""

    def reload(self, paths: TreeData, at: RepoPath | None = None) -> None:
        self._paths = paths
        if at is None:
            self._rebuild()
        else:
            self.reveal(at)

    def reveal(self, repo_path: RepoPath) -> None:
        above = pathname.ancestors(pathname.parent(repo_path.path))
        self._unfolded.update(above)
        self._folded.difference_update(above)
        self._revealed = repo_path
        self._rebuild(f"/{repo_path.path}")

    def toggle_paths(self) -> None:
        self.only_with_memory = not self.only_with_memory
        self.reveal(self.current or ROOT)

    def action_unfold(self) -> None:
        if (repo_path := self.current) and repo_path.is_folder and not self._is_open(repo_path):
            self.action_toggle_folder()
        else:
            self.action_move(1)

    def action_fold(self) -> None:
        repo_path = self.current or ROOT
        if repo_path.path and self._is_open(repo_path):
            self.action_toggle_folder()
        else:
            self.go_to(self.rows.index(RepoPath(pathname.parent(repo_path.path), True)))

    def action_toggle_folder(self) -> None:
        if (repo_path := self.current) and repo_path.is_folder and repo_path.path:
            folders = self._folded if self.only_with_memory else self._unfolded
            folders ^= {repo_path.path}
            self._rebuild()

    def on_click(self, event: events.Click) -> None:
        at = event.get_content_offset(self)
        if at and self.top + at.y < len(self.rows):
            arrow = 1 + 2 * (len(pathname.ancestors(self.rows[self.top + at.y].path)) - 1)
            if event.chain == 2 or arrow <= at.x <= arrow + 1:
                event.prevent_default()
                self.go_to(self.top + at.y)
                self.action_toggle_folder()

    def _is_open(self, repo_path: RepoPath) -> bool:
        if self.only_with_memory:
            return repo_path.is_folder and repo_path.path not in self._folded
        return repo_path.is_folder and repo_path.path in self._unfolded

    def _rebuild(self, at: str = "") -> None:
        rows = []
        waiting = [ROOT]
        while waiting:
            repo_path = waiting.pop()
            rows.append(repo_path)
            if self._is_open(repo_path):
                waiting += sorted(self._children(repo_path.path), key=_order, reverse=True)
        self.show(rows, at=at)
        which = "with memory" if self.only_with_memory else "all"
        self.caption(Text("Paths"), Text.assemble((".", "key"), (f" {which}", "muted")))

    def _children(self, folder: str) -> Iterable[RepoPath]:
        children = {child.path: child for child in self._paths.counts.children(folder)}
        revealed = self._revealed
        if revealed.path != folder and pathname.within(revealed.path, folder):
            path = pathname.join(folder, pathname.below(revealed.path, folder).partition("/")[0])
            children[path] = RepoPath(path, path != revealed.path or revealed.is_folder)
        if not self.only_with_memory:
            children |= {child.path: child for child in self._paths.tree.children(folder)}
        return children.values()

    def label(self, repo_path: RepoPath, width: int) -> Text:
        """Return a path's name, indented and with its arrow."""
        counts, path = self._paths.counts, repo_path.path
        depth = path.count("/") + 1 if path else 0
        has_children = repo_path.is_folder and (not self.only_with_memory or counts.children(path))
        arrow = "  "
        if has_children:
            arrow = "▾ " if self._is_open(repo_path) else "▸ "
        has_memory = counts.live[path] or counts.proposed[path] or counts.originals[path]
        style = "muted" if path and not has_memory else ""
        name = line(
            pathname.name_of(path) or self._root_name,
            "italic" if self._is_gone(repo_path) else style,
        )
        indent = " " * min(2 * depth, max(width // 2 - 4, 0))
        return Text.assemble(indent, (arrow, "muted"), name)

    def _is_gone(self, repo_path: RepoPath) -> bool:
        return self._paths.is_complete and not self._paths.tree.has(repo_path)

    def draw(self, repo_path: RepoPath, width: int) -> Text:
        left = self.label(repo_path, width)
        badges = self._badges(repo_path.path, self._is_gone(repo_path))
        # The name matters more than the counts, and the first counts least.
        room = min(width - left.cell_len - 1, width // 2)
        while badges and Text(" ").join(badges).cell_len > room:
            del badges[0]
        return justified(left, Text(" ").join(badges), width)

    def _badges(self, path: str, is_gone: bool) -> list[Text]:
        counts = self._paths.counts
        badges = [
            (is_gone, "not here", "muted"),
            (counts.originals[path] and not counts.live[path], "≡", "primary"),
            (counts.live[path], f"{counts.live[path]}", "muted"),
            (counts.proposed[path], f"+{counts.proposed[path]}", "success"),
            (counts.troubled[path], f"!{counts.troubled[path]}", "error"),
            (path in self._paths.over_budget, "over", "warning"),
        ]
        return [Text.assemble((text, colour)) for shown, text, colour in badges if shown]


def _order(repo_path: RepoPath) -> tuple[bool, str]:
    return not repo_path.is_folder, repo_path.path.lower()
