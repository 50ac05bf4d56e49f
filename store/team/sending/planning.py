"""Plans the commit that shares an entry: what it holds, and which branch it goes to."""

import json
from collections.abc import Sequence
from functools import cache, cached_property, partial
from typing import NoReturn

from memtui.store.curation import following, offering, typed_text
from memtui.store.curation.in_place.lines import FileLines
from memtui.store.curation.readiness import has_private_quotes, without_session_quotes
from memtui.store.entries import entry_file
from memtui.store.entries.entry import Entry
from memtui.store.entries.kinds import Status
from memtui.store.entries.naming import called, require
from memtui.store.entries.origin import STORE
from memtui.store.errors import BranchTaken, Refusal, Unreachable
from memtui.store.repo import commit_style, git, layout, pathname
from memtui.store.storage import scaffold, transaction
from memtui.store.storage.catalog import Catalog
from memtui.store.storage.change import Change
from memtui.store.storage.edits import Edits
from memtui.store.storage.store import Store, parse_config
from memtui.store.team import borrowing, publishing
from memtui.store.team.sending import clearing, open_shares, outgoing
from memtui.store.team.sending.outgoing import Comparison, Files, Subject
from memtui.store.team.sending.section_changes import Clash
from memtui.store.team.sending.share_plan import SAFE, SharePlan
from memtui.store.team.sending.snapshots import AtCommit, OnDisk, Overlaid, Snapshot
from memtui.store.text import json_lines
from memtui.store.text.plain import decode, digest, shorten
from memtui.store.text.sections import with_closing_comments

Sides = tuple[Subject, Sequence[Snapshot], Snapshot]
"""A subject, the versions that it may have been changed from, and the one to share."""


