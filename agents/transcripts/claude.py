"""Reads Claude Code's transcripts."""

import re
from collections.abc import Iterator
from glob import escape, iglob
from typing import Any

from memtui.agents.calls.call import text_in
from memtui.agents.transcripts import changes
from memtui.agents.transcripts.reader import Reader, blocks_of, text_of
from memtui.store.formats import claude_folders
from memtui.store.storage.sessions import EditedText, Moment, Result, Via

_NOT_TYPED = ("isMeta", "isCompactSummary", "planContent", "sourceToolUseID")
_REASON = re.compile(
    r"(?s)(?:The user doesn't want to|Permission for this tool use was denied)"
    r".*?the user said:\n(.*?)(?:\n\nNote: .*)?"
)
_REFUSED = re.compile(
    r"The user doesn't want to|Permission (?:to use|for this)|<tool_use_error>|PreToolUse:"
    r"|\[Request interrupted|Hook PreToolUse|\[memtui\]"
)


def reason_in(output: str) -> str:
    """Return what the person typed on refusing a tool call, given the call's output."""
    found = _REASON.fullmatch(output)
    return found[1] if found else ""


def is_refusal(output: str) -> bool:
    """Whether a tool call's output is the host's notice that the call was not run."""
    return bool(_REFUSED.match(output))


class ClaudeReader(Reader):
    host = "claude"

    def __init__(self, state: dict[str, Any]) -> None:
        super().__init__(state)
        self._queue: list[tuple[str, str]] = []
        """The prompts that wait, each with its time."""
        self._passed_on: list[tuple[str, str]] = []
        """Those given to the agent in mid-turn. Older versions record them nowhere else."""
        self._waited: set[str] = set()
        self._yielded: set[str] = set()
        """Those taken from the queue, which some versions attach after the agent's next words."""

    @staticmethod
    def recognises(record: dict[str, Any]) -> bool:
        return "type" in record and ("sessionId" in record or "message" in record)

    @staticmethod
    def transcripts(roots: list[str]) -> Iterator[str]:
        for root in roots:
            yield from iglob(f"{escape(claude_folders.prefix(root))}*/*.jsonl")

    def is_waiting(self) -> bool:
        return bool(self._calls or self._queue or self._passed_on)

    def read(self, record: dict[str, Any]) -> Iterator[Moment]:
        kind, at = record.get("type"), record.get("timestamp", "")
        if "cwd" in record:
            self.state["cwd"] = str(record["cwd"])
        if "session" not in self.state and ("cwd" in record or "message" in record):
            self.state["session"] = record.get("sessionId", "") + record.get("agentId", "")
            self.state["agent"] = record.get("agentId", "")
        if kind == "assistant":
            yield from self._after_the_queue()
        self.identity = text_in(record.get("forkedFrom"), "messageUuid") or record.get("uuid", "")
        if kind == "queue-operation":
            self._queued(record.get("operation"), text_of(record.get("content")), at)
        elif kind == "attachment" and record["attachment"].get("type") == "queued_command":
            yield from self._attached(record, record["attachment"], at)
        elif kind == "user":
            yield from self._user(record, record["message"]["content"], at)
        elif kind == "assistant" and record["message"].get("model") != "<synthetic>":
            content = record["message"]["content"]
            yield from self.said(False, text_of(content), at)
            for block in blocks_of(content):
                if block.get("type") == "tool_use":
                    self.began(block["id"], block["name"], block.get("input"))

    def _user(self, record: dict[str, Any], content: Any, at: str) -> Iterator[Moment]:
        results = [block for block in blocks_of(content) if block.get("type") == "tool_result"]
        details = record.get("toolUseResult")
        details = details if isinstance(details, dict) else {}
        for block in results:
            id, output = block["tool_use_id"], text_of(block.get("content"))
            result, earlier = _result(block, output, details), _earlier(output, details)
            for moment in self.ended(id, result, output, at, earlier):
                yield moment if moment.change else moment._replace(change=_patched(details))
            if block.get("is_error") and (reason := reason_in(output)):
                # The person also refuses a sub-agent's calls.
                yield from self.prompted(reason, at, Via.REFUSAL)
        if "questions" in details:
            for question, answer in details.get("answers", {}).items():
                chosen = ", ".join(answer) if isinstance(answer, list) else str(answer)
                remark = text_in((details.get("annotations") or {}).get(question), "notes")
                words = dict.fromkeys(filter(None, (chosen, remark)))
                yield from self.answered(question, "\n".join(words), at)
        if text := text_of(content):
            via = Via.INTERRUPTION if results or text in self._waited else Via.PROMPT
            self._waited.discard(text)
            yield from self.prompted(text if _is_typed(record) else "", at, via)

    def _queued(self, operation: object, text: str, at: str) -> None:
        if operation == "enqueue":
            self._queue.append((text, at))
        elif operation == "popAll":
            self._queue.clear()
        elif self._queue:
            texts = [queued for queued, _ in self._queue]
            first = self._queue.pop(texts.index(text) if text in texts else 0)
            if operation == "remove":
                self._passed_on.append(first)

    def _after_the_queue(self) -> Iterator[Moment]:
        self._waited.update(text for text, _ in self._queue)
        while self._passed_on:
            text, at = self._passed_on.pop(0)
            if not text.startswith(("{", "/")):  # A background task's report, or a command.
                self.identity = f"{at} {text}"
                self._yielded.add(text)
                yield from self.prompted(text, at, Via.INTERRUPTION)

    def _attached(
        self, record: dict[str, Any], queued: dict[str, Any], at: str
    ) -> Iterator[Moment]:
        text = text_of(queued.get("prompt"))
        # A version that attaches prompts says whose each one is, which the queue does not.
        self._passed_on.clear()
        is_prompt = queued.get("commandMode", "prompt") == "prompt"
        if text in self._yielded:
            self._yielded.remove(text)
        elif is_prompt and _is_typed(record) and _is_typed(queued):
            yield from self.prompted(text, at, Via.INTERRUPTION)
        self._queue = [("" if waiting == text else waiting, at) for waiting, at in self._queue]


def _is_typed(record: dict[str, Any]) -> bool:
    return (
        not any(record.get(key) for key in (*_NOT_TYPED, "isSidechain"))
        and text_in(record.get("origin"), "kind") in ("", "human")
        and record.get("promptSource") != "system"
    )


def _earlier(output: str, details: dict[str, Any]) -> str | None:
    """Return what an edited file held. A sub-agent's records have no details."""
    if details.get("type") == "create" or output.startswith("File created successfully"):
        return ""
    return text_in(details, "originalFile", "originalFileContents") or None


def _patched(details: dict[str, Any]) -> EditedText | None:
    """Return the change that the host showed, which some records have in place of the file."""
    hunks = blocks_of(details.get("structuredPatch"))
    lines = [line for hunk in hunks for line in ("@@", *hunk["lines"])]
    return changes.in_hunks(lines) if lines else None


def _result(block: dict[str, Any], output: str, details: dict[str, Any]) -> Result:
    if block.get("is_error"):
        return Result.REFUSED if is_refusal(output) else Result.FAILED
    is_open = any(map(details.get, ("backgroundTaskId", "interrupted", "returnCodeInterpretation")))
    return Result.UNKNOWN if is_open else Result.PASSED
