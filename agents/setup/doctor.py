"""Runs each installed hook for real, on a scratch repository, and says what is wrong."""

import json
import os
import shutil
import subprocess
import tempfile
import time
import tomllib
from collections.abc import Iterator
from enum import StrEnum
from typing import NamedTuple

from memtui.agents import hosts
from memtui.agents.calls.call import Stage
from memtui.agents.hooks import main
from memtui.agents.hosts.host import TIMEOUT_SECONDS, Host
from memtui.agents.setup import install
from memtui.store import debug
from memtui.store.debug import tolerating
from memtui.store.errors import Refusal, explain
from memtui.store.repo import git, layout, pathname
from memtui.store.repo.repository import Repository
from memtui.store.search.semantic import models
from memtui.store.storage import user_config
from memtui.store.storage.catalog import Catalog
from memtui.store.storage.store import Store
from memtui.store.text.plain import count

_WORD = "doctor-probe"
_NOT_ON_PATH = "`memtui` is not on PATH, so hooks do nothing; install it with pipx or `uv tool`"


class Severity(StrEnum):
    """How serious the result of a check is. A fault fails `memtui doctor`."""

    OK = "ok"
    NOTE = "note"
    FAULT = "fault"


class Check(NamedTuple):
    level: Severity
    subject: str
    message: str


def examine(repository: Repository) -> Iterator[Check]:
    yield _store(repository)
    found = [
        (name, user) for user in (False, True) for name in install.installed(repository, user=user)
    ]
    if not found:
        yield Check(Severity.NOTE, "hooks", "none are installed; run `memtui install`")
    elif not shutil.which("memtui"):
        yield Check(Severity.FAULT, "hooks", _NOT_ON_PATH)
        found = []
    for name, user in found:
        try:
            yield from _host(repository, hosts.by_name(name), user)
        except Refusal as refusal:
            yield Check(Severity.FAULT, name, str(refusal))
    if unshared := install.unshared(repository, install.installed(repository)):
        yield Check(Severity.NOTE, "sharing", unshared)
    with tolerating(OSError), open(repository.locate(main.FAULTS), encoding="utf-8") as file:
        for line in file.read().splitlines()[-5:]:
            yield Check(Severity.NOTE, "hook fault", line)
    yield _meaning(repository)
    state = "goes to" if debug.is_on() else f"is off; {debug.SWITCH}=1 writes it to"
    yield Check(Severity.OK, "debug log", f"it {state} {debug.path()}")


def _store(repository: Repository) -> Check:
    try:
        store = Store.open(repository.root)
        catalog = Catalog.read(store)
    except (Refusal, OSError) as error:
        return Check(Severity.FAULT, "store", explain(error))
    if not store.exists:
        return Check(Severity.NOTE, "store", "there is no .memory/ yet, so hooks stay silent")
    if withheld := [entry for entry in catalog.entries if entry.problem]:
        return Check(
            Severity.FAULT, "store", f"{count(len(withheld), 'file')} withheld; see `memtui list`"
        )
    return Check(
        Severity.OK,
        "store",
        f"{count(len(catalog.live), 'live entry')}; settings in {user_config.path()}",
    )


def _host(repository: Repository, host: Host, user: bool) -> Iterator[Check]:
    again = f"run `memtui install {host.name}{' --user' if user else ''}`"
    if behind := install.plan(repository, [host.name], remove=False, user=user):
        is_private = all(".local." in name or name.startswith(".git/") for name in behind)
        message = f"{', '.join(behind)}: not what this memtui installs; {again}"
        yield Check(Severity.NOTE if is_private else Severity.FAULT, host.name, message)
    began = time.monotonic()
    commands = _commands(repository.locate(install.hooks_file(host, user)), host)
    with tempfile.TemporaryDirectory() as folder:
        root = _scratch(folder)
        faults = [
            f"{event}: {fault}"
            for event, command in commands
            if (fault := _try(host, event, command, root))
        ]
    for fault in faults:
        yield Check(Severity.FAULT, host.name, f"{fault}; {again}")
    if commands and not faults:
        each = (time.monotonic() - began) / len(commands)
        yield Check(
            Severity.OK,
            host.name,
            f"{count(len(commands), 'hook')} ran, in {each * 1000:.0f} ms each",
        )
    if host.trust and not _is_trusted(host, repository):
        yield Check(Severity.NOTE, host.name, host.trust)


