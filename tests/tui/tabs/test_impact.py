"""The Impact tab, by key presses on the demo and on small repositories."""

import json
import re

import pytest

from memtui.agents.impact import measuring
from memtui.store.repo.pathname import ROOT
from memtui.store.storage import sessions
from memtui.tui.state.figures import Figures
from memtui.tui.views import charts
from support import transcripts
from support.documents import id_of
from support.screen import opened

NARROW, WIDE = (80, 24), (140, 40)


def footer(screen):
    return screen.text.split("\n")[-1]


def row(screen, words):
    return next(line for line in screen.text.split("\n") if words in line)


def rules(repo):
    return {e.body: e.enforce for e in repo.catalog().live if e.drafted_words}


async def go_to(screen, words):
    for _ in range(30):
        if words in screen.cursor:
            return
        await screen.press("j")
    raise AssertionError(screen.text)


@pytest.mark.parametrize("size", [NARROW, WIDE])
async def test_one_screen_shows_cost_and_breaches_and_two_keys_enforce(used_shop, size):
    async with opened(used_shop.memory(), size=size) as screen:
        await screen.press("[")
        assert re.search(r"▌ +DRAFT +Never run make test-live .* 6\b", screen.text)
        assert "1.6k" in row(screen, "Queues")
        assert screen.text.index("Queues") < screen.text.index("Pull requests")
        assert "a accept" in footer(screen)
        assert "b block" not in footer(screen)
        await screen.pilot.press("a", "b")  # Without waiting for the count between them.
        await screen.idle()
        assert re.search(r"▌ +BLOCKS Never run make test-live .* 6\b", screen.text)
        assert not re.search("a accept|b block", footer(screen))
        assert [*rules(used_shop).values()] == ["block"]
        await screen.press("z", "z")
        assert re.search("DRAFT +Never run make test-live", screen.text)
    assert not rules(used_shop)


async def test_the_cursor_starts_on_a_draft_under_a_rule_that_was_broken_more(used_shop):
    async with opened(used_shop.memory()) as screen:
        await screen.press("[", "a")
    async with opened(used_shop.memory()) as screen:
        await screen.press("[")
        assert "git push --force" in screen.cursor
        await screen.press("m")
        assert "only a draft" in screen.text
        await screen.press("x")
        assert not re.search("DRAFT .*git push", screen.text)


async def test_a_rule_that_an_agent_drafts_shows_its_commits_and_takes_two_keys(repo, agent_cli):
    repo.write("AGENTS.md", "# Money\n\nDo not guess. Keep floats out of billing.\n")
    repo.write("billing/total.py", "total = 0\n")
    repo.commit()
    repo.write("billing/total.py", "total = float(0)\n")
    repo.commit("Sum the lines")
    rule = {"entry": id_of(repo, "Money"), "quote": "Keep floats out of billing", "kind": "content"}
    rule |= {"pattern": r"\bfloat\(", "folder": "billing", "breaks": "float(a)", "keeps": "int(a)"}
    answer = json.dumps({"structured_output": {"rules": [rule]}})
    agent_cli(f"cat > /dev/null; cat <<'END'\n{answer}\nEND")
    async with opened(repo.memory(), size=NARROW) as screen:
        await screen.press("[")
        assert "R draft rules" in footer(screen)
        await screen.press("R", "enter")
        assert re.search(r"DRAFT +Keep floats out of billing +1\b", screen.cursor)
        assert "Sum the lines" in screen.text
        await screen.pilot.press("a", "b")
        await screen.idle()
        assert "BLOCKS Keep floats" in screen.cursor
    assert ([*rules(repo).values()], repo.inbox()) == (["block"], [])


async def test_a_session_without_a_date_or_from_long_ago_is_counted(used_shop):
    repository = used_shop.store().repository
    for id, at in (("undated", ""), ("ancient", "1971-01-01T00:00:00Z")):
        moment = sessions.Moment(sessions.MomentKind.COMMAND, "make test-live", at)
        sessions.keep(repository, sessions.Note(id, "claude", at), [moment])
    async with opened(used_shop.memory()) as screen:
        await screen.press("[")
        assert "17 sessions" in screen.text
        assert "Matches 2 calls from before" in screen.text


async def test_a_breach_leads_to_its_moment_and_back(used_shop):
    async with opened(used_shop.memory()) as screen:
        await screen.press("[", "J", "J", "K")
        assert "▶ 2026-12-08 broken make test-live" in screen.text
        await screen.press("L")
        assert "2026-12-08" in screen.cursor
        assert re.search("▶ command +make test-live", screen.text)
        await screen.press("escape")
        assert "▶ 2026-12-08 broken" in screen.text


async def test_advice_leads_to_the_keys_that_follow_it(used_shop):
    async with opened(used_shop.memory(), size=WIDE) as screen:
        await screen.press("[")
        await go_to(screen, "Queues")
        assert "x archives it" in screen.text
        assert not re.search("L moment|a accept|r its rule", footer(screen))
        await screen.press("x")
        assert "## Queues" not in used_shop.read("AGENTS.md")
        assert "Tests" in screen.cursor
        await screen.press("r")
        assert re.search("DRAFT +Never run make test-live", screen.cursor)


