"""What was counted stays, whatever is done to the entry since."""

import os
import time

import pytest

from memtui.agents.impact import measuring
from support.documents import id_of
from support.transcripts import ran

TOOLS = "## Tools\n\nNever run `npm install`.\n"
RULE = "---\nid: rule0001\ntype: rule\nforbid: {command: %s}\nenforce: warn\n---\n%s\n"
KEYS = "delivered tokens broken would_have_caught"


@pytest.fixture
def broken_twice(commit, work, counted):
    commit("2020-02-01", {"CLAUDE.md": TOOLS})
    work("2020-03-01", ran("npm install"), ran("npm install a"))
    (before,) = counted(KEYS).values()
    assert before == (1, 9, 2, 0)
    return before


@pytest.mark.parametrize("is_committed", [True, False])
@pytest.mark.parametrize(
    "words", ["Do not run `npm install`.", "Use pnpm, not npm or yarn.", "We install with pnpm."]
)
def test_rewording_a_section_keeps_its_past(
    broken_twice, repo, commit, counted, words, is_committed
):
    repo.run("edit", id_of(repo, "Tools"), "--text", words)
    if is_committed:
        commit("2020-04-01", {})
    assert counted(KEYS) == {"Tools": broken_twice}


def test_words_that_were_taken_back_are_broken_no_more(broken_twice, commit, work, repo):
    commit("2020-04-01", {"CLAUDE.md": "## Tools\n\nInstall as you like.\n"})
    work("2020-05-01", ran("npm install"))
    (row,) = repo.json("report")
    assert (row["broken"], row["would_have_caught"], row["advice"]) == (2, 0, [])


def test_a_section_is_followed_through_a_new_title_then_new_words(broken_twice, commit, counted):
    commit("2020-04-01", {"CLAUDE.md": TOOLS.replace("Tools", "Packages")})
    commit("2020-05-01", {"CLAUDE.md": "## Packages\n\nWe install with pnpm.\n"})
    assert counted(KEYS) == {"Packages": broken_twice}


def test_a_copy_that_keeps_the_words_does_not_count_the_call_again(broken_twice, commit, repo):
    commit("2020-04-01", {"CLAUDE.md": "## Tools\n\nWe have pnpm.\n", "GEMINI.md": TOOLS})
    found = {r["file"]: (r["broken"], r["would_have_caught"]) for r in repo.json("report")}
    assert found == {"CLAUDE.md": (2, 0), "GEMINI.md": (0, 0)}


def test_a_dismissed_draft_is_not_counted_in_former_words(broken_twice, commit, counted, repo):
    commit("2020-04-01", {"CLAUDE.md": TOOLS.replace("Never", "Do not")})
    health = repo.memory().health
    health.dismiss_rule(*health.drafted_rules())
    assert counted("broken") == {"Tools": (0,)}


def test_a_section_and_its_rule_agree_and_count_once_in_all(broken_twice, repo, commit, counted):
    health = repo.memory().health
    (rule,) = health.accept_rule(*health.drafted_rules()).entries
    for words in ("Never run `npm install`.", "We install with pnpm."):
        commit("2020-04-01", {"CLAUDE.md": f"## Tools\n\n{words}\n"})
        assert counted("broken would_have_caught") == {"Tools": (2, 0), rule.label: (2, 0)}
        impact = measuring.measure(repo.memory())
        assert impact.counts.broken == impact.paths[""].within.broken == 2
        assert [one.entry.id for one in impact.entries if one.advice] == [rule.id]


@pytest.mark.parametrize(
    "change",
    [
        ("edit", "rule0001", "--text", "No yarn.", "--forbid-command", "^yarn"),
        ("rescope", "rule0001", "--to", "web"),
        ("add", "We install with pnpm.", "--supersedes", "rule0001", "--forbid-command", "^yarn"),
    ],
)
def test_a_saved_rules_breaches_outlast_a_change(commit, work, counted, repo, change):
    commit("2020-02-01", {".memory/scopes/rule.md": RULE % ("^npm", "No npm.")})
    work("2020-03-01", ran("npm install"))
    repo.run(*change)
    assert [*counted("broken would_have_caught").values()] == [(1, 0)]
    commit("2020-04-01", {})
    work("2020-05-01", ran("npm install"))
    assert [*counted("broken would_have_caught").values()] == [(1, 0)]


def test_a_rule_that_is_superseded_where_it_lies_stands_until_then(commit, work, counted):
    commit("2020-02-01", {".memory/scopes/rule.md": RULE % ("^npm", "No npm.")})
    newer = "---\nid: newer001\nsupersedes: [rule0001]\n---\nAny will do.\n"
    commit("2020-04-01", {".memory/scopes/newer.md": newer})
    for day in ("2020-03-01", "2020-05-01"):
        work(day, ran("npm install"))
    assert counted("broken would_have_caught") == {"Any will do": (1, 0)}


def test_a_successor_carries_what_hooks_counted_and_says_so(repo, agent, counted):
    old = repo.add("No sudo.", "--forbid-command", "^sudo")
    agent.start()
    assert agent.denial("Bash", command="sudo ls")
    (before,) = counted("delivered tokens denied").values()
    middle = repo.add("Do without root.", "--supersedes", old)
    repo.add("Do without root, as the sandbox has none to give.", "--supersedes", middle)
    (row,) = repo.json("report")
    assert (row["delivered"], row["tokens"], row["denied"]) == before
    assert sorted(row["carried_from"]) == sorted([old, middle])
    assert ", which it replaced" in repo.run("report").stdout


@pytest.mark.parametrize("options", [(), ("--priority", "high")])
def test_a_superseded_section_hands_on_its_counts(broken_twice, repo, counted, options):
    id = id_of(repo, "Tools")
    repo.add("We install with pnpm.", "--title", "Packages", "--supersedes", id, *options)
    assert [*counted(KEYS).values()] == [broken_twice]


def test_an_uncommitted_edit_does_not_change_what_an_entry_weighed(repo, agent, counted, commit):
    id = repo.add("Money is cents.")
    commit("2020-02-01", {})
    agent.start()
    (before,) = counted("delivered tokens").values()
    repo.run("edit", id, "--text", "Money is cents. " * 20)
    (file,) = repo.root.glob(".memory/scopes/*.md")
    os.utime(file, (time.time() + 5,) * 2)
    assert [*counted("delivered tokens").values()] == [before]
