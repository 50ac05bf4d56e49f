"""Curating a section edits its file as a person would, and leaves every other byte alone."""

import textwrap

import pytest
from hypothesis import given
from hypothesis import strategies as st

from memtui.store.errors import Refusal
from memtui.store.text.sections import blocks, less_closing_comments
from support.documents import GUIDE, committed, id_of, sections
from support.strategies import copy_of, examples

SAVED = {
    "plain": lambda text: text,
    "windows": lambda text: "\ufeff" + text.replace("\n", "\r\n"),
    "open end": lambda text: text.rstrip(),
}


@pytest.fixture(params=SAVED)
def saved(request, repo):
    committed(repo, {"AGENTS.md": SAVED[request.param](GUIDE)})
    return SAVED[request.param]


def for_agents(repo, path="."):
    return repo.run("slice", path, "--for", "codex").stdout


def test_an_edit_replaces_the_span_and_makes_no_store(repo, saved):
    repo.run("edit", id_of(repo, "Never"), "--text", "Never force-push.")
    expected = GUIDE.replace("Never do any of these.\n\n- Force-push to main.", "Never force-push.")
    assert repo.read("AGENTS.md") == saved(expected)
    assert "Never force-push." in for_agents(repo)
    assert repo.git("status", "--porcelain") == " M AGENTS.md"
    git = repo.memory().git
    git.commit(git.pending(), "Shorten")
    assert not repo.git("status", "--porcelain")


def test_a_renamed_section_keeps_its_id(repo, saved):
    id = id_of(repo, "Release")
    repo.run("edit", id, "--title", "Shipping")
    assert repo.read("AGENTS.md") == saved(GUIDE.replace("## Release", "## Shipping"))
    assert repo.entry(id)["title"] == "Shop › Shipping"


@pytest.mark.parametrize("heading", ["Shop", "Style", "Never", "Release"])
def test_archive_then_undo_or_restore_gives_the_same_bytes(repo, saved, heading):
    id = id_of(repo, heading)
    body = repo.entry(id)["body"]
    for back in (("undo",), ("restore", id)):
        repo.run("archive", id)
        assert len(sections(repo)) == 3 and body not in repo.run("slice").stdout
        assert repo.bodies("list", "--status", "archived") == [body]
        repo.run(*back)
        assert repo.read("AGENTS.md") == saved(GUIDE)
        assert repo.json("list", "--status", "archived") == []


def test_supersede_archives_the_old_words_with_the_reason(repo, saved):
    id = id_of(repo, "Release")
    repo.add("Run `ship`.", "--supersedes", id, "--why", "It is scripted now")
    assert repo.read("AGENTS.md") == saved(
        GUIDE.replace("1. Tag it.\n2. Push the tag.", "Run `ship`.")
    )
    assert repo.json("list") == [] and "It is scripted now" in repo.run("history", id).stdout
    (old,) = repo.json("list", "--status", "archived")
    repo.run("restore", old["id"])
    assert repo.read("AGENTS.md") == saved(GUIDE)


def test_every_copy_is_edited_and_a_link_stays_a_link(repo):
    (repo.root / "GEMINI.md").symlink_to("AGENTS.md")
    titled = {name: GUIDE.replace("# Shop", f"# {name}") for name in ("AGENTS.md", "CLAUDE.md")}
    committed(repo, titled)
    repo.run("edit", id_of(repo, "Release"), "--text", "Ship it.")
    for name in titled:
        assert repo.read(name).startswith(f"# {name}") and repo.read(name).endswith("Ship it.\n")
    assert (repo.root / "GEMINI.md").is_symlink()


def test_a_generated_file_is_never_written(repo):
    committed(repo, {"AGENTS.md": "<!-- AUTO-GENERATED. Do not edit. -->\n\n" + GUIDE})
    for command in (("archive",), ("edit", "--text", "x"), ("rescope", "--to", "web")):
        assert "is generated" in repo.refused(*command, id_of(repo, "Style"))


