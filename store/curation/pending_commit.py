"""What a commit of memtui's changes would hold."""

from collections import Counter
from collections.abc import Sequence
from typing import NamedTuple

from memtui.store.repo import layout
from memtui.store.repo.commit_style import Style
from memtui.store.repo.diffs import FileChange
from memtui.store.text.plain import count


class Pending(NamedTuple):
    """The uncommitted changes that memtui would commit, and the files that it would leave."""

    files: list[tuple[str, FileChange]]
    """What happened to each (`add`, `edit`, `archive`, ...), and its diff."""
    beside: list[str]
    """Files outside the store whose every change is memtui's."""
    mixed: list[str]
    """Those that it changed and someone else did too, which it leaves."""
    verbs: Sequence[str] = ()
    """What happened to each entry. One that moved may be two of `files`."""
    head: str | None = None
    tree: str = ""
    """The commit that it builds on, and the hash of the tree that it would have."""
    style: Style = Style()

    @property
    def message(self) -> str:
        """A commit subject that says what changed."""
        verbs = Counter(self.verbs)
        parts = [f"{verb} {count(number, 'entry')}" for verb, number in verbs.most_common()]
        if any(file.path == layout.EVALS for _, file in self.files):
            parts.append("update the eval cases")
        if self.beside:
            parts.append(f"update {count(len(self.beside), 'agent file')}")
        return self.style.subject(", ".join(parts) or "update")
