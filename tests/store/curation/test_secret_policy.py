"""What is done about a secret depends on where the text came from."""

import json

import pytest

from memtui.store.errors import HoldsSecret
from support.screen import opened

NOISE = "q7Rw2ZkP9xLm4VbT6nYc1HsD8fJg3KaE5uWo"
TOKEN = f"ghp_{NOISE}"
DOUBTFUL = [
    "Run with DB_PASSWORD=postgres locally.",
    "The signing key is Ed25519.",
    "Keys are `PKey<Private>`, never `PKey<Public>`.",
    "An open <private> tag is only a word.",
]


def holds_noise(repo):
    return NOISE.lower()[:20] in repo.everything_stored().lower()


@pytest.mark.parametrize("text", DOUBTFUL)
def test_typed_and_tracked_text_is_stored_as_it_is(repo, text):
    repo.write("web/AGENTS.md", f"{text}\n")
    repo.commit()
    repo.run("import")
    repo.run("approve", "--all")
    repo.add(text, "--scope", "services")
    assert repo.slice("web") == repo.slice("services") == [text]
    repo.run("check")


@pytest.mark.parametrize("key", ["title", "why", "tag", "ruled-out", "forbid-content"])
def test_a_typed_sure_secret_is_refused_wherever_it_stands(repo, key):
    id = repo.add("Plain")
    for command in (("add", "Text"), ("edit", id)):
        said = repo.refused(*command, f"--{key}={TOKEN}")
        assert "GitHub token" in said and "--keep-secret" in said and NOISE not in said
    assert "GitHub token" in repo.refused("archive", id, "--why", TOKEN)
    with pytest.raises(HoldsSecret):
        repo.memory().log(TOKEN)
    assert not holds_noise(repo)


def test_a_kept_secret_passes_the_check_through_later_versions(repo):
    id = repo.add(f"The sandbox token is {TOKEN}", "--keep-secret")
    repo.run("edit", id, "--why", "It is revoked")
    id = repo.add(f"Use {TOKEN} in the sandbox", "--supersedes", id)
    repo.run("check")
    assert repo.slice() == [f"Use {TOKEN} in the sandbox"]
    assert "--keep-secret" in repo.refused("edit", id, "--why", f"ghp_{NOISE[::-1]}")


def test_a_typed_private_span_is_removed(repo):
    done = repo.run("add", f"Ask <private>{NOISE}</private> first", "--why", "<private>x</private>")
    assert "Redacted" in done.stderr
    assert not holds_noise(repo)


def test_what_agents_and_untracked_files_say_is_redacted(repo):
    options = [f"--{key}={TOKEN}" for key in ("title", "why", "tag", "ruled-out")]
    assert "GitHub token" in repo.run("propose", TOKEN, "--shared", *options).stderr
    repo.run("log", TOKEN)
    repo.write("AGENTS.md", f"# {TOKEN}\n\n- a <private>\n- {NOISE}\n- c</private>\n- {TOKEN}\n")
    entity = {"type": "entity", "name": "CI", "entityType": "tool", "observations": [TOKEN]}
    repo.write("memory.jsonl", json.dumps(entity))
    repo.run("import", "AGENTS.md", "memory.jsonl")
    repo.run("approve", "--all")
    assert len(repo.json("list")) >= 2
    assert not holds_noise(repo)


@pytest.mark.parametrize("format", ["jsonl", "markdown"])
def test_a_rules_pattern_is_never_altered(repo, format):
    pattern = r"password=hunter22|api_key: \w+"
    id = repo.propose("No passwords", "--forbid-content", pattern)
    repo.run("approve", id)
    name = "out.jsonl" if format == "jsonl" else "out.md"
    repo.write(name, repo.run("export", "--format", format).stdout)
    repo.run("undo")
    (repo.root / repo.entry(id)["file"]).unlink()
    repo.run("import", name)
    assert [proposal["forbid"] for proposal in repo.inbox()] == [{"content": pattern}]
    assert "GitHub token" in repo.refused("propose", "No", "--forbid-content", TOKEN)