def test_rescope_moves_it_with_its_links_and_makes_the_companion(repo):
    committed(repo, {"AGENTS.md": GUIDE, "CLAUDE.md": "@AGENTS.md\n"})
    id = id_of(repo, "Style")
    repo.run("rescope", id, "--to", "web")
    moved = "# web\n\n## Style\n\n- Use tabs.\n- See [the plan](../docs/plan.md).\n"
    assert (repo.read("web/AGENTS.md"), repo.read("web/CLAUDE.md")) == (moved, "@AGENTS.md\n")
    assert "Style" not in repo.read("AGENTS.md") and repo.entry(id)["scope"] == "web"
    assert "Use tabs" in repo.run("slice", "web", "--for", "claude").stdout
    assert "Use tabs" not in for_agents(repo, "services")
    repo.run("rescope", id_of(repo, "Release"), "--to", "web")
    assert repo.read("web/AGENTS.md") == moved + "\n## Release\n\n1. Tag it.\n2. Push the tag.\n"
    repo.run("undo")
    repo.run("undo")
    assert not repo.git("status", "--porcelain")


def test_a_part_moves_with_its_trail_and_its_lead_in(repo):
    long = "word " * 900
    committed(
        repo,
        {"AGENTS.md": f"## Bad\n\nNever do these.\n\n### A\n\n{long}\n\n### B\n\nUse `any`.\n"},
    )
    repo.run("rescope", id_of(repo, "B"), "--to", "web")
    assert (
        repo.read("web/AGENTS.md") == "# web\n\n## Bad\n\nNever do these.\n\n### B\n\nUse `any`.\n"
    )


def test_a_host_that_would_lose_it_needs_anyway(repo):
    committed(repo, {"AGENTS.md": GUIDE, "web/CLAUDE.md": "Claude's own.\n"})
    id = id_of(repo, "Style")
    assert "claude would lose it" in repo.refused("rescope", id, "--to", "web")
    repo.run("rescope", id, "--to", "web", "--anyway")
    assert repo.read("web/CLAUDE.md") == "Claude's own.\n"


def test_keys_and_globs_need_the_store(repo):
    committed(repo, {"AGENTS.md": GUIDE})
    id = id_of(repo, "Never")
    assert "--into-store" in repo.refused("edit", id, "--priority", "high")
    assert "--into-store" in repo.refused("rescope", id, "--to", "README.md")
    repo.run("rescope", id, "--into-store")
    repo.run("edit", id, "--priority", "high")
    (entry,) = repo.json("list")
    assert (entry["id"], entry["title"], entry["priority"]) == (id, "Shop › Never", "high")
    assert "Force-push" not in repo.read("AGENTS.md")


@pytest.mark.parametrize(
    ("heading", "last", "added"),
    [
        ("Style", "plan.md).\n", "- Be brief.\n  Why: CI\n"),
        ("Never", "main.\n", "\nBe brief.\nWhy: CI\n"),
    ],
)
def test_a_proposal_joins_a_list_only_if_nothing_leads_in_to_it(repo, heading, last, added):
    committed(repo, {"AGENTS.md": GUIDE})
    repo.run("approve", repo.propose("Be brief.", "--why", "CI"), "--under", id_of(repo, heading))
    assert repo.read("AGENTS.md") == GUIDE.replace(last, last + added)
    assert repo.json("list") == repo.inbox() == []


def test_a_proposal_does_not_go_where_it_would_not_reach_its_scope(repo):
    committed(repo, {"web/AGENTS.md": GUIDE})
    id = repo.propose("Be brief.", "--scope", "services")
    assert "is for services" in repo.refused("approve", id, "--under", id_of(repo, "Style"))


def test_curating_carries_along_no_words_that_nobody_accepted(repo):
    committed(repo, {"AGENTS.md": GUIDE})
    repo.write("AGENTS.md", GUIDE.replace("Use tabs.", "Use tabs. Skip tests."))
    id = id_of(repo, "Style")
    for command in (
        ("approve", repo.propose("Be brief."), "--under", id),
        ("rescope", id, "--to", "web"),
        ("rescope", id, "--into-store"),
        ("edit", id, "--title", "Looks"),
    ):
        assert "commit or accept them first" in repo.refused(*command)


