"""`Memory`: the store's API, for the app, the commands, MCP and Python programs."""

from memtui.store.api.memory import Memory

__all__ = ["Memory"]
