"""Readers of what other people write, each with a sound sample and the marks of its syntax."""

from collections.abc import Callable
from typing import NamedTuple

from memtui.agents.calls import reading, shell
from memtui.agents.calls.call import CommandLine, Dialect
from memtui.agents.transcripts import changes, specstory
from memtui.store.entries import cases
from memtui.store.errors import Refusal
from memtui.store.formats.discovery import FileKind, Original
from memtui.store.repo.place import Place
from memtui.store.storage import pins
from memtui.store.storage.documents import rows
from memtui.store.team.code_owners import CodeOwners
from memtui.store.text import cuts
from support.documents import GUIDE
from support.strategies import MARKS


class Parser(NamedTuple):
    read: Callable[[str], object]
    sample: str
    marks: list[str]


def _bytes(text):
    return text.encode(errors="surrogatepass")


def evals(text):
    try:
        found = cases.parse(_bytes(text))
    except Refusal as refusal:
        assert str(refusal).startswith(".memory/evals.toml")
    else:
        assert all(case.label for case in found)


def pin(text):
    found = pins.parse(_bytes(text))
    assert bool(found.problem) != bool(found.commit)


def document(text):
    parsed = rows.parse(Original("AGENTS.md", FileKind.INSTRUCTIONS, ""), _bytes(text), bool)
    ids = [row["entry"]["id"] for row in parsed.get("rows", ())]
    assert parsed.get("problem") or len(ids) == len(set(ids))


def cut(text):
    if chosen := cuts.usual(cuts.find(text)):
        assert len(cuts.divide(text, chosen)) > 1


def owners(forge):
    def read(text):
        found = CodeOwners("CODEOWNERS", _bytes(text), forge)
        assert all(found.of(Place("web/routes", ())))
        added, data = found.mirrored(["web"])
        assert added or data == _bytes(text)

    return read


def command(dialect):
    def read(text):
        line = CommandLine(text, "/sample/shop", dialect)
        touches = (*shell.touches(line), *reading.read(line).files.touches)
        assert all("\0" not in touch.path for touch in touches)

    return read


def story(text):
    reader = specstory.SpecStoryReader({})
    for record in specstory.records(text, "/sample/.specstory/history/a.md"):
        assert all(isinstance(moment.text, str) for moment in reader.read(record))


def edit(text):
    whole = changes.in_hunks(text.split("\n"))
    for kept, side in zip(changes.narrowed(whole), whole, strict=True):
        assert {*kept.split("\n")} <= {"", "…", *side.replace("\r\n", "\n").split("\n")}


TOML = [*MARKS, "[[", "]]", " = ", '"""', "a.", "\\u0000", "1e9", "\r", "\ufeff", "[[case]]\n"]
MARKDOWN = [
    *MARKS,
    "\n## A\n",
    "\n## N\nb\n",
    "\n===\n",
    "<a>\n",
    "</a>\n",
    "\n> ",
    "\n1. ",
    "\r",
    "](",
    "\n|a|",
]
SHELL = [*";|&()<>`'\"\\\n*${}[]=,@# \0", "$(", "${", "<<E\n", "\nE\n", "@'\n", '@"\n', "<#", "a "]
SHELL += ["{a,b}", "cd a;", "$a", "{1..999}", "../", "\ud800", "a=$a$a;", "a|", "é"]
SHELL += ['$a="$a$a";', "$a+=$a;"]
STORY = [*MARKS, "\n_**User**_\n", "\n_**Agent ", "\n<tool-use ", "\n```", "<think>", "** `", "\r"]
STORY += ["\nThe file ", "Edit file: a\n", "Tool use: **", "\n<!-- ", "\n**Add: `", "\n---\n"]
OWNERS = "# Teams\n* @all\n[Web][2] @web\n/web/ @a\n*.sql @b\ndocs/* @c\n!a\\ b/**\nweb/.* @d\n"
OWNED = [*MARKS, "/", "**/", "(", ".*", "\r", "^", "a/", "\n/aN/ @b", "\naN/.* @b", "\n[aN]"]
PARSERS = {
    "evals": Parser(
        evals, '[[case]]\nprompt = "A"\nexpect = ["a", "b"]\nmax_bytes = 80\ncheck = "c"\n', TOML
    ),
    "pin": Parser(pin, pins.write(pins.Pin("u", "v", "a" * 40, {"a.md": "b"})).decode(), TOML),
    "document": Parser(document, f"---\na: b\n---\n{GUIDE}\n@b.md\n```\nx\n```\n", MARKDOWN),
    "cut": Parser(cut, GUIDE, MARKDOWN),
    **{forge: Parser(owners(forge), OWNERS, OWNED) for forge in ("github", "gitlab", "gitea")},
    "bash": Parser(
        command(Dialect.BASH),
        'a=x; for f in b "$a"; do sed -i s/a/b/ $f; done; '
        "cat > c <<E\nd\nE\n(cd e && echo $a | tee g)",
        SHELL,
    ),
    "powershell": Parser(
        command(Dialect.POWERSHELL),
        "$a = 'x'; foreach ($f in 'b', \"$a\") { rm $f }; @'\nd\n'@ | Set-Content -Path c 2>$null",
        SHELL,
    ),
    "specstory": Parser(
        story,
        "<!-- A Session s -->\n_**User (2026-01-02 10:00Z)**_\n\nHi\n\n_**Agent**_\n\n"
        '<tool-use data-tool-type="write" data-tool-name="Edit">\nEdit file: a\n```diff\n-a\n+b\n'
        "```\n</tool-use>\n"
        '<tool-use data-tool-name="Bash">\n`ls`\n```\nExit code 1\n```\n</tool-use>\n',
        STORY,
    ),
    "edit": Parser(
        edit,
        "@@ -1 +1 @@\n a\n-b\n+c\n d\n@@\n-e\n+f\n",
        [*"\n\r+- a", "\n+a", "\n-a\n+b\n c", "\n-N\n+b\n N.", "\n@@"],
    ),
}