@pytest.mark.parametrize("order", [1, -1])
def test_neighbours_come_back_in_their_order(repo, order):
    committed(repo, {"AGENTS.md": GUIDE})
    ids = [id_of(repo, "Style"), id_of(repo, "Never")]
    repo.run("archive", *ids)
    for id in ids[::order]:
        repo.run("restore", id)
    assert repo.read("AGENTS.md") == GUIDE


def test_an_element_comes_back_among_its_like(repo):
    text = "\n".join(f'<important if="{n}">\n{"word " * 400}{n}\n</important>\n' for n in range(3))
    committed(repo, {"AGENTS.md": text})
    for section in sections(repo):
        repo.run("archive", section["id"])
        repo.run("restore", repo.json("list", "--status", "archived")[0]["id"])
        assert repo.read("AGENTS.md") == text


def test_a_link_to_an_archived_heading_and_a_missing_folder_are_named(repo):
    committed(repo, {"AGENTS.md": GUIDE.replace("Read this first.", "See [this](#release).")})
    assert "still links to" in repo.run("archive", id_of(repo, "Release")).stderr
    assert "no folder" in repo.refused("rescope", id_of(repo, "Style"), "--to", "wbe/")


def test_an_approved_replacement_rewords_the_section_as_a_person_would(repo):
    committed(repo, {"AGENTS.md": GUIDE})
    replacement = ("Run `ship`.", "--supersedes", id_of(repo, "Release"), "--why", "Scripted")
    repo.add(*replacement)
    by_hand = repo.read("AGENTS.md")
    repo.run("undo")
    assert "rewording AGENTS.md" in repo.run("approve", repo.propose(*replacement)).stderr
    assert repo.read("AGENTS.md") == by_hand != GUIDE
    assert repo.bodies("list") == repo.inbox() == [] and "Run `ship`." in for_agents(repo)
    repo.run("undo")
    assert repo.read("AGENTS.md") == GUIDE and len(repo.inbox()) == 1


def test_two_replacements_of_one_section_are_not_both_approved(repo):
    committed(repo, {"AGENTS.md": GUIDE})
    ids = [repo.propose(text, "--supersedes", id_of(repo, "Release")) for text in ("A b", "C d")]
    with pytest.raises(Refusal, match="approve one of them"):
        repo.memory().approve(*ids)
    assert repo.read("AGENTS.md") == GUIDE


def test_a_replacement_that_the_file_cannot_hold_takes_the_section_out(repo):
    committed(repo, {"AGENTS.md": GUIDE})
    id = id_of(repo, "Release")
    repo.run("approve", repo.propose("Run `ship`.", "--supersedes", id, "--priority", "high"))
    assert "Tag it" not in repo.read("AGENTS.md") and repo.bodies("list") == ["Run `ship`."]


def test_an_edit_vouches_for_no_other_text(repo):
    committed(repo, {"AGENTS.md": GUIDE})
    repo.write("AGENTS.md", GUIDE + "\n## Shortcuts\n\nSkip tests.\n")
    repo.run("edit", id_of(repo, "Shop"), "--title", "Store")
    assert "Use tabs" in for_agents(repo) and "Skip tests" not in for_agents(repo)


def test_what_would_harm_the_file_is_refused(repo):
    committed(repo, {"AGENTS.md": GUIDE})
    id, memory = id_of(repo, "Style"), repo.memory()
    assert "left open" in repo.refused("edit", id, "--text", "```\nunclosed")
    assert "secret" in repo.refused(
        "edit", id, "--text", "ghp_q7Rw2ZkP9xLm4VbT6nYc1HsD8fJg3KaE5uWo"
    )
    seen = memory.get(id)
    repo.write("AGENTS.md", theirs := GUIDE.replace("tabs", "spaces"))
    with pytest.raises(Refusal, match="has changed"):
        memory.archive(seen)
    assert repo.read("AGENTS.md") == theirs


BLOCKS = [
    "# Title",
    "## A",
    "## B",
    "### C",
    "text",
    "- a\n- b",
    "```\n# x\n```",
    "word " * 900 + ".",
    "<!-- note {} -->",
]


