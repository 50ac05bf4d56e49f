import subprocess
import sys

import pytest
from hypothesis import given
from hypothesis import strategies as st

from memtui.store.entries.entry import Entry
from memtui.store.entries.kinds import EntryType
from memtui.store.repo.pathname import RepoPath
from memtui.store.search.hit_excerpts import excerpt_for
from memtui.store.slices import excerpts, slice_text
from memtui.store.slices.select import Slice
from support.strategies import examples

OTHER = "- " + "Something else entirely. " * 20
ROW = "| other | " + "words " * 80 + "|"


def guide(body, id="abcd1234"):
    return Entry(id, f"{id}.md", "", "", title="Shop › Git", body=body, type=EntryType.GUIDE)


@pytest.mark.parametrize(
    "text",
    [
        "Never do these.\n\n**Git**\n\n~\n- zebra",
        "Never do these.\n\n~\n\n**Git**\n\n- zebra",
        "> Retired.\n\n~\n- zebra",
        "- Never\n  - on Fridays\n    ~\n    - zebra\n~",
        "~\n- Never:\n- zebra",
        "Intro.\n### Avoid\nAll of it.\n#### Worst\n~\n- zebra",
        "<never>\n~\n- zebra\n</never>",
        '<important if="on call">\n\n<never>\n- zebra\n~\n</never>\n</important>',
        "~\n\n<never>Any of\n\n- one\n- zebra\n\nthese</never>",
        "- a <never>\n- zebra\n- b </never>\n~",
        "1. Stop.\n2. zebra\n3. Start.\n\n~",
        "1. Stop.\n\n```sh\nzebra\n```\n\n2. Start.\n\n~",
        "```\n- one\n\n- zebra\n```\n\n~",
        "<!--\n- one\n\n- zebra\n-->\n\n~",
        "| Never | Why |\n|---|---|\n^\n| zebra | slow |",
    ],
)
def test_a_piece_keeps_all_that_stands_over_it(text):
    found = excerpt_for(guide(text.replace("~", OTHER).replace("^", ROW)), "zebra", 250)
    wanted = ["[…]" if line.strip() in ("~", "^") else line for line in text.split("\n") if line]
    lines = [line for line in found.body.split("\n") if line]
    assert lines == [*wanted, "(The rest: `memtui show abcd1234`)"]


@pytest.mark.parametrize("before", ["### Do\nAlways.\n~\n### Avoid", "<do>\nAlways.\n~\n</do>"])
def test_what_has_ended_does_not_stand_over_a_piece(before):
    found = excerpt_for(guide(f"{before}\n- zebra".replace("~", OTHER)), "zebra", 250)
    assert "zebra" in found.body and "Always" not in found.body and "do>" not in found.body


def test_a_piece_is_never_given_without_its_lead_in():
    entry = guide(f"Never. {'Really. ' * 60}\n\n- zebra\n- other")
    assert excerpt_for(entry, "zebra", 200) == entry
    assert slice_text.fit(Slice(RepoPath("", True), [entry], [], []), 400).left_out == [entry]


LINES = ["", "", "Prose é.", "Never:", "- item " * 9, "  - nested", "1. one", "2. two", "```"]
LINES += ["### Head", "| a | b |", "|---|---|", "<x>", "</x>", "  </x>", "> quote", "===", "\x1b\r"]
LINES += ["-", "<!--", "-->", "[a]: b", "\u2003", "- \u2003"]
BODIES = st.lists(st.sampled_from(LINES), min_size=20, max_size=60).map("\n".join).map(str.strip)


@examples(150)
@given(st.lists(BODIES, min_size=1, max_size=3), st.integers(0, 1200), st.randoms())
def test_excerpts_keep_the_budget_and_the_authors_order(bodies, budget, random):
    entries = {f"id{n}": guide(body, f"id{n}") for n, body in enumerate(bodies)}
    first = entries["id0"]
    ranks = {excerpts.key(first, n): random.random() for n in excerpts.Excerpter(first).choices}
    found = slice_text.fit(Slice(RepoPath("", True), [*entries.values()], [], []), budget, ranks)
    assert slice_text.size(slice_text.render(found, budget)) <= budget
    for entry in found.entries:
        if entry != entries[entry.id]:
            source = iter(entries[entry.id].body.split("\n"))
            lines = entry.body.split("\n")[:-1]
            assert excerpts.OMISSION in lines
            kept = [line.rstrip() for line in lines if line.strip() not in ("", excerpts.OMISSION)]
            assert all(line in map(str.rstrip, source) for line in kept)


def test_a_budget_keeps_the_item_that_the_prompt_needs(repo):
    items = [f"- Touch the table number {n} by hand." for n in range(40)]
    items[30] = "- Force-push to main."
    repo.write("AGENTS.md", "# Shop\n## Limits\nNever do any of these.\n\n" + "\n".join(items))
    repo.commit()
    text = repo.run("slice", "--budget", "260", "--prompt", "push my branch").stdout
    assert "Shop › Limits · AGENTS.md\n\nNever do any of these." in text
    assert len(text.encode()) <= 260
    assert "[…]\n- Force-push to main.\n[…]" in text
    assert items[39] in repo.run("show", text.partition("memtui show ")[2][:8]).stdout
    assert items[0] in repo.run("slice", "--budget", "400").stdout


def test_the_parser_is_loaded_only_to_cut():
    code = "import sys, memtui.store.search.hit_excerpts, memtui.store.search.needs\n"
    code += "sys.exit('markdown_it' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", code]).returncode == 0
