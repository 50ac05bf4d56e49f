"""Works out which hosts a file's text is for. An empty tuple of hosts stands for all of them."""

from collections.abc import Callable, Iterable, Sequence

from memtui.store.formats import host_files
from memtui.store.repo import pathname

# Files and folders of the hosts that memtui reads but does not connect to, and of generators,
# whose sources are for every host.
OTHER_FILES = {
    ".codex/AGENTS.md": ("codex",),
    ".windsurfrules": ("windsurf",),
    ".roorules": ("roo",),
    ".junie/guidelines.md": ("junie",),
    ".junie/AGENTS.md": ("junie",),
}
OTHER_FOLDERS: dict[str, tuple[str, ...]] = {
    ".kiro/steering": ("kiro",),
    ".windsurf/rules": ("windsurf",),
    ".roo/rules": ("roo",),
    ".junie/rules": ("junie",),
    ".amazonq/rules": ("amazonq",),
    ".ruler": (),
    ".rulesync/rules": (),
}
_CLAUDE = (host_files.CLAUDE, f".claude/{host_files.CLAUDE}")
# With one of these in a folder, a host does not read the folder's AGENTS.md.
_OWN_FILES = {
    "claude": _CLAUDE,
    "gemini": (host_files.GEMINI, f".gemini/{host_files.GEMINI}"),
    "codex": ("AGENTS.override.md",),
}


def of_other_tool(name: str) -> tuple[str, ...] | None:
    """The hosts for a path from its scope, or None if it is in neither table of other tools."""
    name = name.lower()
    for folder, hosts in OTHER_FOLDERS.items():
        if name.startswith((f"{folder}/", f"{folder}-")):
            return hosts
    return next((hosts for file, hosts in OTHER_FILES.items() if file.lower() == name), None)


def of_file(scope: str, name: str, has: Callable[[str], bool]) -> tuple[str, ...]:
    """The hosts that the instruction or rule file `name`, a path from its scope, is for."""
    if (hosts := of_other_tool(name)) is not None:
        return hosts

    def has_any(*names: str) -> bool:
        return any(has(pathname.join(scope, other)) for other in names if other != name)

    if name == host_files.AGENTS or (name in _CLAUDE and not has_any(host_files.AGENTS)):
        served = {h for h, own in _OWN_FILES.items() if name not in own and has_any(*own)}
        return union([[host for host in host_files.READS if host not in served]])
    return (owner,) if (owner := host_files.owner(name)) else ()


def covers(hosts: Sequence[str], others: Sequence[str]) -> bool:
    """Whether what is for `hosts` is for all of `others` too."""
    return union([hosts, others]) == union([hosts])


def union(audiences: Iterable[Sequence[str]]) -> tuple[str, ...]:
    """The hosts that any of the audiences takes in."""
    hosts = {host for audience in audiences for host in audience or host_files.READS}
    return () if hosts >= host_files.READS.keys() else tuple(sorted(hosts))