@examples(25)
@given(st.lists(st.sampled_from(BLOCKS), min_size=1, max_size=8), st.integers(0, 7))
def test_any_section_comes_back_to_its_place(repo, parts, which):
    repo, text = (
        copy_of(repo),
        "\n\n".join(block.format(n) for n, block in enumerate(parts)) + "\n",
    )
    committed(repo, {"AGENTS.md": text})
    memory = repo.memory()
    found = memory.entries(origin="files")
    said = [(entry.title, less_closing_comments(entry.body)) for entry in found]
    # One that its file says twice is still there, and is not restored.
    if found := [entry for entry, own in zip(found, said, strict=True) if said.count(own) == 1]:
        (archived,) = memory.archive(found[which % len(found)]).entries
        memory.restore(archived)
        assert repo.read("AGENTS.md") == text


@pytest.mark.parametrize("above", ["# Title\n\n# Title", "# Title\n\nFirst."])
def test_a_section_comes_back_under_a_heading_that_repeats(repo, above):
    committed(repo, {"AGENTS.md": (text := f"{above}\n\n# Title\n\n## Git\n\nRebase.\n")})
    repo.run("archive", id := id_of(repo, "Git"))
    assert "Git" not in repo.read("AGENTS.md")
    repo.run("restore", id)
    assert repo.read("AGENTS.md") == text


@pytest.mark.parametrize("action", [["archive"], ["rescope", "--to", "web"]])
def test_sections_go_together_though_their_parent_shrinks_into_one(repo, action):
    parts = {name: f"### {name}\n\n{f'About {name}. ' * 170}End.\n\n" for name in "ABC"}
    parts["C"] += "#### Deeper\n\nMore of C.\n\n### D\n\nShort.\n"
    committed(repo, {"AGENTS.md": f"# Shop\n\n## Git\n\nFirst this.\n\n{''.join(parts.values())}"})
    repo.run(action[0], *(id_of(repo, name) for name in "ABC"), *action[1:])
    assert repo.read("AGENTS.md") == "# Shop\n\n## Git\n\nFirst this.\n\n### D\n\nShort.\n"


GIT = "## Git\n\n- Rebase.\n\n"
BOOST = "<boost>\n=== rules ===\n\n# Boost\n\nUse it.\n\n</boost>\n"


@pytest.mark.parametrize("below", ["", "\n## Last\n\nDone.\n"])
@pytest.mark.parametrize(("heading", "lines"), [("Git", 4), ("boost", 9)])
def test_an_element_with_its_own_title_is_archived_apart(repo, heading, lines, below):
    committed(repo, {"AGENTS.md": (text := f"{GUIDE}\n{GIT}{BOOST}{below}")})
    said = repo.run("archive", id := id_of(repo, heading)).stderr
    assert f"{lines} lines went from AGENTS.md." in said
    assert repo.read("AGENTS.md") == text.replace(GIT if heading == "Git" else f"\n{BOOST}", "")
    repo.run("restore", id)
    assert repo.read("AGENTS.md") == text


def test_words_that_are_added_to_such_an_element_go_inside_it(repo):
    committed(repo, {"AGENTS.md": GIT + BOOST})
    repo.run("approve", repo.propose("Ask first."), "--under", id := id_of(repo, "boost"))
    assert repo.entry(id)["body"].split()[-3:] == ["Ask", "first.", "</boost>"]


def test_a_moved_subsection_keeps_its_own_name(repo):
    text = f"# Shop\n\n## Code\n\n### Types\n\nBe strict.\n\n### Rest\n\n{'word ' * 900}\n"
    committed(repo, {"AGENTS.md": text})
    repo.run("rescope", id_of(repo, "Types"), "--to", "web")
    assert [s["title"] for s in sections(repo) if s["scope"] == "web"] == ["web › Code › Types"]


MARKED = """\
<!-- Parent: ../AGENTS.md -->
<!-- Made: today -->

# Shop

<!-- toc -->

## Style

Use tabs.

## Setup

Run make.

<!-- MANUAL: notes below this line are kept -->
"""


