"""Checks whether a tool call's writes and commands break a rule."""

import os
from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import cache, partial

from memtui.agents.calls.call import Touch
from memtui.store.entries.entry import Entry
from memtui.store.entries.kinds import Enforcement, Status
from memtui.store.light import TYPE_CHECKING, NamedTuple
from memtui.store.repo import pathname
from memtui.store.repo.pathname import ROOT, RepoPath
from memtui.store.slices import rules
from memtui.store.slices.select import Slice
from memtui.store.storage.store import Store
from memtui.store.text.plain import fold, shorten

if TYPE_CHECKING:
    from memtui.agents.calls.runs import Run, Word

_MOST_BYTES = 8 * 1024 * 1024


class Breach(NamedTuple):
    rule: Entry
    deed: str
    words: str = ""
    """Those that match. They stay out of the usage record, as they may be a secret."""
    is_guess: bool = False
    """What matches may or may not be run, so it only warns."""
    to_block: str = ""
    """How a person can make the pattern block such a match."""

    @property
    def blocks(self) -> bool:
        return self.rule.enforce == Enforcement.BLOCK and not self.is_guess

    @property
    def record(self) -> str:
        """What a person reads in the log."""
        if self.to_block and self.rule.enforce == Enforcement.BLOCK:
            return f"{self.deed}. To block it, {self.to_block}"
        return self.deed

    def __str__(self) -> str:
        rule = self.rule
        deed = f"{self.deed} (`{shorten(self.words, 80)}`)" if self.words else self.deed
        has_it_all = rule.body_leads or rule.drafted_words
        said = rule.body if has_it_all else ": ".join(filter(None, (rule.title, rule.body)))
        why = f"\nWhy: {fold(rule.why)[:1000]}" if rule.why else ""
        verb = "may break" if self.is_guess else "breaks"
        if rule.drafted_words:
            from memtui.store.entries.drafted_rule import LEFT_OUT, is_exact

            if not is_exact(rule):  # Its reason is a caveat for whoever keeps the rule.
                verb, why = "may break", "\nIt holds only in the case that it names."
            elif rule.why.startswith(LEFT_OUT):  # An agent could take that for leave.
                why = ""
        whose = "a rule of mine," if rule.is_mine else "the team's rule"
        whose = f"{rule.origin}'s rule" if rule.is_from_source else whose
        return f"{deed} {verb} {whose} {rule.id}.\n{(said or rule.title)[:2000]}{why}"


_Check = tuple[Entry, Callable[[Entry], Breach | None]]


class Rules:
    def __init__(
        self,
        store: Store,
        slice_at: Callable[[RepoPath], Slice],
        resolve: Callable[[str], RepoPath | None],
        report: Callable[[str], object],
    ) -> None:
        self._store, self._slice_at, self._report = store, slice_at, report
        self._resolve = cache(resolve)
        self._in_folder = cache(self._read_rules)

    def broken_by(
        self, writes: Sequence[tuple[Touch, RepoPath]], runs: Sequence["Run"]
    ) -> list[Breach]:
        """Return a breach for each rule that the call breaks, at most one for a rule."""
        checks = [check for write in writes for check in self._for_write(*write)]
        broken: dict[str, Breach] = {}
        slow = set()
        for rule, check_of in (*checks, *self._for_runs(runs)):
            try:
                if rule.id not in broken and rule.id not in slow and (breach := check_of(rule)):
                    broken[rule.id] = breach
            except rules.TooSlow:
                slow.add(rule.id)
                self._report(f"rule {rule.id} was skipped: its pattern is too slow")
        return list(broken.values())

    def _read_rules(self, folder: str) -> list[Entry]:
        return [entry for entry in self._slice_at(RepoPath(folder, True)).in_force if entry.forbid]

    def _at(self, repo_path: RepoPath) -> list[Entry]:
        """Return the rules that reach a file, or every file of a folder."""
        file = pathname.join(repo_path.path, "\0") if repo_path.is_folder else repo_path.path
        candidates = self._in_folder(repo_path.folder)
        return [rule for rule in candidates if rule.place.reaches(RepoPath(file, False))]

    def _within(self, folder: RepoPath) -> list[Entry]:
        """Return the rules on writing that could reach something inside the folder."""
        scopes = [
            origin.scope_of(name)
            for origin in self._store.origins
            for name, entries in self._store.walk(origin.live_folder(folder.path))
            if any(entry.forbid and entry.status == Status.LIVE for entry in entries)
        ]
        found = (rule for scope in (folder.path, *scopes) for rule in self._in_folder(scope))
        return list(
            {rule.id: rule for rule in found if set(rule.forbid or ()) != {"command"}}.values()
        )

    def _for_runs(self, runs: Sequence["Run"]) -> list[_Check]:
        commanding: dict[tuple[bool, str], tuple[Entry, list[Run]]] = {}
        for run in runs:
            # Wherever an unknown folder is, the root's rules are those of the agent's work.
            folder = self._resolve(os.path.join(run.folder, "")) if run.is_placed else ROOT
            places = [(folder, True), *((self._resolve(path), sure) for path, sure in run.named())]
            reached = {(sure, r.id): r for at, sure in places if at for r in self._at(at)}
            for (is_sure, id), rule in reached.items():
                if (rule.forbid or {}).get("command") and (is_sure or (True, id) not in reached):
                    commanding.setdefault((is_sure, id), (rule, []))[1].append(run)
        sure_first = sorted(commanding.items(), key=lambda pair: not pair[0][0])
        return [
            (rule, partial(_by_runs if is_sure else _perhaps_by_runs, judged))
            for (is_sure, _), (rule, judged) in sure_first
        ]

    def _for_write(self, touch: Touch, repo_path: RepoPath) -> Iterator[_Check]:
        reaching = self._at(repo_path)
        if repo_path.is_folder and touch.goes:
            reaching += self._freezing(repo_path)
        yield from ((rule, partial(self._by_write, touch, repo_path)) for rule in reaching)
        if repo_path.is_folder and os.path.isdir(touch.source) and self._within(repo_path):
            for folder, _, names in os.walk(touch.source):
                for source in (os.path.join(folder, name) for name in names):
                    name = os.path.relpath(source, touch.source)
                    copy = touch._replace(path=os.path.join(touch.path, name), source=source)
                    path = pathname.join(repo_path.path, name.replace(os.sep, "/"))
                    yield from self._for_write(copy, RepoPath(path, False))

    def _freezing(self, folder: RepoPath) -> list[Entry]:
        """Return the rules that forbid editing something that is inside the folder."""
        freezing = [rule for rule in self._within(folder) if (rule.forbid or {}).get("edit")]
        repository = self._store.repository

        def is_there(repo_path: RepoPath) -> bool:
            is_inside = pathname.within(repo_path.path, folder.path)
            return is_inside and os.path.lexists(repository.locate(repo_path.path))

        named = [rule for rule in freezing if any(map(is_there, _named_by(rule)))]
        if named or not any(rule.match for rule in freezing):
            return named
        from memtui.store.repo import git
        from memtui.store.repo.file_tree import Tree

        # Git's list leaves out the likes of node_modules, which would take too long to walk.
        tree = Tree(git.files(repository, folder.path))
        return [rule for rule in freezing if tree.reaches_any(rule.place)]

    def _by_write(self, touch: Touch, repo_path: RepoPath, rule: Entry) -> Breach | None:
        forbid, path = rule.forbid or {}, repo_path.path
        if forbid.get("edit"):
            return Breach(rule, f"Changing {path or 'the root'}")
        # What comes from a file under the same rule is not new to it.
        if touch.source and forbid.get("content") and not self._is_under(rule, touch.source):
            touch = touch._replace(added=_text_of(touch.source))
        if touch.added and forbid.get("content"):
            before, after = touch.applied_to(_text_of(touch.path))
            sources = (name for name in touch.drawn_from if self._is_under(rule, name))
            words = rules.broken_by_text(rule, "\n".join([before, *map(_text_of, sources)]), after)
            return Breach(rule, f"What is added to {path}", words) if words else None
        return None

    def _is_under(self, rule: Entry, file: str) -> bool:
        repo_path = self._resolve(file)
        return bool(repo_path and rule.place.reaches(repo_path._replace(is_folder=False)))