class Planner:
    """Fetches the default branch once, and plans any number of shares on it."""

    def __init__(
        self,
        store: Store,
        catalog: Catalog,
        remote: str,
        *,
        with_quotes: bool,
        keep_secret: bool,
        dry_run: bool,
    ) -> None:
        self._store, self._repository, self._catalog = store, store.repository, catalog
        self._with_quotes, self._keep_secret = with_quotes, keep_secret
        self._at = cache(partial(AtCommit, store.repository))
        self._planned: dict[str, Edits] = {}
        self._notes: list[str] = []
        try:
            self._base = publishing.base(store.repository, remote)
        except Unreachable as error:
            if not dry_run:
                raise Unreachable(f"{error}\n{SAFE}") from None
            self._base = publishing.base(store.repository, remote, fetch=False)
            self._notes.append("The remote could not be read, so this is as of the last fetch.")
        self._onto, self._head = self._at(self._base.commit), self._at(git.head(store.repository))
        self._default = f"{self._base.remote}/{self._base.branch}"

    def plan(self, entry: Entry) -> SharePlan:
        if entry.folder != layout.DECLINED or entry.problem:
            require([entry], Status.LIVE, Status.ARCHIVED, Status.PROPOSED, Status.SET_ASIDE)
        entry = self._meant(entry)
        subject, olds, new = self._sides(entry)
        comparison, onto = Comparison(self._store, subject), self._onto
        try:
            files = comparison.carried(olds, new, onto)
        except Clash:
            if entry.borrowed and entry.borrowed["settled_by"]:
                raise Refusal(
                    f"{self._default} has changed {called([entry])} since it was shared; merge "
                    f"that, put your words into {entry.borrowed['id']} and share it"
                ) from None
            ties = (c.borrowed or {} for c in borrowing.copies(self._store))
            if any(t["id"] in subject.ids and t["is_own"] and t["settled_by"] for t in ties):
                raise Refusal(
                    f"your earlier change to {called([entry])} is on {self._default}, and this one "
                    "does not start from it; merge that into this branch first"
                ) from None
            raise Refusal(
                f"{self._default} has another version of {called([entry])}, or of what it "
                "changes; merge that into this branch first"
            ) from None
        if not files:
            is_there = any(comparison.differs(old, new) for old in olds)
            raise Refusal(
                f"{called([entry])} is on {self._default} already"
                if is_there
                else f"{called([entry])} has no change that {self._default} lacks"
            )
        files = {path: self._checked(path, data) for path, data in files.items()}
        before, after = (comparison.all(side, files) for side in (onto, Overlaid(onto, files)))
        for old in (self._catalog.by_id.get(id) for own in after for id in own.supersedes):
            if old and old.is_from_source and old.file not in onto.stored:
                raise Refusal(
                    f"it overrides {called([old])} of the source {old.origin}, which "
                    f"{self._default} lacks; commit it with the source, or merge that first"
                )
        branch = self._waiting_branch(entry) or self._branch(comparison, before)
        lines = [line for own in comparison.log_lines(new, onto.stored).values() for line in own]
        files |= self._log(lines) | self._housekeeping(files)
        blocks: Files = {}
        if parse_config("", onto.data(layout.CONFIG) or b"")["sync"]["targets"]:
            from memtui.store.team.sending.syncing_elsewhere import synced

            blocks = synced(self._repository, onto, files, [*before, *after], self._catalog)
        edits = {path: (onto.data(path), data) for path, data in (files | blocks).items()}
        replacing, set_up = self._lease(entry, branch), self._set_up(files)
        notes = [*self._notes, *self._in_the_way(set_up)]
        in_blocks = {path: edits[path] for path in blocks}
        notes += open_shares.warnings(
            self._repository, self._base.remote, branch, in_blocks, self._planned
        )
        self._planned[branch] = in_blocks
        dropped = []
        if replacing:
            sides = (self._at(f"{replacing}^"), self._at(replacing), Overlaid(onto, files))
            dropped = outgoing.taken_back(*(comparison.all(s, subject.documents) for s in sides))
            notes.append("It takes the place of what you pushed there before.")
        if entry.is_proposal and has_private_quotes(entry):
            notes.append(
                f"Its quotes from sessions {'go too' if self._with_quotes else 'stay here'}."
            )
        named = next((e for e in (*after, *before) if e.id == subject.id), entry)
        done = f'{_verb(named, before, after)} "{shorten(named.headline, 45)}"'
        seen = clearing.seen(self._store, subject, entry)
        message = self._style.subject(done)
        return SharePlan(
            entry,
            subject,
            self._base,
            branch,
            replacing,
            edits,
            message,
            seen,
            notes,
            set_up,
            dropped,
        )

    def _set_up(self, files: Files) -> list[str]:
        coming = (path for path in scaffold.FILES if path in files or path in self._onto.stored)
        return [] if layout.CONFIG in self._head.stored else list(coming)

    def _in_the_way(self, set_up: Sequence[str]) -> list[str]:
        """Warn of those set-up files that stay here, since the person has changed them."""
        return [
            f"Your {path} is not committed, and will stop the pull that brings {self._default}'s. "
            "Move it aside for that pull, then put it back."
            for path in set_up
            if path not in self._head.stored
            and transaction.current(self._repository, path)
            not in (None, scaffold.FILES[path].encode())
        ]

    @cached_property
    def _style(self) -> commit_style.Style:
        return commit_style.of(self._repository, self._base.commit)

    def _meant(self, entry: Entry) -> Entry:
        """Return the copy that holds the person's change to this entry, or else the entry."""
        if (tie := entry.borrowed) and not entry.is_in_force:
            return self._copy_over(tie["id"]) or self._refuse_archived(entry)
        if tie and tie["settled_by"] and not tie["is_edited"]:
            raise Refusal(f"{called([entry])} is on {self._default} already")
        copy = None if entry.is_mine or entry.is_proposal else self._copy_over(entry.id)
        if not (copy and copy.borrowed and copy.borrowed["is_own"]):
            return entry
        subject = self._subject(entry)
        here = OnDisk(self._repository, subject.files)
        return (
            entry
            if Comparison(self._store, subject).differs(self._head, here)
            else self._meant(copy)
        )

    def _refuse_archived(self, copy: Entry) -> NoReturn:
        tie = copy.borrowed or {}
        remote, _, branch = tie["branch"].partition("/")
        if tie["settled_by"]:
            how = f"it has been merged; merge {tie['onto']} into this branch, then archive it"
        elif tie["is_own"]:
            how = f"its branch still has it. To withdraw it: git push {remote} --delete {branch}"
        else:
            how = f"it is a copy of what {tie['branch']} shares"
        raise Refusal(f"{called([copy])} is archived only for you, and {how}")

    def _sides(self, entry: Entry) -> Sides:
        if entry.borrowed and entry.borrowed["is_own"] and (earlier := self._shared_before(entry)):
            return earlier
        if entry.is_mine or (entry.is_proposal and entry.folder != layout.DECLINED):
            return self._from_outside(entry)
        if not (entry.in_file or outgoing.is_the_teams(entry.file)):
            raise Refusal(f"{called([entry])} comes from {entry.origin}, so change it there")
        subject = self._subject(entry)
        subject.ids.extend(self._renamed_by_hand(subject, entry))
        here = OnDisk(self._repository, subject.files)
        head = self._head.commit
        fork = head and git.ask(self._repository, "merge-base", head, self._base.commit)
        return subject, [self._head, self._at(fork)], here

    def _subject(self, entry: Entry) -> Subject:
        """Add the section that HEAD has the entry inside, and the rules that have moved with it."""
        subject = outgoing.subject_of(self._store, self._catalog, entry)
        comparison, here = Comparison(self._store, subject), OnDisk(self._repository, ())
        for path in subject.documents:
            for whole in comparison.sections(path, here.data(path)):
                inside = whole.in_file.other_ids if whole.in_file else ()
                if whole.id not in subject.ids and entry.id in inside:
                    subject.ids.append(whole.id)
        for rule in self._catalog.entries_in(STORE.live_folder(entry.scope)):
            if following.is_drafted_from(rule, entry) and rule.file not in self._head.stored:
                name = f"/{pathname.name_of(rule.file)}"
                if any(path.endswith(name) for path in self._head.stored):
                    subject.ids.append(rule.id)
                    subject.files.append(rule.file)
        return subject

    def _renamed_by_hand(self, subject: Subject, entry: Entry) -> list[str]:
        """Return the ids of sections that had just these words, under a heading that is gone."""
        if not (entry.in_file and entry.body):
            return []
        were = Comparison(self._store, subject).sections(entry.path, self._head.data(entry.path))
        return [e.id for e in were if e.body == entry.body and e.id not in self._catalog.by_id]

    def _copy_over(self, id: str) -> Entry | None:
        """Return the copy that stands in for an id, a live one first."""
        copies = (
            e
            for e in self._catalog.entries
            if e.borrowed and e.is_in_force and id in (e.borrowed["id"], *e.borrowed["over"])
        )
        return max(copies, key=lambda copy: copy.status == Status.LIVE, default=None)

    def _from_outside(self, entry: Entry) -> Sides:
        """Return the sides for a proposal or a personal entry, written as the team would get it."""
        change = Change(self._store)  # Never finished: it is only for its checks.
        subject = Subject(entry.id, [entry.id], [entry.file], [], entry.scope)
        if entry.borrowed and (entry.borrowed["over"] or not entry.borrowed["is_own"]):
            raise Refusal(f"{called([entry])} is a copy of what {entry.borrowed['branch']} shares")
        for old in map(self._catalog.by_id.get, self._catalog.lineage.predecessors(entry.id)):
            if old and old.borrowed and not entry.borrowed:
                raise Refusal(
                    f"{called([entry])} replaces what {old.borrowed['branch']} shares, so both "
                    f"would hold; delete that branch and run `memtui dismiss {old.id}` first"
                )
        if not entry.is_proposal:
            require([entry], Status.LIVE)
            written = offering.as_the_teams(change, entry, keep_secret=self._keep_secret)
            subject = subject._replace(id=written.id, ids=[written.id])
        elif entry.is_mine:
            raise Refusal(f"{called([entry])} is a personal proposal; approve it, then share it")
        else:
            fields: dict[str, object] = {"id": entry.id, "rejected": None}
            if not self._with_quotes:
                fields["sources"] = without_session_quotes(entry.sources)
            text = entry_file.rewrite(change.text(entry), fields)
            name = pathname.name_of(entry.file)
            written = change.write(layout.SHARED, text, name=name, replace=True)
        files = {written.file: change.content(written.file)}
        if change.events:
            files[f"{layout.LOG}/new"] = json_lines.write(change.events).encode()
        return subject, [self._at(None), self._head], Overlaid(self._at(None), files)

    def _shared_before(self, copy: Entry) -> Sides | None:
        """Return the sides of this person's last share of a copy, with their edits to it since."""
        id = (copy.borrowed or {})["id"]
        record = transaction.current(self._repository, f"{clearing.SHARES}/{id}")
        commit, parent, fields = json.loads(record) if record else ("", "", ())
        if not (commit and git.commit_named(self._repository, commit)):
            return None
        subject, pushed = Subject(*fields), self._at(commit)
        comparison, files = Comparison(self._store, subject), Files()
        for old in comparison.all(pushed, subject.documents):
            if old.id == id and old.status == copy.status == Status.LIVE:
                files |= self._edited(old, copy, pushed)
        return subject, [self._at(parent), pushed], Overlaid(pushed, files)

    def _edited(self, old: Entry, copy: Entry, pushed: Snapshot) -> Files:
        if old.in_file:
            path, first, last = old.in_file.spans[0]
            lines = FileLines(pushed.data(path) or b"")
            if (copy.title, copy.scope) != (old.title, old.scope) or not old.body:
                raise Refusal(f"only the words of a copy go back into {path}; undo the share first")
            above, _, below = (text := lines.text(first, last)).rpartition(old.body)
            lines.replace(first, last, with_closing_comments(above + copy.body + below, of=text))
            return {path: bytes(lines)}
        if copy.version == old.version:
            return {}
        change = Change(self._store)
        # The copy may have quotes, earlier versions and secrets that were never to be shared.
        fields = {key: getattr(old, key) for key in ("id", "supersedes", "part", "sources")}
        fields |= dict.fromkeys(("borrowed", "kept_secrets"))
        text = entry_file.rewrite(change.text(copy), fields)
        folder, name = STORE.live_folder(copy.scope), pathname.name_of(old.file)
        new = change.write(folder, text, name=name, replace=True)
        return {old.file: None} | {new.file: change.content(new.file)}

    def _checked(self, path: str, data: bytes | None) -> bytes | None:
        """Refuse a sure secret that the default branch does not have yet."""
        if data is None:
            return None
        text, before = decode(data), decode(self._onto.data(path) or b"")
        if not path.startswith(layout.MEMORY):
            typed_text.refuse_new_secrets(text, before, keep=self._keep_secret)
            return data
        if layout.is_archive(pathname.parent(path)) and not before:
            moved = [p for p in self._onto.stored if p.endswith(f"/{pathname.name_of(path)}")]
            before = "".join(decode(self._onto.data(other) or b"") for other in moved)
        checked = typed_text.checked(text, before, keep=self._keep_secret)
        return data if checked == text else checked.encode()

    def _log(self, lines: Sequence[bytes]) -> Files:
        if not lines:
            return {}
        data = b"".join(line + b"\n" for line in dict.fromkeys(lines))
        today = Change(self._store).now.date()
        return {f"{layout.LOG}/{today}-{digest(data)[:8]}.jsonl": data}

    def _housekeeping(self, files: Files) -> Files:
        """Return the files that start a store, and those that keep emptied folders in git."""
        stored = self._onto.stored
        own = [path for path in files if path.startswith(f"{layout.MEMORY}/")]
        added: Files = {}
        if own and layout.CONFIG not in stored:
            added |= {p: text.encode() for p, text in scaffold.FILES.items() if p not in stored}
        for folder in {pathname.parent(path) for path in own if files[path] is None}:
            inside = (path for path in (*stored, *own) if path.startswith(f"{folder}/"))
            if all(files.get(path, b"") is None for path in inside):
                added[f"{folder}/{layout.KEEP}"] = b""
        return added

    def _waiting_branch(self, entry: Entry) -> str:
        """Return the branch of my copy, if the team has changed other lines of its section."""
        tie = entry.borrowed
        if not (tie and tie["is_own"] and tie["merged_body"]):
            return ""
        branch: str = tie["branch"].removeprefix(f"{self._base.remote}/")
        return branch if self._tip(branch) else ""

    def _branch(self, comparison: Comparison, before: Sequence[Entry]) -> str:
        """Name the branch for the id, and for the version that it changes if there is one.

        So two clones that change the same thing always want the same name.
        """
        id = comparison.subject.id
        first, own = publishing.PREFIX + id, [entry for entry in before if entry.id == id]
        later = f"{first}-{digest(repr([(e.file, e.digest) for e in own]).encode())[:8]}"
        if not all(entry.is_proposal for entry in own):
            return later
        # An approval takes the id's own name, unless the proposal's branch is still there.
        if own and (tip := self._tip(first)):
            return later if all(e.is_proposal for e in comparison.entries(self._at(tip))) else first
        return later if own and self._tip(later) else first

    def _tip(self, branch: str) -> str:
        ref = f"refs/remotes/{self._base.remote}/{branch}"
        return git.commit_named(self._repository, ref) or ""

    def _lease(self, entry: Entry, branch: str) -> str:
        """Return the branch's commit if this clone pushed it, and refuse if another did."""
        tip = self._tip(branch)
        if tip and tip.encode() not in (
            transaction.current(self._repository, clearing.PUSHED) or b""
        ):
            who = git.run(self._repository, "log", "-1", "--format=%an, on %cs", tip, "--")
            raise BranchTaken(
                f"{called([entry])} is shared already: {self._base.remote}/{branch} was last "
                f"written by {who}. Yours stays here; merge or delete that branch first"
            )
        return tip


def _verb(entry: Entry, before: Sequence[Entry], after: Sequence[Entry]) -> str:
    was, now = ([e for e in side if e.status == Status.LIVE] for side in (before, after))
    if entry.is_proposal:
        return "reject" if entry.folder == layout.DECLINED else "propose"
    if not (was and now):
        return "archive" if not now else "restore" if entry.id in {e.id for e in before} else "add"
    if {e.place for e in was} != {e.place for e in now}:
        return "rescope"
    return "supersede" if len(after) > len(before) else "edit"
