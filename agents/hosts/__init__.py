"""One thin adapter for each host."""

from memtui.agents.hosts.host import Host as Host

NAMES = ("claude", "codex", "gemini", "copilot", "opencode", "cursor")


def by_name(name: str) -> Host:
    """Only that host's module is loaded."""
    host: Host = __import__(f"{__name__}.{name}", fromlist=["HOST"]).HOST
    return host
