"""One thin adapter for each host."""

from memtui.agents.hosts.host import Host as Host

NAMES = ("claude", "codex", "gemini", "copilot", "opencode", "cursor")


def by_name(name: str) -> Host:
    """Return the adapter for the named host, importing only that host's module."""
    host: Host = __import__(f"{__name__}.{name}", fromlist=["HOST"]).HOST
    return host