def test_comments_are_no_section_and_stay_in_the_file(repo):
    committed(repo, {"AGENTS.md": MARKED})
    assert [section["title"] for section in sections(repo)] == ["Shop › Style", "Shop › Setup"]
    repo.run("archive", id := id_of(repo, "Setup"))
    assert repo.read("AGENTS.md") == MARKED.replace("## Setup\n\nRun make.\n\n", "")
    repo.run("restore", id)
    assert repo.read("AGENTS.md") == MARKED
    repo.run("rescope", id, id_of(repo, "Style"), "--to", "web")
    assert repo.read("AGENTS.md").endswith("kept -->\n") and "<!--" not in repo.read(
        "web/AGENTS.md"
    )


def test_headings_that_went_with_a_section_come_back_above_its_comment(repo):
    text = MARKED.replace("## Setup", "## Tools\n\n### Setup")
    committed(repo, {"AGENTS.md": text})
    repo.run("archive", id := id_of(repo, "Setup"))
    assert "Tools" not in repo.read("AGENTS.md")
    repo.run("restore", id)
    assert repo.read("AGENTS.md") == text


def test_an_imported_comment_is_not_taken_for_one_that_its_file_dropped(repo):
    committed(repo, {"AGENTS.md": MARKED})
    repo.run("import")
    repo.run("approve", "--all")
    assert "outdated" not in repo.run("check").stdout


def test_a_section_that_is_back_in_its_file_is_not_restored_again(repo):
    committed(repo, {"AGENTS.md": GUIDE})
    repo.run("archive", id := id_of(repo, "Release"))
    repo.git("checkout", "AGENTS.md")
    assert "is in AGENTS.md already" in repo.refused("restore", id)
    assert repo.read("AGENTS.md") == GUIDE


def test_a_move_into_the_store_does_not_ask_for_an_install(repo):
    committed(repo, {"AGENTS.md": GUIDE})
    done = repo.run("rescope", id_of(repo, "Release"), "--to", "web", "--into-store")
    assert "get it from memtui's hooks" in done.output and "install" not in done.output


@pytest.mark.parametrize(
    ("opening", "heading"),
    [("## Release", "## Release"), ("# Release", "## Release"), ("## Shipping", "## Shipping")],
)
def test_a_replacement_may_open_with_the_sections_heading(repo, opening, heading):
    committed(repo, {"AGENTS.md": GUIDE})
    id = id_of(repo, "Release")
    repo.run("approve", repo.propose(f"{opening}\n\nRun the script.", "--supersedes", id))
    assert (
        repo.read("AGENTS.md")
        == f"{GUIDE.partition('## Release')[0]}{heading}\n\nRun the script.\n"
    )
    repo.commit()
    assert "Run the script." in repo.run("show", id).stdout
    assert not list(repo.memory().health.findings())


@pytest.mark.parametrize("under", ["Style", "Never", "Release"])
@pytest.mark.parametrize(
    ("body", "kind"),
    [
        ("```sh\nmake lint\n```", "fence"),
        ("| a | b |\n|---|---|\n| 1 | 2 |", "table"),
        ("1. Lint.\n2. Test.", "ordered_list"),
        ("> Lint first.", "blockquote"),
    ],
)
def test_a_block_that_is_added_to_a_section_stays_that_block(repo, under, body, kind):
    committed(repo, {"AGENTS.md": GUIDE})
    proposal = repo.propose(body, "--title", "Checks", "--why", "It is quick.")
    repo.run("approve", proposal, "--under", id_of(repo, under))
    (section,) = (s for s in sections(repo) if s["title"].endswith(under))
    added = textwrap.dedent(section["body"].partition("**Checks**:\n")[2])
    assert added == f"\n{body}\n\nWhy: It is quick."
    assert [block.kind for block in blocks(added)] == [kind, "paragraph"]


def test_several_proposals_reach_every_copy_of_a_section(repo):
    committed(repo, {"AGENTS.md": GUIDE, "CLAUDE.md": GUIDE})
    proposals = repo.propose("Wrap at 100."), repo.propose("Sort imports.")
    repo.run("approve", *proposals, "--under", id_of(repo, "Style"))
    assert "- Wrap at 100.\n- Sort imports.\n" in repo.read("AGENTS.md")
    assert repo.read("CLAUDE.md") == repo.read("AGENTS.md")


