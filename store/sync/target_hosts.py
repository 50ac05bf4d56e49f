"""Says which sync targets may carry an entry, so that one host's rules stay that host's."""

from memtui.store.entries.entry import Entry
from memtui.store.entries.evidence import cited_file, cited_lines, is_import
from memtui.store.formats import host_files
from memtui.store.repo import pathname

HOSTS = {
    "agents": ("codex", "opencode"),
    "claude": ("claude",),
    "gemini": ("gemini",),
    "claude-rules": ("claude",),
    "cursor": ("cursor",),
    "copilot": ("copilot",),
}
"""The hosts that each target is written for."""


def hosts_of(entry: Entry) -> set[str]:
    """Return the hosts that the entry is for, or nothing if it is for all.

    What 0.2.0 imported has no `agents`, so the files that it came from decide.
    """
    if entry.agents or entry.may_be_offered or any("section" in s for s in entry.sources):
        return set(entry.agents)
    owners = set()
    for path in originals_of(entry):
        owner = host_files.owner(path)
        if not owner or pathname.name_of(path) in (host_files.AGENTS, host_files.CLAUDE):
            return set()
        owners.add(owner)
    return owners


def originals_of(entry: Entry) -> list[str]:
    """Return the files whose lines the entry was imported from."""
    resources = (source.get("resource", "") for source in entry.sources if is_import(source))
    return [cited_file(resource) for resource in resources if cited_lines(resource)]


def takes(target: str, entry: Entry) -> bool:
    hosts = hosts_of(entry)
    return not hosts or target not in HOSTS or not hosts.isdisjoint(HOSTS[target])