def _commands(path: str, host: Host) -> list[tuple[str, str]]:
    if host.name == "opencode":
        return [(event, host.command(event)) for event in host.stages]
    with open(path, encoding="utf-8-sig") as file:
        settings = json.load(file)
    if settings.get("disableAllHooks") or settings.get("hooksConfig", {}).get("enabled") is False:
        raise Refusal(f"{path} turns all hooks off")
    return [
        (event, command)
        for event, groups in settings.get("hooks", {}).items()
        for group in groups
        for handler in group.get("hooks", [group])
        if "memtui hook " in (command := handler.get("command") or handler.get("bash") or "")
    ]


def _scratch(folder: str) -> str:
    """Make a scratch repository with one rule in the folder, and return its root.

    The real store would count the probes as deliveries, and may have no rule to try.
    """
    root = os.path.realpath(folder)
    git.run(Repository(root, "", ""), "init", "--quiet", "--template=")
    os.makedirs(f"{root}/{layout.SCOPES}")
    with open(f"{root}/{layout.SCOPES}/probe.md", "w", encoding="utf-8") as file:
        file.write(f"---\ntype: rule\nforbid: {{edit: true}}\n---\n{_WORD}\n")
    return root


def _try(host: Host, event: str, command: str, root: str) -> str:
    # The settings came with the clone, and may say anything.
    if event not in host.stages or command != host.command(event):
        return "not run, as it is not the command that memtui installs"
    edit = {"file_path": f"{root}/a.py", "content": "x"}
    payload = {
        "cwd": root,
        "session_id": event,
        "tool_name": "Write",
        "tool_input": edit,
        "input": {"sessionID": event, "tool": "write", "args": edit},
    }
    try:
        done = subprocess.run(
            command,
            shell=True,
            cwd=root,
            input=json.dumps(payload),
            capture_output=True,
            text=True,
            timeout=TIMEOUT_SECONDS,
        )
    except subprocess.TimeoutExpired:
        return f"no answer in {TIMEOUT_SECONDS} seconds"
    stage = host.stages.get(event)
    if done.returncode:
        return f"it ended with status {done.returncode}"
    if stage == Stage.BEFORE:
        return "" if "Blocked" in done.stdout else "a forbidden edit was not denied"
    return "no context came back" if stage in host.speaks_at and _WORD not in done.stdout else ""


def _is_trusted(host: Host, repository: Repository) -> bool:
    """Whether the host's own settings prove that it trusts this repository."""
    with tolerating(OSError, ValueError, LookupError, TypeError):
        if host.name == "copilot":
            with open(os.path.expanduser("~/.copilot/config.json"), encoding="utf-8") as file:
                return any(
                    pathname.within(repository.root, f) for f in json.load(file)["trustedFolders"]
                )
        if host.name == "codex":
            home = os.environ.get("CODEX_HOME") or os.path.expanduser("~/.codex")
            with open(os.path.join(home, "config.toml"), "rb") as config:
                settings = tomllib.load(config)
            is_reviewed = repository.root in str(settings["hooks"]["state"])
            return is_reviewed and settings["projects"][repository.root]["trust_level"] == "trusted"
    return False


def _meaning(repository: Repository) -> Check:
    reason = models.turned_off()
    if not reason and not models.on_disk(models.embedder()):
        not_yet = f"{models.embedder()} is not fetched yet; the first `memtui search` does that"
        reason = models.last_failure(repository)[1] or not_yet
    if reason:
        return Check(Severity.NOTE, "search", f"by keywords alone: {reason}")
    return Check(Severity.OK, "search", f"by keywords and meaning ({models.embedder()})")