async def test_the_path_the_sort_and_the_period_choose_the_rows(used_shop):
    transcripts.capture(used_shop, "Try it.", transcripts.ran("make test-live"))
    async with opened(used_shop.memory(), size=WIDE) as screen:
        await screen.press("[", "s")
        assert screen.text.index("Branches") < screen.text.index("Queues")
        assert "16 sessions" in screen.text
        await screen.press("p")
        assert "p 7 days" in screen.text
        assert "16 sessions" not in screen.text
        await screen.press("p", "p", "p", "1")
        await go_to(screen, "billing")
        assert "Invoices" in screen.text
        assert "Queues" not in screen.text


async def test_the_chart_shows_the_history_and_at_80_columns_with_the_paths(used_shop):
    async with opened(used_shop.memory(), size=NARROW) as screen:
        await screen.press("[", "1")
        assert re.search("2026-09-30 +2026-11-12", screen.text)
        await screen.press("3")
        assert "Captured    15 sessions, 2026-10-06" in screen.text


async def test_without_sessions_it_shows_the_cost_of_one_and_follows_a_capture(repo):
    repo.write("CLAUDE.md", "## Lists [bold]of[/x] things\n\n" + "word " * 400)
    repo.write("GEMINI.md", "## For another host\n\n" + "other " * 100)
    repo.write("api/CLAUDE.md", "## Routes\n\n" + "path " * 80)
    repo.commit()
    async with opened(repo.memory(), size=WIDE) as screen:
        await screen.press("[")
        assert "Lists [bold]of[/x] things" in screen.cursor
        assert "No sessions to count. D captures" in screen.text
        assert "D capture" in footer(screen)
        names = (repo.root.name, "api")
        root, api = (int(re.search(r"\d+", row(screen, f"▾ {n}"))[0]) for n in names)
        assert 100 <= api - root < 110
        await screen.press("y")
        assert "no session to report on" in screen.text
        transcripts.capture(repo, "Hello there.", transcripts.ran("ls"))
        await screen.shows("· 1 session")


def test_a_rule_that_speaks_only_when_broken_costs_nothing(repo):
    repo.write("CLAUDE.md", "## Git\n\nNever run `git clean -fd` in a work tree.\n")
    repo.commit()
    repo.run("check", "--fix")
    repo.run("approve", "--all")
    figures = Figures(measuring.measure(repo.memory()), [], "")
    section, rule = sorted(figures.within(ROOT), key=lambda row: not row.entry.in_file)
    assert rule.entry.forbid and rule.size == 0
    assert figures.cost(ROOT) == section.size > 0


async def test_it_claims_nothing_of_what_it_could_not_count(repo):
    repo.write(".claude/skills/ship/SKILL.md", "---\nname: ship\ndescription: Ship\n---\nTag.\n")
    repo.write("GEMINI.md", "## For another host\n\nBe brief.\n")
    repo.write("CLAUDE.md", "## Git\n\nNever run `git clean -fd` in a work tree.\n")
    repo.commit()
    moment = sessions.Moment(sessions.MomentKind.COMMAND, "git clean -fd", "2099-01-01T00:00:00Z")
    sessions.keep(repo.store().repository, sessions.Note("one", "claude", moment.at), [moment])
    async with opened(repo.memory(), size=WIDE) as screen:
        await screen.press("[")
        assert "(1)" in screen.cursor
        assert "Matched 1 call that may be allowed" in screen.text
        assert "01 matched git clean" in screen.text
        await go_to(screen, "For another host")
        assert "No delivery was counted" in screen.text
        await screen.press("g")
        await go_to(screen, "ship")
        assert "on request, which is not counted" in screen.text
        assert "No delivery" not in screen.text


async def test_an_empty_repository_says_so(repo):
    async with opened(repo.memory()) as screen:
        await screen.press("[", *"abrmexLJsp.")
        assert "no entry or instruction file" in screen.text


async def test_the_past_has_no_figures(used_shop):
    async with opened(used_shop.memory(), size=WIDE) as screen:
        await screen.press("[", "T")
        await screen.type("HEAD~2")
        await screen.press("enter", "[")
        assert "T returns to the present" in screen.text
        assert not re.search(r"[▁-█━]|sessions ─|a accept", screen.text.replace("▌", ""))
        await screen.press("a", "T")
        assert "1.6k" in row(screen, "Queues")
    assert not rules(used_shop)


async def test_the_report_is_the_commands_and_replaces_no_file(used_shop, tmp_path, monkeypatch):
    used_shop.add("I like tabs.", "--mine")
    monkeypatch.chdir(tmp_path)
    async with opened(used_shop.memory()) as screen:
        await screen.press("[", "Y", "enter")
        written = (tmp_path / "memory-report.md").read_text()
        assert written == used_shop.run("report", "--markdown").stdout
        assert "Queues" in written
        assert not re.search("tabs|K=refunds", written)
        await screen.press("Y", "enter")
        assert "choose another name" in screen.text
        await screen.press("escape", "y")
        assert screen.app.clipboard == written


@pytest.mark.parametrize(
    ("number", "text"), [(0, "0"), (999, "999"), (1000, "1.0k"), (9960, "10k"), (999_600, "1.0M")]
)
def test_a_number_takes_four_cells(number, text):
    assert charts.brief(number) == text


def test_a_sparkline_gives_each_cell_as_many_days():
    assert charts.sparkline(dict.fromkeys(range(30), 1), 30, 14, "").plain == "    " + "▇" * 10
    assert charts.sparkline({1: 1, 0: 700}, 3, 3, "").plain == "·▁▇"
