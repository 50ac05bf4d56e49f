"""The adapter for VS Code's chat, written from its source.

It has no hooks of its own to install: it runs Copilot CLI's, and Claude Code's if asked to.
"""

import os

from memtui.agents.calls.call import Reply
from memtui.agents.hosts.copilot import HOST as COPILOT
from memtui.agents.hosts.host import Host
from memtui.store.formats.host_files import AGENTS, COPILOT_RULES, Reads
from memtui.store.light import Any
from memtui.store.repo.repository import Repository

# Its other instruction files depend on settings, so hooks do not count on them.
_READS = Reads((), (AGENTS, ".github/copilot-instructions.md"), (COPILOT_RULES,), nested_after=())


class VSCode(Host):
    name, title = "vscode", "VS Code"
    hooks_file = COPILOT.hooks_file

    @property
    def reads_as(self) -> str:
        return COPILOT.name

    @property
    def reads(self) -> Reads:
        return _READS

    def has_server(self, repository: Repository, launched_in: str) -> bool:
        return False  # `install` writes none of its own settings.

    def is_named_in(self, settings: bytes) -> bool:
        return COPILOT.is_named_in(settings)

    def user_hooks_file(self) -> str:
        return os.path.expanduser("~/.copilot/hooks/memtui.json")

    def answer(self, event: str, reply: Reply) -> dict[str, Any] | None:
        # It drops an answer that names the event as Copilot CLI does.
        own = "UserPromptSubmit" if event == "userPromptSubmitted" else event[0].upper() + event[1:]
        return super().answer(own, reply)


HOST = VSCode()