def test_a_secret_that_git_has_is_imported_whole_and_named_by_the_check(repo):
    repo.write("AGENTS.md", f"Log in with {TOKEN}\n")
    repo.commit()
    repo.run("import")
    repo.run("approve", "--all")
    assert repo.slice() == [f"Log in with {TOKEN}"]
    assert "GitHub token" in repo.run("check", status=1).stdout


@pytest.mark.parametrize("file", ["AGENTS.md", ".memory/proposals/by-hand.md"])
def test_a_secret_that_git_does_not_have_yet_is_not_approved(repo, file):
    repo.write("AGENTS.md", "")
    repo.commit()
    repo.write(file, f"Log in with {TOKEN}\n")
    repo.run("import")
    assert "--keep-secret" in repo.refused("approve", "--all")
    assert repo.json("list") == []
    repo.run("approve", "--all", "--keep-secret")
    repo.write("AGENTS.md", "")
    repo.run("check")


@pytest.mark.parametrize("choice", [0, 1])
def test_health_redacts_or_keeps_and_changes_nothing_else(repo, choice):
    text = f"---\nid: abcd1234\nwhy: {TOKEN}\n---\n{TOKEN} and {DOUBTFUL[0]}\n"
    repo.write(f".memory/scopes/{TOKEN.lower()}-abcd1234.md", text)
    health = repo.memory().health
    (finding,) = (f for f in health.findings() if f.kind == "secret")
    (entry,) = health.fix(finding.fixes[choice]).entries
    assert entry.body.endswith(DOUBTFUL[0])
    assert (NOISE.lower()[:20] in (entry.file + repo.read(entry.file)).lower()) == bool(choice)
    repo.run("check")


async def test_the_form_keeps_a_secret_on_the_second_save(repo):
    id = repo.add("Use ")
    async with opened(repo.memory(), size=(160, 36)) as screen:
        await screen.press("e")
        await screen.type(f" {TOKEN}")
        await screen.press("ctrl+s")
        assert "It holds a secret" in screen.text
        assert not holds_noise(repo)
        await screen.press("ctrl+s")
    assert repo.entry(id)["body"] == f"Use {TOKEN}"


@pytest.mark.parametrize("command", ["archive", "reject"])
def test_a_reason_is_typed_text(repo, command):
    id = (repo.add if command == "archive" else repo.propose)("Use queues")
    why = f"Leaked {TOKEN} <private>by Zebulon</private>"
    assert "--keep-secret" in repo.refused(command, id, "--why", why)
    assert not holds_noise(repo)
    repo.run(command, id, "--why", why, "--keep-secret")
    assert holds_noise(repo) and "Zebulon" not in repo.everything_stored()


async def test_the_log_note_warns_of_a_secret_and_keeps_it_on_a_second_enter(repo):
    repo.add("Use queues")
    async with opened(repo.memory(), size=(160, 36)) as screen:
        await screen.press("[", "[", "n")
        await screen.type(TOKEN)
        await screen.press("enter")
        assert "It holds a secret" in screen.text and not holds_noise(repo)
        await screen.press("enter")
    assert repo.json("log")[-1]["summary"] == TOKEN


def test_an_agents_words_lose_personal_data_and_keep_logins(repo):
    kept = (
        "Use git@github.com:acme/shop, ssh -p 22 deploy@bastion.acme.io, ci@files.acme.io:/srv, "
        "postgres://app@db.acme.io/shop, logo@2x.png and 1+bot@users.noreply.github.com."
    )
    text = f"{kept} Zebulon is zeb@acme.io, on +44 20 7946 0958."
    clean = f"{kept} Zebulon is [redacted e-mail address], on [redacted phone number]."
    assert repo.entry(repo.propose(text))["body"] == clean
    repo.memory().log(text, by="agent")
    assert repo.json("log")[-1]["summary"] == clean