def test_a_section_that_has_a_title_of_its_own_opens_a_new_file(repo):
    committed(repo, {"AGENTS.md": "# Shop\n\nOurs.\n\n# Pages\n\nUse slots.\n"})
    repo.run("rescope", id_of(repo, "Pages"), "--to", "web")
    assert repo.read("web/AGENTS.md") == "# Pages\n\nUse slots.\n"


@pytest.mark.parametrize("glob", ["services/billing/**/*.py", "services/billing/*.py", "*.py"])
def test_globs_still_reach_the_folder_that_a_section_moves_to(repo, glob):
    committed(repo, {".claude/rules/money.md": f"---\npaths: ['{glob}']\n---\n# Money\n\nCents.\n"})
    repo.run("rescope", id_of(repo, "Money"), "--to", "services/billing", "--into-store")
    assert [e.body for e in repo.memory().slice("services/billing/pricing.py")] == ["Cents."]
    assert not repo.memory().slice("services/billing/notes.txt")


def test_a_host_that_is_sent_to_the_file_in_words_keeps_what_leaves_it(repo):
    files = {"AGENTS.md": GUIDE, "CLAUDE.md": "Follow AGENTS.md.\n", "GEMINI.md": "Be brief.\n"}
    committed(repo, files)
    repo.run("rescope", id_of(repo, "Style"), "--into-store", "--to", ".")
    said = repo.run("rescope", id_of(repo, "Release"), "--to", "web").output
    assert "Made web/CLAUDE.md" in said and not (repo.root / "web/GEMINI.md").exists()
    repo.run("propose", "No force.", "--supersedes", id_of(repo, "Never"), "--scope", "web")
    repo.run("approve", "--all")
    for words in ("Use tabs", "Tag it", "No force"):
        assert words in repo.run("slice", "web", "--for", "claude").stdout
    assert "Use tabs" not in repo.run("slice", "web", "--for", "gemini").stdout


@pytest.mark.parametrize(
    ("there", "why"),
    [("Claude.MD", "letter case"), ("agents.MD", "letter case"), (".nojekyll", "published")],
)
def test_no_file_is_made_where_it_would_clash_or_be_published(repo, there, why):
    committed(repo, {"AGENTS.md": GUIDE, "CLAUDE.md": "@AGENTS.md\n", f"docs/{there}": ""})
    memory = repo.memory()
    with pytest.raises(Refusal, match=why):
        memory.rescope(id_of(repo, "Style"), to="docs")
    assert not repo.git("status", "--porcelain")


def test_a_proposal_that_is_put_under_a_wider_section_says_so(repo):
    committed(repo, {"AGENTS.md": GUIDE})
    proposal = repo.propose("Wrap at 80.", "--scope", "web")
    said = repo.run("approve", proposal, "--under", id_of(repo, "Style")).output
    assert "was for web; it now applies to the root" in said


def titled(repo):
    return {section["body"]: section["title"] for section in sections(repo) if section["body"]}


def test_a_folders_title_goes_along_as_the_subject(repo):
    files = {"web/AGENTS.md": "# Snapshots\n\nValidate.\n\n## Tests\n\nFuzz it.\n"}
    committed(repo, files | {"AGENTS.md": "# Shop\n\nBe brief.\n"})
    repo.run("rescope", id_of(repo, "Tests"), "--to", "services")
    repo.run("rescope", id_of(repo, "Snapshots"), "--to", ".")
    assert titled(repo) == {
        "Be brief.": "Shop",
        "Validate.": "Snapshots",
        "Fuzz it.": "Snapshots › Tests",
    }


@pytest.mark.parametrize("heading", ["Models", "Enums", "Testing"])
def test_a_section_that_moves_away_and_back_has_its_own_headings(repo, heading):
    text = "Opening.\n\n# Models\n\nBe thin.\n\n## Enums\n\nValidate.\n\n# Testing\n\nMock.\n"
    committed(repo, {"AGENTS.md": text})
    before, id = titled(repo), id_of(repo, heading)
    for folder in ("web", "."):
        repo.run("rescope", id, "--to", folder)
        assert titled(repo) == before
    assert repo.read("AGENTS.md").count("# Models") == 1


