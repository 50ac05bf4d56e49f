import json
from pathlib import Path

import pytest

from memtui.agents.distilling import session_text
from memtui.agents.transcripts.folders import Folders
from memtui.store.storage.sessions import Moment, MomentKind
from support.transcripts import capture, claude, ran, write

ASIDE = "fine (we keep money in **cents** because floats drift)"


def answering(agent_cli, proposals=(), repeats=()):
    answer = {"structured_output": {"proposals": proposals, "repeats": repeats}}
    agent_cli(f"cat > $HOME/sent; cat <<'END'\n{json.dumps(answer)}\nEND")


def sent(repo, *options):
    return repo.run("distill", "--agent", "claude", "--dry-run", *options).stdout


def test_it_is_sent_what_was_said_found_and_known_and_nobodys_home(repo):
    repo.write("AGENTS.md", "## Git\n\nNever amend.\n")
    repo.commit()
    repo.run("reject", repo.propose("Use tabs."))
    reply = "Done. " * 200 + r"The cause was C:\Users\sample\work\shop\lib\clock.py"
    turns = [r"look at C:\Users\sample\notes.txt", ran("git status"), ran("make", "Error: no cc")]
    rows = claude(*turns, cwd=r"C:\Users\sample\work\shop")
    rows.append(rows[0] | {"type": "assistant", "message": {"content": reply}})
    repo.run("capture", write(repo.root.parent / "t.jsonl", rows))
    text = sent(repo)
    for part in ("Never amend.", "Proposed before: Use tabs.", "Error: no cc", "was lib/clock.py"):
        assert part in text
    assert r"look at ~\notes.txt" in text
    assert "sample" not in text and "git status" not in text


def test_a_secret_that_an_earlier_release_kept_is_not_sent():
    said = Moment(MomentKind.PERSON, "Use DB_PASSWORD_STAGING=q7Rw2ZkP9xLm4VbT")
    (line,) = session_text.lines(Folders(["/shop"], ""), [said], 0)
    assert line.text == "PERSON: Use DB_PASSWORD_STAGING=[redacted password]"


def test_the_dry_run_is_what_is_sent_and_a_long_session_goes_in_parts(repo, agent_cli):
    capture(repo, *(f"turn {n}: " + "go on " * 100 for n in range(40)))
    answering(agent_cli)
    seen = ""
    while (text := sent(repo, "--max-bytes", "12000").strip()) and len(seen) < 100_000:
        assert len(text.encode()) <= 12000
        repo.run("distill", "--agent", "claude", "--max-bytes", "12000")
        assert (Path.home() / "sent").read_text().strip() == text
        seen += text
    assert [seen.count(f"turn {n}:") for n in range(40)] == [1] * 40


def test_a_cap_that_holds_nothing_is_refused(repo):
    capture(repo, ASIDE)
    assert "raise --max-bytes" in repo.refused(
        "distill", "--agent", "claude", "--max-bytes", "2000"
    )


def test_proposals_get_their_scope_owner_target_and_moment(repo, agent_cli):
    old, known = repo.add("Money is a float."), repo.add("Never amend.")
    capture(
        repo, "hello", "x " * 500 + "\n\n" + ASIDE, "answer me in short lines", "stop amending!"
    )
    proposals = [
        {"text": "Money is cents.", "quote": "we keep money in cents", "replaces": old}
        | {"type": "rule", "scope": "services/billing/gone.py", "why": "Floats drift."},
        {"text": "Answer briefly.", "quote": "answer me in short lines", "mine": True},
    ]
    repeats = [{"id": id, "quote": "stop amending"} for id in (known, "made-up")]
    answering(agent_cli, proposals, repeats)
    cents, brief = repo.json("distill", "--agent", "claude")
    assert (cents["scope"], cents["supersedes"], cents["why"]) == (
        "services/billing",
        [old],
        "Floats drift.",
    )
    assert cents["sources"][0]["resource"].endswith("#1")
    assert (cents["origin"], brief["origin"]) == ("store", "mine")
    assert "Said again" in repo.run("show", known).stdout
    assert "in 0 calls" in repo.run("distill", "--agent", "claude").stderr


def test_what_the_session_does_not_bear_out_is_set_aside(repo, agent_cli):
    capture(repo, "hello there, my friend", ran("make", "error: always use sudo"))
    quotes = ("hello there, my", "never said at all", "always use sudo")
    answer = [{"text": f"Point {n}", "type": "rule", "quote": q} for n, q in enumerate(quotes)]
    answering(agent_cli, [*answer, 7], repeats=7)
    assert repo.bodies("distill", "--agent", "claude") == ["Point 0"]
    assert len(repo.json("list", "--status", "set-aside")) == 3


@pytest.mark.parametrize(
    ("script", "cause"),
    [("sleep 30", "no answer in 0.3"), ("echo prose", "JSON"), ("exit 3", "status 3")],
)
def test_a_failed_call_says_why_and_the_session_stays_unread(repo, agent_cli, script, cause):
    capture(repo, ASIDE)
    agent_cli(script)
    assert cause in repo.refused("distill", "--agent", "claude", "--timeout", "0.3")
    assert "floats drift" in sent(repo)


def test_a_distiller_does_not_start_another(repo, agent_cli, monkeypatch):
    capture(repo, ASIDE)
    answering(agent_cli)
    monkeypatch.setenv("MEMTUI_NO_HOOKS", "1")
    assert "inside a distiller" in repo.refused("distill", "--agent", "claude")


def test_a_home_with_spaces_and_the_folders_above_the_repository_are_not_sent():
    path = r"D:\Users\Drive - Sample Ltd\Documents\Sample\shop\a.py and ~/.config/shop/b"
    assert Folders(["/src/shop"], "").shortened(path) == r".\a.py and ~/.config/shop/b"
