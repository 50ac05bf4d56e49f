"""Runs `memtui hook HOST EVENT`. Whatever goes wrong in here, the agent's work goes on."""

import _thread
import json
import os
import sys
import time
from collections.abc import Callable
from functools import partial

from memtui.agents import hosts
from memtui.agents.calls.call import Call, Reply, Stage
from memtui.agents.hooks.occasion import Occasion
from memtui.agents.hosts.host import GUARD, TIMEOUT_SECONDS
from memtui.store import debug
from memtui.store.debug import tolerating
from memtui.store.errors import Refusal
from memtui.store.light import Any, suppress
from memtui.store.repo import layout
from memtui.store.repo.repository import Repository

DEADLINE_SECONDS = TIMEOUT_SECONDS - 1
"""Giving up lets a forbidden call through, so it comes as late as the host allows."""
_PARSING_TURN_SECONDS = 5
CAPTURE_SECONDS = 0.6
"""Hosts allow a hook about a second when a session ends."""
FAULTS = f"{layout.PRIVATE}/hook-faults.log"
_MOST_FAULT_BYTES = 64 * 1024


class _Output:
    """A hook's one answer. Some hosts need to hear something even when there is nothing to say."""

    def __init__(self) -> None:
        self.silence = ""

    def write(self, text: str) -> None:
        self.silence = ""
        sys.stdout.buffer.write(text.encode() + b"\n")
        sys.stdout.buffer.flush()

    def close(self) -> None:
        if self.silence:
            with tolerating(OSError):
                self.write(self.silence)


def main(arguments: list[str]) -> None:
    """Answer one hook call. It never fails: to some hosts, any status but 0 blocks the tool."""
    repositories: list[Repository] = []
    output = _Output()

    def report(fault: str) -> None:
        with tolerating(Refusal, OSError):
            _record(repositories[0] if repositories else Repository.holding("."), arguments, fault)

    def give_up_in_time() -> None:
        if not under_way.acquire(timeout=DEADLINE_SECONDS):
            report(f"gave up after {DEADLINE_SECONDS} seconds")
            output.close()
            os._exit(0)

    # A thread, since Windows has no alarm signal. `threading` would be one more import.
    under_way = _thread.allocate_lock()
    with under_way:
        _thread.start_new_thread(give_up_in_time, ())
        try:
            _answer(arguments, repositories, output)
        except Exception as error:
            debug.note(f"The hook {' '.join(arguments)} failed", error)
            report(f"{type(error).__name__}: {error}")
        output.close()


def _answer(arguments: list[str], repositories: list[Repository], output: _Output) -> None:
    began = time.time() - time.process_time()
    name, event = arguments
    if name not in hosts.NAMES:
        raise Refusal(f"{name} is no host; they are {', '.join(hosts.NAMES)}")
    host = hosts.by_name(name)
    output.silence = host.silence
    if GUARD in os.environ:
        return
    payload = _payload()
    call = host.call(event, payload)
    guest = host.really(payload)
    if guest != name:
        host = hosts.by_name(guest)
        output.silence = host.silence
        own_event = next((e for e, stage in host.stages.items() if stage == call.stage), "")
        call = host.call(own_event, payload)
    calls = _by_repository(call)
    repositories += calls
    if call.stage == Stage.BEFORE and (denial := _guard_personal(call, repositories)):
        output.write(json.dumps(host.answer(event, Reply(denial=denial)), ensure_ascii=False))
        return
    if not calls or call.stage == Stage.OTHER:
        return

    def send(reply: Reply) -> None:
        if answer := host.answer(event, reply):
            output.write(json.dumps(answer, ensure_ascii=False))
        said = "a denial" if reply.denial else f"{len(reply.context)} characters"
        debug.note(f"hook {name} {event}: {len(call.touches)} paths touched; answered with {said}")

    _reply(host, calls, Occasion(event, payload, began), arguments, send)
    if call.stage in (Stage.COMPACTING, Stage.END):
        # Sessions are kept only where a team has chosen to use memtui.
        for repository in [*filter(_has_store, repositories)][:1]:
            _capture(repository, host, call)


def _guard_personal(call: Call, repositories: list[Repository]) -> str:
    """Deny an editing tool the person's own entries, wherever it works and before there are any."""
    for path in (touch.path for touch in call.touches if touch.writes and not touch.by_shell):
        if layout.is_in_user_folder(path) or any(own.is_personal(path) for own in repositories):
            from memtui.agents.hooks import self_approval
            from memtui.agents.hooks.delivery import SIGNATURE
            from memtui.store.text.plain import visible

            deed, reason = self_approval.for_personal(path)
            return visible(f"{SIGNATURE} Blocked. {deed} is for a person to do. {reason}")
    return ""


