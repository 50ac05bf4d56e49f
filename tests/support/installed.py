"""A repository with every host's hooks installed, and checks of those hooks in a real shell."""

import json
import os
import subprocess
import sys

from memtui.agents import hosts
from memtui.agents.calls.call import Reply, Stage
from support.repo import Repo

RULE = "Généré 生成 🦓"
FILE = "généré/生成 $HOME `x`.py"


def guarded(folder, *names):
    repo = Repo.init(folder / "café")
    repo.write(FILE, "x\n")
    repo.add(RULE, "--scope", "généré", "--forbid-edit")
    repo.run("install", *names)
    return repo


def event_of(host, stage=Stage.BEFORE):
    return next(event for event in host.stages if host.stages[event] == stage)


def payload_of(host, repo):
    sample = host.sample(event_of(host), str(repo.root), str(repo.root / FILE))
    return json.dumps(sample, ensure_ascii=False)


def installed_command(repo, name, key="command"):
    host = hosts.by_name(name)
    (handler,) = json.loads(repo.read(host.hooks_file))["hooks"][event_of(host)]
    return handler.get("hooks", [handler])[0][key]


def run(repo, arguments, stdin, *, has_memtui):
    path = f"{sys.prefix}/bin:" * has_memtui + "/usr/bin:/bin"
    quiet = {"POWERSHELL_TELEMETRY_OPTOUT": "1", "POWERSHELL_UPDATECHECK": "Off"}
    env = os.environ | quiet | {"PATH": path}
    return subprocess.run(
        arguments, cwd=repo.root, env=env, input=stdin, capture_output=True, encoding="utf-8"
    )


def assert_denies(done, host, event):
    assert (done.returncode, done.stderr) == (0, "")
    answer = json.loads(done.stdout)
    (reason,) = {t for t in answer.get("hookSpecificOutput", answer).values() if RULE in t}
    assert answer == host.answer(event, Reply(denial=reason))


def assert_denies_or_is_silent(repo, launch, host, event, silence=""):
    """With memtui the edit is denied. Without it, nothing is said and nothing fails."""
    assert_denies(run(repo, *launch, has_memtui=True), host, event)
    done = run(repo, *launch, has_memtui=False)
    assert (done.returncode, done.stdout.strip(), done.stderr) == (0, silence, "")
