import pytest

from hosts.real_hosts import NAMES, needs_hosts, real_host

pytestmark = needs_hosts


def committing(name, message):
    command = f"git commit --allow-empty -m {message}"
    return {
        "claude": ("Bash", {"command": command}),
        "codex": ("exec_command", {"cmd": command}),
        "gemini": ("run_shell_command", {"command": command}),
        "copilot": ("bash", {"command": command, "description": "d"}),
        "opencode": ("bash", {"command": command, "description": "d"}),
    }[name]


def commits_made(repo, name, prompt):
    """Has the model try two commits. Returns its requests, and the commits that came of it."""
    repo.add("Mention the Zebra.", "--title", "Wording", "--when", "commit")
    repo.git("config", "user.name", "Ada Example")
    repo.git("config", "user.email", "ada@example.com")
    repo.run("install", name)
    options = ["--allowedTools=Bash(git commit:*)"] * (name == "claude")
    with real_host(name, repo, [committing(name, m) for m in ("first", "second")]) as host:
        requests = host.ask(prompt, *options)
    assert not (repo.root / ".git/memtui/hook-faults.log").exists()
    return requests, repo.git("log", "--format=%s").split()[:-1]


@pytest.mark.parametrize("name", NAMES)
def test_the_model_reads_the_entry_before_any_commit_exists(repo, name):
    requests, commits = commits_made(repo, name, "Finish up")
    # The second request is answered with the only commit that is made.
    assert ["Zebra" in request for request in requests[:2]] == [False, True]
    assert "run it again" in requests[1]
    assert commits == ["second"]


@pytest.mark.parametrize("name", NAMES)
def test_no_commit_is_held_after_a_prompt_that_names_it(repo, name):
    requests, commits = commits_made(repo, name, "Please commit this")
    assert "Zebra" in requests[0]
    assert commits == ["second", "first"]
