import json
import re
from pathlib import Path

import pytest

from hosts.real_hosts import NAMES, needs_hosts, real_host
from memtui.store.formats import claude_folders
from memtui.store.storage import sessions
from support.repo import Repo

pytestmark = needs_hosts
PRICING = "services/billing/pricing.py"


def read_then_edit(name, path):
    old, new = f"# {PRICING}", "float(1)"
    return {
        "claude": [
            ("Read", {"file_path": path}),
            ("Edit", {"file_path": path, "old_string": old, "new_string": new}),
        ],
        "codex": [
            ("exec_command", {"cmd": f"cat {PRICING}"}),
            (
                "apply_patch",
                f"*** Begin Patch\n*** Update File: {PRICING}\n@@\n-{old}\n+{new}\n*** End Patch\n",
            ),
        ],
        "gemini": [
            ("read_file", {"file_path": PRICING}),
            (
                "replace",
                {"file_path": PRICING, "instruction": "x", "old_string": old, "new_string": new},
            ),
        ],
        "copilot": [
            ("view", {"path": path}),
            ("edit", {"path": path, "old_str": old, "new_str": new}),
        ],
        "opencode": [
            ("read", {"filePath": path}),
            ("edit", {"filePath": path, "oldString": old, "newString": new}),
        ],
    }[name]


@pytest.fixture
def shop(repo):
    repo.add("Zebra at the root")
    repo.add("Okapi in billing", "--scope", "services/billing", "--forbid-content", r"float\(")
    return repo


@pytest.mark.parametrize("name", NAMES)
def test_context_arrives_once_and_a_denied_edit_changes_nothing(shop, name):
    # With Claude's file in place too, which Copilot also runs.
    shop.run("install", "claude", name)
    with real_host(name, shop, read_then_edit(name, str(shop.root / PRICING))) as host:
        first, after_read, after_edit = host.ask("Change the price")[:3]
    assert (first.count("Zebra"), first.count("Okapi")) == (1, 0)
    assert (after_read.count("Zebra"), after_read.count("Okapi")) == (1, 1)
    assert "breaks the team" in after_edit
    assert "float" not in shop.read(PRICING)
    assert "team's memory" in first or "team memory:" in first, "the MCP server is not connected"
    assert not (shop.root / ".git/memtui/hook-faults.log").exists()


@pytest.mark.parametrize(
    ("name", "root_file"),
    [
        *((name, "AGENTS.md") for name in NAMES),
        *(
            ("claude", f)
            for f in (
                "CLAUDE.md",
                "CLAUDE.local.md",
                "../CLAUDE.md",
                "services/CLAUDE.md",
                "../host-home/.claude/CLAUDE.md",
            )
        ),
        ("opencode", "CLAUDE.md"),
    ],
)
def test_a_synced_entry_arrives_once_from_the_file_or_the_hook(shop, name, root_file):
    shop.run("sync", "--to", "agents")
    shop.run("install", name)
    with real_host(name, shop, read_then_edit(name, str(shop.root / PRICING))[:1]) as host:
        if root_file != "AGENTS.md":
            shop.write(root_file, "Be kind.\n")
        after_read = host.ask("Change the price")[1]
    assert (after_read.count("Zebra"), after_read.count("Okapi")) == (1, 1)


@pytest.mark.parametrize("name", NAMES)
def test_a_teams_own_sections_arrive_once_with_no_store(repo, name):
    repo.write("AGENTS.md", "## Root\n\nZebra at the root.\n")
    repo.write("services/billing/AGENTS.md", "## Billing\n\nOkapi in billing.\n")
    if name == "claude":
        repo.write("CLAUDE.md", "@AGENTS.md\n")
        repo.write(".claude/CLAUDE.md", "Ibex for Claude.\n")
    repo.commit()
    repo.run("install", name)
    with real_host(name, repo, read_then_edit(name, str(repo.root / PRICING))[:1]) as host:
        after_read = host.ask("Change the price")[1]
    counts = [after_read.count(word) for word in ("Zebra", "Okapi", "Ibex")]
    assert counts == [1, 1, name == "claude"]


