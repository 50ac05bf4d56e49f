"""Places a hook's call in one repository, and says whether it may run."""

import os
from collections.abc import Callable, Iterable, Sequence

from memtui.agents.calls.call import Call, CommandLine, Stage, Touch
from memtui.agents.hooks.delivery import SIGNATURE
from memtui.store.errors import Refusal
from memtui.store.light import TYPE_CHECKING, suppress
from memtui.store.repo import pathname
from memtui.store.repo.pathname import ROOT, RepoPath
from memtui.store.repo.repository import Repository
from memtui.store.slices.select import Slice
from memtui.store.storage.store import Store
from memtui.store.text.plain import visible

if TYPE_CHECKING:
    from memtui.agents.calls.runs import Run
    from memtui.agents.hooks.enforcing import Breach
    from memtui.store.entries.milestones import Milestone


class Judgement:
    def __init__(
        self,
        store: Store,
        call: Call,
        slice_at: Callable[[RepoPath], Slice],
        report: Callable[[str], object],
    ) -> None:
        self._store, self._call, self._slice_at, self._report = store, call, slice_at, report
        self.here = self._folder(call.cwd) or ROOT
        """The folder that the agent works in."""
        self.start = self.here
        """The folder that its command starts in."""
        self.touched = self._placed(call.touches)
        """What the call reads or writes, each with its path in the repository."""
        self.seems_to_write = {path for touch, path in self.touched if touch.writes}
        """By a guess, for a shell command. That is good only for delivery."""
        self._writes = [pair for pair in self.touched if pair[0].writes and not pair[0].by_shell]
        self.overstep = ""
        """What the verdict found that the security boundary denies."""
        self._runs: Sequence[Run] = ()
        self._personal: list[str] = []
        self.possible_milestones: set[str] = (
            {"pr"} if call.tool.lower().endswith("request") else set()
        )
        """What the call might do, by its words. Only `milestones` can tell."""
        if call.command and call.stage == Stage.BEFORE:
            self._read_command()

    def verdict(self) -> tuple[str, list["Breach"]]:
        """The reason to deny the call, if there is one, and every rule that it breaks."""
        if not (self._writes or self._runs):
            return "", []
        from memtui.agents.hooks import enforcing, self_approval

        rules = enforcing.Rules(self._store, self._slice_at, self._resolve, self._report)
        breaches = rules.broken_by(self._writes, self._runs)
        reasons = [str(breach) for breach in breaches if breach.blocks][:2]
        deed, reason = self_approval.refusal(self._writes, self._runs)
        if self._personal and not deed:
            deed, reason = self_approval.for_personal(self._personal[0])
        if deed:
            self.overstep = f"{deed} is for a person to do"
            reasons.insert(0, f"{self.overstep}. {reason}")
        denial = visible(f"{SIGNATURE} Blocked. " + "\n\n".join(reasons)) if reasons else ""
        return denial, breaches

    def milestones(self) -> list[tuple["Milestone", RepoPath]]:
        """Return each commit, pull request and release that the call makes here, and where."""
        from memtui.agents.calls import milestone_calls, reading

        if not self._call.command:
            made, here = milestone_calls.of_tool(self._call.tool), self._own(self._call.cwd)
            return [(made, here)] if made and here else []
        self._runs = self._runs or reading.read(self._line, may_write=False).runs
        return [
            (made, folder)
            for run in self._runs
            if (made := milestone_calls.of_run(run))
            if (folder := self._own(run.folder if run.is_placed else self._line.folder))
        ]

    def committed(self) -> list[RepoPath]:
        """Ask git which files the call's commit would hold. If in doubt, a file counts."""
        from memtui.agents.calls import milestone_calls

        folders = {folder.path for made, folder in self.milestones() if made == "commit"}
        found: list[RepoPath] = []
        for folder in folders:
            from memtui.store.repo import git

            with suppress(Refusal):
                inner = Repository.holding(self._store.repository.locate(folder))
                above = self._store.repository.resolve(inner.root).path  # It may be a submodule.
                paths = git.to_commit(inner, unstaged=milestone_calls.takes_unstaged(self._runs))
                found += [RepoPath(pathname.join(above, path), False) for path in paths]
        return found

    @property
    def _line(self) -> CommandLine:
        line = self._call.command
        return line if isinstance(line, CommandLine) else CommandLine(line, self._call.cwd)

    def _own(self, folder: str) -> RepoPath | None:
        """Place a folder, unless it is in a repository that is merely nested in this one."""
        with suppress(Refusal):
            if self._store.repository in Repository.holding(folder).with_superprojects():
                return self._folder(folder)
        return None

    def _folder(self, path: str) -> RepoPath | None:
        return self._resolve(os.path.join(path, ""))

    def _read_command(self) -> None:
        """Put a shell command's exact writes in place of the guessed ones, if they matter."""
        from memtui.agents.hooks.at_stake import Stakes

        line = self._line
        start = self.start = self._folder(line.folder) or self.here
        stakes = Stakes(self._store, line, self._slice_at)
        self.possible_milestones = stakes.possible_milestones()
        if stakes.are_raised(start, [repo_path for _, repo_path in self.touched]):
            from memtui.agents.calls import reading

            script = reading.read(line, may_write=stakes.may_write)
            self._runs, self._writes = script.runs, self._placed(script.files.touches)
            changed = (touch.path for touch in script.files.touches if touch.writes)
            self._personal = [*filter(self._store.repository.is_personal, changed)]
        written = {repo_path for _, repo_path in self._writes}
        read = [(t._replace(writes=False), p) for t, p in self.touched if p not in written]
        self.touched = [*self._writes, *read]

    def _placed(self, touches: Iterable[Touch]) -> list[tuple[Touch, RepoPath]]:
        placed = [(t, path) for t in dict.fromkeys(touches) if (path := self._touched_path(t))]
        # To remove a whole repository from outside is not to edit its files.
        return [
            (touch, path)
            for touch, path in placed
            if not (touch.goes and path == ROOT) or self._store.repository.contains(self._call.cwd)
        ]

    def _touched_path(self, touch: Touch) -> RepoPath | None:
        repository = self._store.repository
        if touch.by_shell and not (touch.writes or os.path.lexists(touch.path)):
            from memtui.agents.calls.named_paths import tracked

            typed = touch.path.removeprefix(os.path.join(self._call.cwd, ""))
            if found := tracked(repository, typed.replace(os.sep, "/")):
                return RepoPath(found[0], False)
            # Only in a folder that the command spells out is the word surely a path.
            folder = os.path.dirname(touch.path)
            if not os.path.isdir(folder) or folder == os.path.normpath(self._call.cwd):
                return None
        if touch.goes and os.path.islink(touch.path):  # The link goes, not what it leads to.
            folder, name = os.path.split(touch.path)
            above = self._resolve(folder)
            return RepoPath(pathname.join(above.path, name), False) if above else None
        repo_path = self._resolve(touch.path)
        if repo_path and touch.writes:  # What is written is a file, though it may have no suffix.
            is_folder = os.path.isdir(touch.path) or os.path.isdir(touch.source)
            return repo_path._replace(is_folder=is_folder)
        return repo_path

    def _resolve(self, path: str) -> RepoPath | None:
        with suppress(Refusal):
            return self._store.repository.resolve(path)
        return None