def _named_by(rule: Entry) -> list[RepoPath]:
    return rule.place.anchors() if rule.match else [RepoPath(rule.scope, True)]


def _perhaps_by_runs(runs: Sequence["Run"], rule: Entry) -> Breach | None:
    deed = f"If it names a path in {rule.place}, the command"
    return (found := _by_runs(runs, rule)) and found._replace(deed=deed, is_guess=True)


def _by_runs(runs: Sequence["Run"], rule: Entry) -> Breach | None:
    from memtui.agents.calls import respelling

    with_text, is_wide = rules.reads_text(rule), rules.takes_any_spelling(rule)
    if words := _matched(runs, rule, respelling.sure if is_wide else None, with_text=with_text):
        return Breach(rule, "The command", words)
    doubtful = [run for run in runs if run.has_code and not with_text]
    if doubtful and (words := _matched(doubtful, rule, with_text=True)):
        how = "mark that part of the pattern as (?P<text>…)"
        return Breach(rule, "Text that the command may run", words, True, how)
    if words := _matched([*filter(respelling.may_ignore_help, runs)], rule, with_text=True):
        return Breach(rule, "Unless it only prints help, the command", words, True)
    if rules.is_about_spelling(rule):
        return None
    respelled = [run for run in runs if not is_wide and any(respelling.sure(run))]
    if words := _matched(respelled, rule, respelling.sure, with_text=with_text):
        how = f"end the pattern with {rules.ANY_SPELLING}"
        return Breach(rule, "The command, in another spelling", words, True, how)
    if rules.rules_out(rule):  # The net would leave out the very words that it allows.
        return None
    wanted, shown = rules.command_words(rule), [f"{own} " for own in rule.body.split("`")[1::2]]

    def net(run: "Run") -> Iterable[Sequence["Word"]]:
        # What the rule itself shows, and does not match, is the way that it wants.
        is_advised = f"{run.spelled(run.forms[0])} ".startswith(tuple(shown))
        return respelling.guessed(run, wanted, anywhere=is_wide and not is_advised)

    if words := _matched(runs, rule, net, with_text=with_text):
        return Breach(rule, "The command, in what may be another spelling", words, True)
    return None


def _matched(
    runs: Sequence["Run"],
    rule: Entry,
    respell: Callable[["Run"], Iterable[Sequence["Word"]]] | None = None,
    *,
    with_text: bool,
) -> str:
    if not runs:
        return ""
    across = ["|"] if rules.spans_pipes(rule) else []
    across += ["&&", "||", ";", "&"] if rules.spans_commands(rule) else []
    lines = (
        line
        for run in runs
        for line in run.lines(
            with_text=with_text, across=across, more=respell(run) if respell else ()
        )
    )
    return rules.broken_by_command(rule, list(dict.fromkeys(lines)))


def _text_of(path: str) -> str:
    if not (os.path.isfile(path) and os.access(path, os.R_OK)):
        return ""
    with open(path, encoding="utf-8-sig", errors="replace") as file:
        return file.read(_MOST_BYTES)
