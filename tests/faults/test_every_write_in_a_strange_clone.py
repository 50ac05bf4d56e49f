"""No write of `support.writes` follows a link out of the work tree, or takes text for more."""

import shutil
from contextlib import suppress

import pytest

from memtui.store.errors import Refusal
from support.documents import committed, sections
from support.screen import opened
from support.strategies import EFFORT
from support.writes import WRITES

SECRET = "Words from beyond the fence"
SECTIONS = [name for name in WRITES if "section" in name or name == "set when"]
SOURCES = [name for name in WRITES if "source" in name]
LINKS = {
    "AGENTS.md": SECTIONS,
    "web": ["move a section", "capture"],
    "web/AGENTS.md": ["move a section"],
    "web/CLAUDE.md": ["move a section"],
    ".memory": ["add a case", "add a source", "accept a rule", "share an entry", "use"],
    ".memory/evals.toml": ["add a case"],
    ".memory/scopes": ["store a section", "cut", "offer", "accept a rule", "dismiss a rule"],
    ".memory/scopes/.archive": ["archive a section", "restore a section", "merge"],
    ".memory/scopes/plain001.md": ["set keys", "withdraw"],
    ".memory/scopes/warns001.md": ["block"],
    ".memory/sources": SOURCES,
    ".memory/sources/org": ["update a source", "remove a source"],
    ".memory/sources/org/pin.toml": ["update a source", "remove a source"],
    ".memory/sources/two": ["add a source"],
    ".memory/log": ["edit a section"],
}
READERS = [
    ("list", "--json"),
    ("slice", "web"),
    ("eval",),
    ("source", "list"),
    ("report", "--json"),
]


def contents(folder):
    return {path: path.is_file() and path.read_bytes() for path in folder.rglob("*")}


def linked(world, name, beyond):
    """Move a file or folder beyond the fence, mark its files, and leave a link in its place."""
    path, there = world.root / name, beyond / name
    there.parent.mkdir(parents=True)
    if path.exists():
        shutil.move(path, there)
    else:
        there.touch() if there.suffix else there.mkdir()
    for file in (file for file in beyond.rglob("*") if file.is_file()):
        file.write_text(f"{file.read_text()}\n# {SECRET}\n\n# {SECRET}\n")
    path.symlink_to(there)
    world.git("add", name)


class AnyStatus:
    def __eq__(self, status):
        return status in (0, 1)


@pytest.mark.parametrize(
    ("name", "to"),
    [
        (name, to)
        for number, name in enumerate(LINKS)
        for at, to in enumerate(("../outside", ".git/beyond"))
        if EFFORT > 1 or at == number % 2
    ],
)
def test_a_link_is_neither_written_through_nor_read(fresh, name, to):
    world = fresh()
    # The link comes after the reading, as with a switch of branch under an open form.
    writes = [WRITES[write](world.memory()) for write in LINKS[name]]
    linked(world, name, beyond := world.root / to)
    before, said = contents(beyond), []
    for write in writes:
        try:
            said.append(repr(write()))
        except Refusal as refusal:
            said.append(str(refusal))
    for write in WRITES if EFFORT > 1 else LINKS[name]:
        with suppress(Refusal, StopIteration):  # Behind the link, there is nothing to start from.
            said.append(repr(WRITES[write](world.memory())()))
    said += [world.run(*command, status=AnyStatus()).output for command in READERS[: 3 * EFFORT]]
    said.append(world.git("--git-dir=../remote.git", "log", "-p", "--all"))
    assert contents(beyond) == before
    assert SECRET not in "".join(said)
    kept = contents(world.root / ".git/memtui") | contents(world.root / ".memory/scopes")
    own = {
        path: data for path, data in kept.items() if beyond.resolve() not in path.resolve().parents
    }
    assert [path for path, data in own.items() if data and SECRET.encode() in data] == []


@pytest.mark.parametrize("to", [".git/config", ".git/notes.md", "web/a.py"])
def test_a_section_is_not_moved_through_a_link_into_what_is_no_document(fresh, to):
    world = fresh()
    (target := world.root / to).touch()
    (world.root / "web/AGENTS.md").symlink_to(f"../{to}")
    before = target.read_text(), world.read("AGENTS.md")
    with pytest.raises(Refusal, match="no document"):
        WRITES["move a section"](world.memory())()
    assert (target.read_text(), world.read("AGENTS.md")) == before


ODD = {
    "markup": "[/x][@click=app.quit]go",
    "escapes": "words\x1b]0;title\x07\x9b2J\u202e",
    "a path": "../../outside/a",
    "front matter": "a: b\u2028---\x85forbid: {edits: true} #",
    "spaces": "two  spaces",
    "an option": "--output=ran $(touch ran)",
}


@pytest.mark.parametrize(
    "heading", [" ".join(ODD.values()), *(ODD.values() if EFFORT > 1 else ())], ids=ascii
)
def test_an_odd_heading_in_an_odd_folder_stays_text(fresh, heading):
    world, folder = fresh(), "-" + heading.replace("/", "")
    file, text = f"{folder}/AGENTS.md", f"# Odd\n\n## {heading}\n\n- Use owls.\n- Use bats.\n"
    committed(world, {file: text})
    world.git("push", "-q", "origin", "main")
    (found,) = (section for section in sections(world) if "owls" in section["body"])
    id, said = found["id"], []
    for command in (
        ("archive", id),
        ("restore", id),
        ("edit", id, "--text", "- Use owls.\n- Use cats."),
        ("share", id),
        ("undo",),
        ("rescope", id, "--into-store"),
        ("withdraw", id),
    ):
        said.append(world.run(*command).output)
        if command[0] == "restore":
            assert world.read(file) == text
    (entry,) = (entry for entry in world.catalog().entries if "cats" in entry.body)
    assert (entry.title, entry.scope, entry.forbid) == (found["title"], folder, None)
    assert not set("".join(said)) & set("\x1b\x07\x9b\u202e")
    assert [*world.root.parent.rglob("ran"), *world.root.parent.rglob("outside")] == []


async def test_odd_headings_are_only_text_in_the_app(repo):
    heading = ODD["markup"] + ODD["escapes"]
    committed(repo, {"AGENTS.md": f"# Odd\n\n## {heading}\n\nNever edit `web/`.\n"})
    async with opened(repo.memory()) as screen:
        for tab in "135":
            await screen.press(tab)
            await screen.shows("[@click=app.quit]go")
            assert "\x1b" not in screen.text