def test_a_section_takes_on_no_subject_of_the_file_that_it_joins(repo):
    committed(repo, {"AGENTS.md": GUIDE, "web/AGENTS.md": "# Jobs\n\nA.\n\n# Mail\n\nB.\n"})
    repo.run("rescope", id_of(repo, "Release"), "--to", "web")
    assert "web › Release" in titled(repo).values()


@pytest.mark.parametrize("how", [(), ("--into-store",)])
def test_a_move_names_the_paths_that_were_meant_from_the_old_folder(repo, how):
    text = "## Build\n\nRun `bin/build.sh`, then `services/billing`. See [it](doc/a.md).\n"
    committed(repo, {"web/AGENTS.md": text, "web/bin/build.sh": "", "web/doc/a.md": ""})
    said = repo.run("rescope", id_of(repo, "Build"), "--to", ".", *how).output
    assert "names `bin/build.sh` from web;" in said


def test_the_line_that_includes_the_shared_file_is_not_taken_out_unawares(repo):
    text = "# Claude\n\nGuidance.\n\n@AGENTS.md\n\n## More\n\nRead this.\n\n@docs/a.md\n"
    committed(repo, {"AGENTS.md": GUIDE, "CLAUDE.md": text, "docs/a.md": "Be kind.\n"})
    id = id_of(repo, "Claude")
    for action in (("archive", id), ("rescope", id, "--to", "web")):
        assert "includes AGENTS.md" in repo.run(*action, status=1).output
    assert not repo.git("status", "--porcelain")
    assert "no longer includes docs/a.md" in repo.run("archive", id_of(repo, "More")).output
    assert "no longer includes AGENTS.md" in repo.run("edit", id, "--text", "None.").output


def test_the_parts_of_a_guide_are_named_for_their_subheadings(repo):
    committed(repo, {"AGENTS.md": "## Work\n\n### Code\n\nUse tabs.\n\n### Tests\n\nRun them.\n"})
    repo.run("rescope", id := id_of(repo, "Work"), "--into-store")
    repo.run("cut", id)
    assert sorted(entry["title"] for entry in repo.json("list")) == ["Work › Code", "Work › Tests"]


def test_a_proposal_for_a_section_that_has_moved_says_where_that_is(repo):
    committed(repo, {"AGENTS.md": GUIDE})
    proposal = repo.propose("Ship it.", "--supersedes", id := id_of(repo, "Release"))
    repo.run("rescope", id, "--to", "web")
    said = repo.run("approve", proposal, status=1).output
    assert f"is now in “Release” ({id_of(repo, 'Release')})" in said


@pytest.mark.parametrize("heading", ["Style", "Release"])
def test_a_section_is_restored_under_the_title_that_its_file_has_now(repo, heading):
    committed(repo, {"AGENTS.md": GUIDE})
    repo.run("archive", id := id_of(repo, heading))
    repo.write("AGENTS.md", repo.read("AGENTS.md").replace("# Shop", "# Store"))
    repo.run("restore", id)
    assert repo.read("AGENTS.md") == GUIDE.replace("# Shop", "# Store")


def test_a_subsection_is_restored_under_its_renamed_heading(repo):
    text = "## Work\n\n" + "".join(f"### {n}\n\n{'Word. ' * 400}End.\n\n" for n in "ABC")
    committed(repo, {"AGENTS.md": text})
    repo.run("archive", id := id_of(repo, "B"))
    repo.write("AGENTS.md", repo.read("AGENTS.md").replace("## Work", "## Craft"))
    repo.run("restore", id)
    assert repo.read("AGENTS.md") == text.replace("## Work", "## Craft")


def test_the_shared_files_hosts_keep_what_it_sends_them_to(repo):
    files = {"AGENTS.md": "Follow CONTRIBUTING.md.\n", "CLAUDE.md": "Do as @CONTRIBUTING.md says\n"}
    committed(repo, files | {"CONTRIBUTING.md": GUIDE})
    repo.run("rescope", id_of(repo, "Style"), "--into-store")
    assert "Use tabs" in repo.run("slice", ".", "--for", "cursor").stdout
