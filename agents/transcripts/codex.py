"""Reads Codex's transcripts, where a call can be recorded as an event, as an item, or as both."""

import json
import re
from collections.abc import Iterator
from contextlib import suppress
from glob import escape, iglob
from typing import Any

from memtui.agents.calls.call import text_in
from memtui.agents.transcripts import changes
from memtui.agents.transcripts.reader import Reader, by_status, text_of
from memtui.store.formats import host_homes
from memtui.store.storage.sessions import EditedText, Moment, MomentKind, Result, Via

_SHELLS = ("exec_command", "shell", "shell_command")
_STATUS = re.compile(r"(?m)^(?:Process exited with code|Exit code:) (-?\d+)$")
_RUNNING = re.compile(r"(?m)^Process running with session ID (\d+)$")
_UUID_LENGTH = 36


def reported(output: str) -> tuple[Result, str]:
    """Return how a call ended and what it printed, given what the model was told."""
    if output.startswith('{"output"'):
        with suppress(ValueError, LookupError):
            told = json.loads(output)
            return by_status(told["metadata"]["exit_code"]), told["output"]
    header, divider, printed = output.partition("\nOutput:\n")
    if status := _STATUS.search(header):
        return by_status(status[1]), printed
    # Whatever ran has a header. Without one, the sandbox, a hook or the person stopped it.
    is_stopped = not divider and not output.startswith("aborted")
    return Result.REFUSED if is_stopped else Result.UNKNOWN, printed