@pytest.mark.parametrize("name", NAMES)
def test_a_teammate_without_memtui_can_edit(shop, name):
    shop.run("install", name)
    with real_host(name, shop, read_then_edit(name, str(shop.root / PRICING))) as host:
        (shop.root.parent / "host-home/bin/memtui").unlink()
        host.ask("Change the price")
    assert "float" in shop.read(PRICING)


@pytest.mark.parametrize("name", ["claude", "gemini"])
def test_started_in_a_subfolder(shop, name):
    with real_host(name, shop) as host:
        host.run("memtui", "install", name, *["--user"] * (name == "gemini"))
        assert "Okapi" in host.ask("Hello", cwd="services/billing")[0]


def test_a_resumed_copilot_session_has_the_opening_entries(shop):
    shop.run("install", "copilot")
    with real_host("copilot", shop) as host:
        host.ask("Hello")
        assert "Zebra" in host.go_on("Again")[-1]


def test_copilot_with_only_claudes_hooks(shop):
    shop.run("install", "claude")
    with real_host("copilot", shop, read_then_edit("copilot", str(shop.root / PRICING))) as host:
        last = host.ask("Change the price")[-1]
    assert "Zebra" in last and "Okapi" in last and "breaks the team" in last


def test_claude_after_a_compaction_and_in_a_sub_agent(shop):
    shop.run("install", "claude")
    delegate = (
        "Agent",
        {
            "description": "d",
            "prompt": "SUBTASK",
            "subagent_type": "general-purpose",
            "run_in_background": False,
        },
    )
    with real_host("claude", shop, [delegate]) as host:
        sub_agent = host.ask("Hello")[1]
        assert "Hello" not in sub_agent and "Zebra" in sub_agent
        host.ask("/compact", "-c")
        assert host.ask("Again", "-c")[-1].count("Zebra") == 1


@pytest.mark.parametrize("name", NAMES)
def test_a_real_session_is_captured_and_distilled_by_its_own_host(shop, name):
    said = "Prices are kept in cents, mail ada@example.com"
    answer = {
        "proposals": [
            {
                "text": "Prices are cents.",
                "type": "fact",
                "scope": "",
                "why": "",
                "quote": said[:24],
                "mine": False,
                "replaces": "",
            }
        ],
        "repeats": [],
    }
    shop.run("install", name)
    with real_host(name, shop, read_then_edit(name, str(shop.root / PRICING))[:1]) as host:
        host.ask(said)
        host.run("memtui", "capture")
        (note,) = sessions.notes(shop.store().repository)
        assert (note.goal, note.skipped) == (f"{said[:31]}[redacted e-mail address]", 0)
        host.model.requests.clear()
        host.model.script = [
            ("StructuredOutput", answer) if name == "claude" else (None, json.dumps(answer))
        ]
        done = host.run("memtui", "distill", "--agent", name)
        sent = host.model.requests[0]
    assert [proposal["body"] for proposal in shop.inbox()] == ["Prices are cents."], done.stderr
    assert "ada@" not in sent and "[memtui]" not in sent
    assert sent.count("Zebra") == 1  # In what the repository says, and from no hook.
    assert not re.search(r'"name": ?"(?:[Bb]ash|exec_command|run_shell_command)"', sent)


def test_claudes_folder_for_a_long_path_is_found(tmp_path):
    repo = Repo.init(tmp_path / ("é🦓" + "long" * 50) / "shop")
    with real_host("claude", repo) as host:
        host.ask("Hello")
        (folder,) = Path(host.env["CLAUDE_CONFIG_DIR"], "projects").iterdir()
        assert folder.name == Path(claude_folders.project(str(repo.root))).name
        host.run("memtui", "capture")
    assert [note.goal for note in sessions.notes(repo.store().repository)] == ["Hello"]
