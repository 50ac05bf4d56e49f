"""Checks the store, the hosts' settings and each installed hook, and says what is wrong."""

import json
import shutil
import time
from collections.abc import Iterator
from enum import StrEnum
from typing import NamedTuple

from memtui.agents import hosts
from memtui.agents.hooks import main
from memtui.agents.hosts.host import Host
from memtui.agents.setup import host_settings, install, probing
from memtui.store import debug
from memtui.store.debug import tolerating
from memtui.store.errors import Refusal, explain
from memtui.store.repo.repository import Repository
from memtui.store.search.semantic import models
from memtui.store.storage import user_config
from memtui.store.storage.catalog import Catalog
from memtui.store.storage.store import Store
from memtui.store.text.plain import count, decode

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
        return Check(Severity.NOTE, "store", "there is no .memory/ yet; the first entry makes it")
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
        is_private = all(n == host.private_hooks_file or n.startswith(".git/") for n in behind)
        message = f"{', '.join(behind)}: not what this memtui installs; {again}"
        yield Check(Severity.NOTE if is_private else Severity.FAULT, host.name, message)
    commands = _commands(repository.locate(install.hooks_file(host, user)), host)
    # The settings came with the clone, and may say anything.
    events = [e for e, command in commands if e in host.stages and command == host.command(e)]
    if others := [e for e, command in commands if command != host.command(e) or e not in events]:
        message = f"{', '.join(others)}: not run, as it is not the command that memtui installs"
        yield Check(Severity.NOTE, host.name, message)
    began = time.monotonic()
    faults = probing.faults(host, events)
    for event, fault in faults.items():
        yield Check(Severity.FAULT, host.name, f"{event}: {fault}; {again}")
    if events and not faults:
        each = (time.monotonic() - began) / len(events)
        message = f"{count(len(events), 'hook')} ran, in {each * 1000:.0f} ms each"
        yield Check(Severity.OK, host.name, message)
    if host.trust and not _is_trusted(host, repository):
        yield Check(Severity.NOTE, host.name, host.trust)


def _commands(path: str, host: Host) -> list[tuple[str, str]]:
    """Each event of the settings that calls memtui, with its command."""
    if host.plugin:
        return [(event, host.command(event)) for event in host.stages]
    with open(path, "rb") as file:
        settings = json.loads(decode(file.read()))
    switch = settings.get("hooksConfig")
    if settings.get("disableAllHooks") or (
        isinstance(switch, dict) and switch.get("enabled") is False
    ):
        raise Refusal(f"{path} turns all hooks off")
    return [
        (event, command)
        for event, groups in settings.get("hooks", {}).items()
        for hook in host_settings.hooks_in(groups)
        if "memtui hook " in (command := host_settings.command_of(hook))
    ]


def _is_trusted(host: Host, repository: Repository) -> bool:
    with tolerating(OSError, ValueError, LookupError, TypeError):
        return host.is_trusted(repository.root)
    return False


def _meaning(repository: Repository) -> Check:
    reason = models.turned_off()
    if not reason and not models.on_disk(models.embedder()):
        not_yet = f"{models.embedder()} is not fetched yet; the first `memtui search` does that"
        reason = models.last_failure(repository)[1] or not_yet
    if reason:
        return Check(Severity.NOTE, "search", f"by keywords alone: {reason}")
    return Check(Severity.OK, "search", f"by keywords and meaning ({models.embedder()})")