def _reply(
    host: hosts.Host,
    calls: dict[Repository, Call],
    occasion: Occasion,
    arguments: list[str],
    send: Callable[[Reply], None],
) -> None:
    from memtui.agents.hooks.answering import Answering, send_and_record
    from memtui.store.entries.origin import MINE, personal
    from memtui.store.storage.store import BadConfig, Store

    answers: list[Answering] = []
    # That of the working folder, or of a submodule's superproject if only that has a store.
    around = [repository for repository, call in calls.items() if repository.contains(call.cwd)]
    home = next(filter(_has_store, around), around[-1]) if around else None
    # Every hook takes the stores' locks in the same order, a superproject's first.
    for repository in sorted(calls):
        # A submodule's paths get what is for every repository from the superproject.
        is_inner = any(repository.root.startswith(other.root + os.sep) for other in calls)
        wanted = [MINE] if is_inner and repository.with_superprojects()[1:] else personal()
        mine = [origin for origin in wanted if os.access(repository.locate(origin.root), os.R_OK)]
        store, report = Store(repository, mine), partial(_record, repository, arguments)
        store.parse_cache.patience = _PARSING_TURN_SECONDS / len(calls)
        try:
            store.check()
        except BadConfig as refusal:
            report(str(refusal))
        except Refusal as refusal:  # One store that cannot be read must not silence the others.
            report(str(refusal))
            continue
        call, is_home = calls[repository], repository == home
        if is_home or store.has_entries or _may_make_personal(call.command):
            answers.append(Answering(store, host, call, occasion, report, answers, is_home=is_home))
    if answers:
        send_and_record(answers, send)


def _may_make_personal(command: str) -> bool:
    """Whether a command needs judging even where there is no memory yet."""
    return "memtui" in command and ("mine" in command or "everywhere" in command)


def _payload() -> dict[str, Any]:
    # Not "utf-8-sig", which is one more import.
    text = sys.stdin.buffer.read().decode(errors="replace").removeprefix("\ufeff")
    if "\\ud" in text:
        from memtui.store.text.plain import whole_characters

        text = whole_characters(text)
    payload = json.loads(text)
    if not isinstance(payload, dict):
        raise Refusal("the payload is not a JSON object")
    return payload


def _by_repository(call: Call) -> dict[Repository, Call]:
    """Split a call by each path's repository and its superprojects."""
    found: dict[Repository, Call] = {}
    chains: dict[Repository, list[Repository]] = {}
    for touch in (None, *call.touches):
        with suppress(Refusal, ValueError):
            nearest = Repository.holding(touch.path if touch else call.cwd)
            if nearest not in chains:
                chains[nearest] = nearest.with_superprojects()
            for repository in chains[nearest]:
                own = found.get(repository, call._replace(touches=()))
                touches = (*own.touches, touch) if touch else ()
                found[repository] = own._replace(touches=touches)
    return found


def _has_store(repository: Repository) -> bool:
    return os.path.isdir(repository.locate(layout.MEMORY))


def _capture(repository: Repository, host: hosts.Host, call: Call) -> None:
    """Capture the session's transcript until time runs out. The next capture goes on from there."""
    deadline = time.monotonic() + CAPTURE_SECONDS
    from memtui.agents.transcripts import capturing, sources

    if os.path.isfile(call.transcript):
        found = sources.opened(call.transcript)
    elif call.transcript:
        return
    else:
        found = list(sources.discover(repository, time.time() - 3600, (host.name,)))
    capturing.capture(repository, found, deadline)


def _record(repository: Repository, arguments: list[str], fault: str) -> None:
    """Append a fault to the log that `memtui doctor` shows, if memtui is in use there."""
    if _has_store(repository) or os.path.isdir(repository.locate(layout.PRIVATE)):
        path = repository.locate(FAULTS)
        with tolerating(OSError):
            os.makedirs(os.path.dirname(path), exist_ok=True)
            is_full = os.path.exists(path) and os.path.getsize(path) > _MOST_FAULT_BYTES
            with open(path, "w" if is_full else "a", encoding="utf-8", errors="replace") as file:
                said = " ".join(f"{' '.join(arguments)}: {fault}".split())[:400]
                file.write(f"{time.strftime('%Y-%m-%d %H:%M:%S')} {said}\n")
