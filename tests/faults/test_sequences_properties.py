"""Any operations in any order: slices follow a model, and undo restores every byte."""

import sys

import pytest
from hypothesis import strategies as st
from hypothesis.stateful import (
    RuleBasedStateMachine,
    invariant,
    precondition,
    rule,
    run_state_machine_as_test,
)

from support.strategies import copy_of, examples

FOLDERS = [".", "services", "services/billing", "services/billing-export"]
FILES = ["services/billing/pricing.py", "web/routes/[id].tsx"]
PROBES = [*FILES, "services/x.py", "services/billing/schema.sql", "services/billing-export/job.py"]
PERSONAL = "quokka"
PLACES = st.sampled_from(FOLDERS + FILES)
# Ids differ from run to run, so an entry is picked by its position in the model.
PICK = st.integers(0, 11)
PICKS = st.lists(PICK, min_size=1, max_size=3)


def picked(entries, picks):
    ids = list(entries)
    return list(dict.fromkeys(ids[pick % len(ids)] for pick in picks))


class Curation(RuleBasedStateMachine):
    """`pending`, `live` and `archived` hold the text and the place of each id."""

    def __init__(self, repo, model, is_synced):
        super().__init__()
        self.repo, self.is_synced = copy_of(repo), is_synced
        self.pending, self.live, self.archived = map(dict, model)
        self.states = [self.files()]

    def files(self):
        """The entries, the proposals and the agents' own files."""
        root = self.repo.root
        synced = (path for name in ("AGENTS.md", "CLAUDE.md") for path in root.rglob(name))
        return self.repo.entry_files() | {path: path.read_bytes() for path in synced}

    def step(self, *arguments, may_change_nothing=False):
        printed = self.repo.run(*arguments).stdout.strip()
        if (state := self.files()) == self.states[-1]:
            assert may_change_nothing  # And then it is no step to undo.
        else:
            self.states.append(state)
        return printed

    def is_mine(self, id):
        return self.live[id][0].startswith(PERSONAL)

    def new_text(self, like=None):
        return PERSONAL * bool(like and self.is_mine(like)) + f"b{len(self.states)}"

    @rule(place=PLACES)
    def add(self, place):
        text = self.new_text()
        self.live[self.step("add", text, "--scope", place)] = (text, place)

    @rule(place=PLACES)
    def add_mine(self, place):
        text = PERSONAL + self.new_text()
        self.live[self.step("add", text, "--scope", place, "--mine")] = (text, place)

    @precondition(lambda self: self.pending)
    @rule(pick=PICK)
    def approve_as_mine(self, pick):
        (id,), text = picked(self.pending, [pick]), PERSONAL + self.new_text()
        self.step("edit", id, "--text", text)
        self.step("approve", id, "--mine")
        self.live[id] = (text, self.pending.pop(id)[1])

    @precondition(lambda self: self.live)
    @rule(pick=PICK)
    def change_hands(self, pick):
        (id,), text = picked(self.live, [pick]), self.new_text()
        was_mine, place = self.is_mine(id), self.live.pop(id)[1]
        if was_mine:
            self.step("edit", id, "--text", text)
            self.step("offer", id)
        else:
            id, text = self.step("withdraw", id), PERSONAL + text
            self.step("edit", id, "--text", text)
        self.live[id] = (text, place)

    @precondition(lambda self: self.live)
    @rule(pick=PICK)
    def supersede(self, pick):
        (old,) = picked(self.live, [pick])
        text = self.new_text(old)
        self.live[self.step("add", text, "--supersedes", old)] = (text, self.live.pop(old)[1])

    @precondition(lambda self: self.live)
    @rule(picks=PICKS, place=PLACES)
    def merge(self, picks, place):
        old = picked(self.live, picks)
        text = self.new_text(old[0])
        if len(set(map(self.is_mine, old))) > 1:
            self.repo.refused("add", text, *(f"--supersedes={id}" for id in old))
            return
        new = self.step("add", text, "--scope", place, *(f"--supersedes={id}" for id in old))
        self.live = {id: said for id, said in self.live.items() if id not in old}
        self.live[new] = (text, place)

    @precondition(lambda self: self.live)
    @rule(pick=PICK)
    def edit(self, pick):
        (id,) = picked(self.live, [pick])
        text = self.new_text(id)
        self.step("edit", id, "--text", text)
        self.live[id] = (text, self.live[id][1])

    @precondition(lambda self: self.live)
    @rule(picks=PICKS)
    def archive(self, picks):
        self.step("archive", *(ids := picked(self.live, picks)))
        self.archived |= {id: self.live.pop(id) for id in ids}

    @precondition(lambda self: self.archived)
    @rule(picks=PICKS)
    def restore(self, picks):
        self.step("restore", *(ids := picked(self.archived, picks)))
        self.live |= {id: self.archived.pop(id) for id in ids}

    @precondition(lambda self: self.live)
    @rule(picks=PICKS, place=PLACES)
    def rescope(self, picks, place):
        ids = picked(self.live, picks)
        are_there = all(self.live[id][1] == place for id in ids)
        self.step("rescope", *ids, "--to", place, may_change_nothing=are_there)
        self.live |= {id: (self.live[id][0], place) for id in ids}

    @precondition(lambda self: self.pending)
    @rule(picks=PICKS)
    def approve(self, picks):
        self.step("approve", *(ids := picked(self.pending, picks)))
        self.live |= {id: self.pending.pop(id) for id in ids}

    @precondition(lambda self: self.pending)
    @rule(picks=PICKS)
    def reject(self, picks):
        self.step("reject", *(ids := picked(self.pending, picks)))
        self.pending = {id: said for id, said in self.pending.items() if id not in ids}

    @precondition(lambda self: self.is_synced)
    @rule()
    def sync(self):
        self.step("sync", may_change_nothing=True)

    @invariant()
    def a_slice_holds_what_the_model_does(self):
        path = PROBES[len(self.states) % len(PROBES)]
        assert self.repo.slice(path) == sorted(
            text
            for text, at in self.live.values()
            if at in (".", path) or path.startswith(f"{at}/")
        )

    @invariant()
    def nothing_personal_is_in_the_work_tree(self):
        assert not self.repo.git("grep", "--untracked", PERSONAL, check=False)
        assert PERSONAL not in self.repo.git("ls-files", "--others")

    def teardown(self):
        if sys.exception():  # A run that has failed keeps its own error.
            return
        for command, expected in (("undo", self.states[-2::-1]), ("redo", self.states[1:])):
            for state in expected:
                self.repo.run(command)
                assert self.files() == state


@pytest.mark.parametrize("is_synced", [False, True], ids=["alone", "with synced files"])
def test_any_operations_match_a_model_and_undo_byte_for_byte(repo, is_synced):
    if is_synced:
        repo.write("AGENTS.md", "# Ours\r\n\r\nNo newline at the end")
        repo.run("sync", "--to", "agents", "--to", "claude")
    # Some entries in each state, so that a short run can use every rule.
    model = [
        {file(f"{state} {at}", "--scope", at): (f"{state} {at}", at) for at in places}
        for state, file, places in (
            ("Pending", repo.propose, FOLDERS + FILES),
            ("Live", repo.add, [".", FILES[0]]),
            ("Archived", repo.add, FOLDERS[1:3]),
        )
    ]
    repo.run("archive", *model[2])
    model[1][repo.add(PERSONAL, "--mine")] = (PERSONAL, ".")
    run_state_machine_as_test(
        lambda: Curation(repo, model, is_synced), settings=examples(5, stateful_step_count=10)
    )