class CodexReader(Reader):
    host = "codex"

    def __init__(self, state: dict[str, Any]) -> None:
        super().__init__(state)
        self._running: dict[str, tuple[str, str, str]] = {}
        """For each process that outlived its call: the call's id, the command and its output."""

    @staticmethod
    def recognises(record: dict[str, Any]) -> bool:
        return "payload" in record and "type" in record

    @staticmethod
    def transcripts(roots: list[str]) -> Iterator[str]:
        return iglob(f"{escape(host_homes.codex())}/sessions/*/*/*/rollout-*.jsonl")

    def is_waiting(self) -> bool:
        return bool(self._calls or self._running)

    def read(self, record: dict[str, Any]) -> Iterator[Moment]:
        if record.get("type") not in ("session_meta", "event_msg", "response_item"):
            return
        payload, at = record["payload"], record.get("timestamp", "")
        kind = payload.get("type")
        if record["type"] == "session_meta":
            if "session" not in self.state:  # A fork has its parent's after its own.
                is_helper = payload.get("parent_thread_id") or "subagent" in str(
                    payload.get("source")
                )
                self.state |= {"session": payload.get("id", ""), "cwd": payload.get("cwd", "")}
                self.state["is_helper"] = bool(is_helper)
            else:
                self.state["is_fork"] = payload.get("id") != self.state["session"]
        elif kind == "task_started":
            self.state |= {"turn": str(payload.get("turn_id", "")), "is_working": False}
        elif self._is_the_parents():
            return
        elif record["type"] == "event_msg":
            yield from self._event(kind, payload, at)
        # The messages among these repeat the events, with the host's text in the person's role.
        elif kind in ("function_call", "custom_tool_call"):
            self.state["is_working"] = True
            if payload["name"] in (*_SHELLS, "write_stdin", "apply_patch", "request_user_input"):
                arguments = payload.get("arguments") or payload.get("input")
                self.began(payload["call_id"], payload["name"], arguments)
        elif "output" in payload and payload.get("call_id") in self._calls:
            yield from self._output(payload["call_id"], text_of(payload["output"]), at)

    def _is_the_parents(self) -> bool:
        """Whether a sub-agent was only handed this turn. Ids sort by the time of their making."""
        state = self.state
        is_forked = state.get("is_helper") and state.get("is_fork")
        return bool(is_forked and state.get("turn", "") < state["session"])

    def _name(self, what: str, otherwise: str, turn: str = "") -> None:
        """Set the identity. A fork gives its copies new times, but keeps the ids of the turns."""
        turn = turn or self.state.get("turn", "")
        self.identity = f"{turn if len(turn) == _UUID_LENGTH else otherwise} {what}"

    def _name_call(self, id: str, turn: str = "") -> None:
        self._name(id, self.state.get("session", ""), turn)
        if not id:
            self.identity = ""

    def _event(self, kind: object, event: dict[str, Any], at: str) -> Iterator[Moment]:
        if kind in ("user_message", "agent_message"):
            yield from self._message(kind == "user_message", event["message"], at)
        elif kind in ("task_complete", "turn_aborted"):
            self.state |= {"is_working": False, "is_stopped": event.get("reason") == "interrupted"}
            while self._running:
                id, command, output = self._running.pop(next(iter(self._running)))
                self._name_call(id)
                yield Moment(MomentKind.COMMAND, command, at, output)
        elif kind == "item_completed":
            item = event["item"]
            if item["type"] in ("UserMessage", "AgentMessage"):
                yield from self._message(
                    item["type"] == "UserMessage", text_of(item["content"]), at
                )
            else:
                yield from self._finished(item["type"], item.get("id", ""), item, at)
        else:
            yield from self._finished(kind, event.get("call_id", ""), event, at)

    def _message(self, by_person: bool, text: str, at: str) -> Iterator[Moment]:
        self._name(text, at or self.state.get("session", ""))
        if by_person:
            is_mid_turn = "turn" in self.state and self.state.get("is_working")
            yield from self.prompted(text, at, Via.INTERRUPTION if is_mid_turn else Via.PROMPT)
        else:
            self.state["is_working"] = True
            yield from self.said(False, text, at)

    def _finished(self, kind: object, id: str, end: dict[str, Any], at: str) -> Iterator[Moment]:
        self._name_call(id, text_in(end, "turn_id"))
        if kind in ("FileChange", "patch_apply_end"):
            self._calls.pop(id, None)
            if end.get("status", "completed") == "completed" and end.get("success", True):
                for path in end["changes"]:
                    yield Moment(MomentKind.EDIT, path, at, change=_change(end["changes"][path]))
        # While the call is open, its output is still to come, and only that tells of the sandbox.
        elif kind in ("CommandExecution", "exec_command_end") and id not in self._calls:
            self._running.pop(str(end.get("process_id")), None)
            is_declined = end.get("status") == "declined"
            result = Result.REFUSED if is_declined else by_status(end.get("exit_code"))
            output = end.get("aggregated_output") or ""
            yield Moment(MomentKind.COMMAND, _script(end["command"]), at, output, result)

    def _output(self, id: str, told: str, at: str) -> Iterator[Moment]:
        tool, arguments = self._calls.pop(id)
        result, output = reported(told)
        self._name_call(id)
        if arguments.startswith("{"):
            try:
                arguments = json.loads(arguments)
            except ValueError:  # The model's own slip, which the host refused.
                return
        if tool == "request_user_input":
            answers = json.loads(told).get("answers", {}) if told.startswith("{") else {}
            for asked in arguments["questions"]:
                answer = "\n".join(answers.get(asked["id"], {}).get("answers", ()))
                yield from self.answered(asked["question"], answer, at)
            return
        if tool == "write_stdin":
            if not (running := self._running.pop(str(arguments.get("session_id")), None)):
                return
            id, command, output = *running[:2], running[2] + output
            result = Result.UNKNOWN if result == Result.REFUSED else result
            self._name_call(id)
        elif tool == "apply_patch":
            is_applied = result == Result.PASSED or told.startswith("Success")
            yield from self.used(tool, arguments, Result.PASSED, "", at) if is_applied else ()
            return
        else:
            command = _script(arguments.get("cmd") or arguments.get("command") or "")
        if result == Result.UNKNOWN and (process := _RUNNING.search(told)):
            self._running[process[1]] = (id, command, output)
        elif command:
            yield from self.used("bash", {"command": command}, result, output, at)


def _change(told: Any) -> EditedText | None:
    kind = text_in(told, "type")
    if kind == "update":
        return changes.in_hunks(text_in(told, "unified_diff").split("\n"))
    return {"add": EditedText("", text_in(told, "content")), "delete": EditedText("", "")}.get(kind)


def _script(words: str | list[str]) -> str:
    """Return a command without the shell that Codex runs it in."""
    if isinstance(words, str):
        return words
    is_script = words[1:2] in (["-lc"], ["-c"]) or words[-2:-1] == ["-Command"]
    return words[-1] if is_script else " ".join(words)
