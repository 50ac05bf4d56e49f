from hypothesis import example, given
from hypothesis import strategies as st

from support.strategies import copy_of, examples

TARGETS = ["agents", "claude", "gemini", "claude-rules", "cursor", "copilot", "skills"]
TARGETS += ["decisions", "docs-memory"]
NAMES = ["AGENTS.md", "CLAUDE.md", "GEMINI.md", ".claude/rules/a.md", "DECISIONS.md"]
SHAPES = ["- Rule {}.", "- Shared rule.", "## Part {}", "Prose {}.", "@AGENTS.md", "Kinds {}:"]
SHAPES += ["See @AGENTS.md", "@CLAUDE.md", "| a{} |  b |\n|----|----|\n| 1  | 2  |"]
SHAPES += ["- In `services/billing`, rule {}.", "- 2026-09-30 · Choice {}"]
LINK = None
"""In place of a file's text: it is a link to the AGENTS.md beside it."""

PASSAGES = st.builds(str.format, st.sampled_from(SHAPES), st.integers(0, 98))
DOCUMENTS = st.lists(PASSAGES, min_size=1, max_size=4).map("\n\n".join)
SYNCS = st.tuples(
    st.tuples(*(st.sampled_from(["", name]) for name in TARGETS)).map(
        lambda names: ",".join(filter(None, names)) or "none"
    ),
    st.sampled_from([["--remove-originals"], []]),
)


@st.composite
def instruction_files(draw):
    files = {}
    for folder in ("", "web/"):
        names = draw(st.lists(st.sampled_from(NAMES), min_size=2, max_size=4, unique=True))
        for name in names:
            can_link = name in ("CLAUDE.md", "GEMINI.md") and "AGENTS.md" in names
            files[folder + name] = LINK if can_link and draw(st.booleans()) else draw(DOCUMENTS)
    return files


def work_tree(repo):
    return {
        str(path.relative_to(repo.root)): path.read_bytes()
        for path in repo.root.rglob("*")
        if path.is_file() and not {".git", ".memory"} & set(path.parts)
    }


@examples(12)
@given(
    files=instruction_files(),
    rejected=st.sets(st.integers(0, 15), max_size=2),
    scope=st.sampled_from([".", "web", "services/billing"]),
    syncs=st.tuples(SYNCS, SYNCS),
)
@example(
    files={"AGENTS.md": "- Rule 0.", "web/CLAUDE.md": "@AGENTS.md"},
    rejected=set(),
    scope=".",
    syncs=[("agents", ["--remove-originals"])],
)
@example(
    files={
        "AGENTS.md": "- Rule 0.",
        "web/CLAUDE.md": "- Rule 1.",
        "web/DECISIONS.md": "@AGENTS.md",
    },
    rejected=set(),
    scope="web",
    syncs=[("agents,decisions", ["--remove-originals"])],
)
def test_a_second_sync_changes_nothing(repo, files, rejected, scope, syncs):
    repo = copy_of(repo)
    for name, text in files.items():
        if text is LINK:
            (repo.root / name).symlink_to("AGENTS.md")
        else:
            repo.write(name, text)
    for n, proposal in enumerate(repo.json("import", "--split")):
        if n in rejected:
            repo.run("reject", proposal["id"])
    repo.add("Added by hand", "--scope", scope)
    if repo.inbox():
        repo.run("approve", "--all")
    for targets, options in syncs:
        repo.run("sync", "--to", targets, *options)
        once = work_tree(repo)
        repo.run("sync", *options)
        assert work_tree(repo) == once
