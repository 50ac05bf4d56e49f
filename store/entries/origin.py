"""Origins: the folder trees in which entries live."""

from collections.abc import Iterable

from memtui.store.light import NamedTuple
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


_OF_NO_SOURCE = Origin("sources", layout.SOURCES, True)


def source(name: str) -> Origin:
    """Another repository's entries, as they were copied here."""
    return Origin(name, f"{layout.SOURCES}/{name}", True)


def source_at(path: str) -> Origin:
    """The source that a folder of `.memory/sources/` is in. A stray gets one that has no pin."""
    name = pathname.below(path, layout.SOURCES).partition("/")[0]
    return _OF_NO_SOURCE if why_no_source(name) else source(name)


def why_no_source(name: str) -> str:
    """Return why no source can have this name, or "" if one can."""
    if name.lower() in (STORE.name, FILES, MINE.name, ALL, _OF_NO_SOURCE.name):
        return f"`{name}` has a meaning of its own; choose another name for the source"
    is_plain = name.isascii() and name[:1].isalnum() and name.replace("-", "").isalnum()
    if not (is_plain and name == name.lower() and len(name) <= 32):
        return "a source's name is up to 32 lower-case letters, digits and hyphens"
    return ""


def folders_of(origins: Iterable[Origin], scopes: Iterable[str]) -> list[str]:
    """Every folder that holds entries of these scopes."""
    return [f for scope in scopes for origin in origins for f in origin.folders_of(scope)]
