"""Chooses a statement's place: the paths that it names, or else what was being worked on."""

import os
import posixpath
import re
from collections.abc import Sequence
from contextlib import suppress

from memtui.agents.calls import named_paths
from memtui.agents.distilling.statements import Statement
from memtui.store.errors import Refusal
from memtui.store.repo import pathname
from memtui.store.repo.pathname import RepoPath
from memtui.store.repo.place import Place
from memtui.store.repo.repository import Repository
from memtui.store.storage.sessions import Moment, MomentKind

_EVERYWHERE = re.compile(
    r"(?i)\b(?:repo\w*|project|code ?base|everywhere|anywhere|team|company"
    r"|all (?:our |the )?(?:services|packages)|commits?|branch\w*|prs?|main|merge\w*|push\w*|ci"
    r"|prod\w*|staging|dependenc\w+|install|uv|pip|p?npm|yarn)\b"
)
# "Fixes go in patches/" is needed by someone who is not there yet.
_POINTS_THE_WAY = re.compile(
    r"(?i)\b(?:go(?:es)?|lives?|belongs?|put|from|use|see|run) (?:\w+ ){0,2}`?[\w.-]*[/.]\w*"
)
_NEARBY = 30


def place_for(repository: Repository, statement: Statement, moments: Sequence[Moment]) -> Place:
    for path in filter(None, statement.paths):
        with suppress(Refusal):
            repo_path = repository.resolve(path, repository.root)
            if os.path.exists(repository.locate(repo_path.path)):
                return Place.of([repo_path])
    named = named_paths.in_prompt(repository, statement.text, repository.root)
    if named and not _POINTS_THE_WAY.search(statement.text):
        with suppress(Refusal):
            return Place.of([RepoPath(repo_path.folder, True) for repo_path in named])
    if _EVERYWHERE.search(statement.text) or statement.paths or statement.is_exact:
        return Place()
    folders = [pathname.parent(path) for path in _worked_on(moments, statement.moment)]
    # No deeper than a package: what holds for one file usually holds for those around it.
    shared = pathname.ancestors(posixpath.commonpath(folders or [""]))[:3]
    return Place(next(f for f in reversed(shared) if os.path.isdir(repository.locate(f))))


def _worked_on(moments: Sequence[Moment], at: int) -> list[str]:
    before, after = moments[max(at - _NEARBY, 0) : at], moments[at : at + _NEARBY]
    for kind in (MomentKind.EDIT, MomentKind.READ):
        for part in (before, after):
            if paths := [moment.text for moment in part if moment.kind == kind]:
                return paths
    return []
