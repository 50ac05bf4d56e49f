"""Tells the main agent what to propose, reminds it at likely moments, and tells the person."""

import time
from zlib import crc32

from memtui.agents.calls.call import Stage
from memtui.agents.hooks.delivery import Outbox
from memtui.agents.hooks.occasion import Occasion, is_newly_marked, is_proposing
from memtui.agents.hosts.host import transcript_end
from memtui.store.light import Any
from memtui.store.repo import layout
from memtui.store.text.cues import sounds_like_correction
from memtui.store.text.plain import count

MOST_REMINDERS = 3
QUIET_SECONDS = 120
"""How long after a proposal the agent is left alone."""
_FEWEST_WORDS = 5
"""After an interruption, fewer are a word to go on and no reason."""

_WHAT = (
    "Propose for the team's memory what you are corrected on or find out the hard way, if it will "
    "hold for other tasks; not the feature that you built."
)
_HOW = "To do so, {}: one point that stands alone, with its reason. A person reviews it."
_BY_TOOL = "call memtui's `propose` tool"
_BY_COMMAND = 'run `memtui propose "TEXT" --why "REASON" --scope PATH`'
_SANDBOXED = " (it writes in .git, so in a sandbox ask for approval)"
_CORRECTED = "If the person's correction will hold for other tasks too, {}. If not, just go on."
_CURED = (
    "A command that failed now passes. If others will hit the same cause, {}. If not, just go on."
)


class Invitation:
    """One hook call's part in getting the agent to propose. Its lines go through the outbox."""

    def __init__(self, outbox: Outbox, occasion: Occasion) -> None:
        self._outbox, self._occasion, self._call = outbox, occasion, outbox.call
        self._known: dict[str, Any] = outbox.state["proposing"]

    def make(self, cured: str, *, is_refused: bool) -> str:
        """Queue the agent's lines, and return the person's. `cured` names an overcome failure."""
        call, known = self._call, self._known
        if call.stage in (Stage.START, Stage.COMPACTED, Stage.PROMPT):
            is_start = "briefed" not in known or self._occasion.resumes
            self._brief()
            if call.stage == Stage.PROMPT:
                self._hear(is_refused)
            # What a resumed or forked transcript holds already is no news.
            known["read"], _ = transcript_end(call.transcript, 0)
            return self._notice() if is_start else ""
        if is_proposing(call):
            known["proposed"], known["failed"] = time.time(), []
            if call.stage == Stage.AFTER and not (call.status or known.get("has_noticed")):
                notice = "" if self._occasion.has_failed else self._notice()
                known["has_noticed"] = bool(notice)
                return notice
        elif is_refused:
            self._remind(_CORRECTED, f"refusal {known['read']}")
        # Tests go from red to green all day, so the last reminder is kept for the person's words.
        elif len(known.get("reminded", ())) < MOST_REMINDERS - 1:
            self._remind(_CURED, cured)
        return ""

    def _brief(self) -> None:
        compactions = self._outbox.state.get("compactions", 0)
        if self._known.get("briefed") != compactions:
            self._known["briefed"] = compactions
            self._outbox.say(_WHAT)
            self._outbox.say(_HOW.format(self._way()))

    def _hear(self, is_refused: bool) -> None:
        call, known = self._call, self._known
        known["failed"], known["has_noticed"] = [], False
        if call.prompt.lstrip().startswith("<"):  # The host's own, such as a task's notification.
            return
        is_stopped = is_newly_marked(call, self._outbox.host.interruption_marks, known)
        has_reason = is_stopped and len(call.prompt.split()) >= _FEWEST_WORDS
        if is_refused or has_reason or sounds_like_correction(call.prompt):
            self._remind(_CORRECTED, f"prompt {crc32(call.prompt.encode(errors='replace'))}")

    def _remind(self, line: str, moment: str) -> None:
        reminded = self._known.setdefault("reminded", [])
        has_proposed = time.time() - self._known.get("proposed", 0) < QUIET_SECONDS
        is_being_told = any(_WHAT in note for note in self._outbox.notes)
        if len(reminded) < MOST_REMINDERS and not (
            moment in reminded or has_proposed or is_being_told
        ):
            reminded.append(moment)
            self._outbox.say(line.format(self._way()))

    def _way(self) -> str:
        outbox = self._outbox
        has_server = outbox.host.has_server(
            outbox.reader.store.repository, outbox.state["launched"]
        )
        return _BY_TOOL if has_server else _BY_COMMAND + _SANDBOXED * outbox.host.guards_git

    def _notice(self) -> str:
        store = self._outbox.reader.store
        waiting = sum(len(store.listing(folder)[0]) for folder in (layout.INBOX, layout.SHARED))
        if not (waiting and self._outbox.host.shows_notices):
            return ""
        return f"memtui: {count(waiting, 'proposal')} waiting. Run `memtui` and open the Inbox."
