"""Origins: the folder trees in which entries live."""

from collections.abc import Iterable
from typing import NamedTuple

from memtui.store.repo import layout, pathname


class Origin(NamedTuple):
    """A folder of entries that mirrors the repository's tree, and the name that it goes by."""

    name: str
    root: str
    is_read_only: bool = False

    @property
    def is_mine(self) -> bool:
        return self.name == MINE.name

    def live_folder(self, scope: str) -> str:
        return pathname.join(self.root, scope)

    def archive_folder(self, scope: str) -> str:
        return f"{self.live_folder(scope)}/{layout.ARCHIVE}"

    def folders_of(self, scope: str) -> tuple[str, str]:
        return self.live_folder(scope), self.archive_folder(scope)

    def scope_of(self, folder: str) -> str:
        """The scope that one of its folders serves, be it live or an archive."""
        live = f"{folder}/".partition(f"/{layout.ARCHIVE}/")[0].removesuffix("/")
        return pathname.below(live, self.root)

    def holds(self, name: str) -> bool:
        return pathname.within(name, self.root)


STORE = Origin("store", layout.SCOPES)
"""The team's approved entries. Proposals are for this one."""


MINE = Origin("mine", layout.MINE)
"""A person's own entries for this clone. Git never sees them."""


def everywhere() -> Origin:
    """A person's own entries for every repository."""
    return Origin(MINE.name, f"{layout.user_folder()}/mine")


def personal() -> tuple[Origin, Origin]:
    return MINE, everywhere()


FILES = "files"
"""The name of the origin of sections, which are read in place from the team's own documents."""


ALL = "all"
"""Stands for every origin where one is asked for."""


def folders_of(origins: Iterable[Origin], scopes: Iterable[str]) -> list[str]:
    """Every folder that holds entries of these scopes."""
    return [f for scope in scopes for origin in origins for f in origin.folders_of(scope)]
