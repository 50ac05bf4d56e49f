"""Updates an agent's state when its context begins anew: at a start, resume or compaction.

`loaded` lists the versions of the files that the host began with. `since` is when it began; without
it, no nested file is counted on.
"""

import time

from memtui.agents.calls.call import Call, Stage
from memtui.agents.hooks import already_loaded
from memtui.agents.hooks.recall import State, compact
from memtui.agents.hosts.host import Host
from memtui.store.repo.repository import Repository


def note(
    state: State, parent: State, host: Host, call: Call, repository: Repository, *, resumes: bool
) -> None:
    reads = host.reads
    # Whether the host has read its files just now, and whether it has also forgotten nested ones.
    reads_now = is_afresh = False
    if call.stage in (Stage.COMPACTING, Stage.COMPACTED):
        compact(state)
        is_over = call.stage == Stage.COMPACTED and not call.agent
        reads_now = is_afresh = is_over and reads.rereads_on_compaction
    elif call.agent:
        _inherit(state, parent, host, call)
    else:
        if resumes and host.forgets_start:
            compact(state)
        is_afresh = not (resumes or "started" in state or "loaded" in state)
        reads_now = is_afresh or call.stage == Stage.PROMPT or reads.rereads_on_resume
    now = [list(file) for file in already_loaded.at_start(host, repository, state["launched"])]
    if not reads_now:  # It has either the old version or the new, so only what is both is sure.
        now = [file for file in now if file in state.get("loaded", ())]
    if resumes or now != state.get("loaded"):
        _forget(state, "left", "checked", "opening")
    state["loaded"] = now
    if is_afresh and already_loaded.sees(host, repository, state["launched"]):
        state["since"], state["root"] = time.time_ns(), repository.root
        state["displaced"] = already_loaded.displaced(host, repository, state["launched"])


def _forget(state: State, *keys: str) -> None:
    for key in keys:
        state.pop(key, None)


def _inherit(state: State, parent: State, host: Host, call: Call) -> None:
    """A sub-agent gets the files as they were when its parent began, not as they are now."""
    for key in ("launched", "since", "root", "displaced"):
        if key in parent:
            state[key] = parent[key]
    if host.reads.briefs_sub_agents and call.agent_type not in host.reads.bare_agents:
        state["loaded"] = parent.get("loaded", [])
        # So it is told, as its parent was, of what those files say that no longer applies.
        state["given"] = dict(parent.get("opening", {}))
        state["watched"] = {folder: [0, -1] for folder in parent.get("watched", ())}
