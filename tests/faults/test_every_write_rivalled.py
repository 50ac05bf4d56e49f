"""Each write of `support.writes` loses nothing that another writer did after it had read."""

import re
from contextlib import suppress

import pytest
from filelock import FileLock

from memtui.agents.mcp import tokens
from memtui.store.entries.cases import Case
from memtui.store.errors import Refusal
from memtui.store.storage import undo_stack
from support.strategies import EFFORT
from support.writes import WRITES, capture, find

RIVALS = "The rival's words."


def just_before(monkeypatch, holder, name, rival):
    """Let the rival go first, the next time that this is called."""
    called = getattr(holder, name)

    def after_the_rival(*arguments, **options):
        monkeypatch.setattr(holder, name, called)
        rival()
        return called(*arguments, **options)

    monkeypatch.setattr(holder, name, after_the_rival)


def texts(world):
    """What each entry says, what became of it, and what else is kept. Ids would differ."""
    memory, state = world.memory(), world.state()
    entries = [e for own in memory.catalog().folders.values() for e in own]
    said = sorted(
        (re.sub(r"\w+\.md", "", e.body), e.status, e.origin, e.scope, e.tags, e.enforce)
        for e in entries
    )
    others = {key: value for key, value in state.items() if "/" not in key}
    return said, others, memory.cases(), [offer.name for offer in memory.team.offers()]


def editing(words):
    return lambda m: m.edit(entry := find(m, words), f"{entry.body}\n{RIVALS}")


SAME_FILE = {
    **{name: editing("Force-push") for name in WRITES if "section" in name or "when" in name},
    "dismiss": lambda m: m.team.dismiss("offer002"),
    "add a token": lambda m: tokens.add("rival", may_propose=False),
    "revoke a token": lambda m: tokens.add("rival", may_propose=False),
    "add a case": lambda m: m.add_case(Case(expect=(RIVALS,))),
    "capture": lambda m: capture(m, "first")(),
}
SAME_WORDS = {
    **{
        name: editing("Use tabs.") for name in WRITES if "section" in name and "restore" not in name
    },
    "share a section": editing("Tag it twice."),
    "share an entry": editing("Not yet shared."),
    "set when": editing("Point 1"),
    "offer": editing("short answers"),
    "cut": editing("One part."),
    "block": editing("No force."),
    **dict.fromkeys(("merge", "set keys", "withdraw"), editing("The port is 80.")),
}


def raced(world, monkeypatch, name, rival):
    """Make the write, with the rival getting the lock first. Return whether it was carried out."""
    write = WRITES[name](world.memory())
    just_before(monkeypatch, FileLock, "acquire", lambda: rival(world.memory()))
    with suppress(Refusal):
        write()
        return True
    return False


@pytest.mark.parametrize(
    "name", [n for n in WRITES if EFFORT > 1 or n not in SAME_FILE | SAME_WORDS]
)
def test_the_same_write_twice_at_once_is_done_once(fresh, monkeypatch, name):
    world, once = fresh(), []

    def rival(memory):
        WRITES[name](memory)()
        once.append(texts(world))

    raced(world, monkeypatch, name, rival)
    if name in ("add mine", "add everywhere"):  # Adding twice makes two, as it would in turn.
        assert len(texts(world)[0]) == len(once[0][0]) + 1
    elif name == "add a case":
        assert len(world.memory().cases()) == 3
    else:
        assert [texts(world)] == once


@pytest.mark.parametrize("name", [n for n in SAME_FILE if EFFORT > 1 or n not in SAME_WORDS])
def test_a_rival_in_the_same_file_ends_as_if_they_had_taken_turns(fresh, monkeypatch, name):
    SAME_FILE[name]((world := fresh()).memory())
    WRITES[name](world.memory())()
    in_turn = texts(world)
    world = fresh()
    assert raced(world, monkeypatch, name, SAME_FILE[name])
    assert texts(world) == in_turn


@pytest.mark.parametrize("name", SAME_WORDS)
def test_a_rivals_change_to_the_same_entry_stays_in_force(fresh, monkeypatch, name):
    raced(world := fresh(), monkeypatch, name, SAME_WORDS[name])
    assert RIVALS in "".join(world.slice())


@pytest.mark.parametrize(
    ("name", "file"),
    [
        *((name, "AGENTS.md") for name in SAME_FILE if "section" in name and EFFORT > 1),
        ("set when", "AGENTS.md"),
        ("move a section", "web/AGENTS.md"),
        ("merge", ".memory/scopes/plain001.md"),
        ("add a case", ".memory/evals.toml"),
    ],
)
def test_what_an_editor_saves_while_memtui_has_the_lock_is_kept(fresh, monkeypatch, name, file):
    world = fresh()

    def save():
        with open(world.root / file, "a") as text:
            text.write(f"\n# {RIVALS}\n")

    write = WRITES[name](world.memory())
    just_before(monkeypatch, undo_stack, "recording", save)
    with suppress(Refusal):
        write()
    assert RIVALS in world.read(file)
