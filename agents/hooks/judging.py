"""Places a hook's call in one repository, and says whether it may run."""

import os
from collections.abc import Callable
from contextlib import suppress

from memtui.agents.calls.call import Call, Touch
from memtui.agents.hooks import enforcing
from memtui.agents.hooks.delivery import SIGNATURE
from memtui.agents.hooks.enforcing import Breach
from memtui.store.errors import Refusal
from memtui.store.repo.pathname import ROOT, RepoPath
from memtui.store.slices.select import Slice
from memtui.store.storage.store import Store
from memtui.store.text.plain import visible


class Judgement:
    def __init__(
        self,
        store: Store,
        call: Call,
        slice_at: Callable[[RepoPath], Slice],
        report: Callable[[str], object],
    ) -> None:
        self._store, self._call, self._slice_at, self._report = store, call, slice_at, report
        self.here = self._resolve(call.cwd + "/") or ROOT
        """The folder that the agent works in."""
        self.touched = [(t, path) for t in call.touches if (path := self._touched_path(t))]
        """What the call reads or writes, each with its path in the repository."""

    def verdict(self) -> tuple[str, list[Breach]]:
        """The reason to deny the call, if there is one, and every rule that it breaks."""
        rules = enforcing.Rules(self._store, self._slice_at, self._report)
        breaches = rules.broken_by(self._call, self.touched, self.here)
        reasons = [str(breach) for breach in breaches if breach.blocks][:2]
        if refusal := enforcing.self_approval(self._call, self.touched):
            reasons.insert(0, refusal)
        denial = visible(f"{SIGNATURE} Blocked. " + "\n\n".join(reasons)) if reasons else ""
        return denial, breaches

    def _touched_path(self, touch: Touch) -> RepoPath | None:
        repository = self._store.repository
        if touch.by_shell and not (touch.writes or os.path.lexists(touch.path)):
            from memtui.agents.calls.named_paths import tracked

            if found := tracked(repository, os.path.relpath(touch.path, self._call.cwd)):
                return RepoPath(found[0], False)
            # Only in a folder that the command spells out is the word surely a path.
            folder = os.path.dirname(touch.path)
            if not os.path.isdir(folder) or folder == self._call.cwd.rstrip("/"):
                return None
        repo_path = self._resolve(touch.path)
        if (
            repo_path and touch.writes
        ):  # What a tool writes is a file, though it may have no suffix.
            return repo_path._replace(is_folder=os.path.isdir(touch.path))
        return repo_path

    def _resolve(self, path: str) -> RepoPath | None:
        with suppress(Refusal):
            return self._store.repository.resolve(path)
        return None
