"""Reads an agent's answer, and checks each quote in it against what the agent was sent."""

import json
import re
from contextlib import suppress
from typing import Any, Literal, NamedTuple

from pydantic import BaseModel, Field, ValidationError

from memtui.agents.distilling.requests import Request
from memtui.agents.distilling.statements import Quote, Repetition, Statement
from memtui.store.entries.kinds import EntryType
from memtui.store.errors import Refusal
from memtui.store.storage.sessions import MomentKind
from memtui.store.text.plain import fold, shorten

_MOST_PROPOSALS = 20
_LONGEST = 1000
_SHORTEST_QUOTE = 8
_SPEAKERS = (MomentKind.PERSON, MomentKind.AGENT, MomentKind.COMMAND)


class _Proposal(BaseModel):
    text: str = Field(min_length=3)
    type: Literal["rule", "decision", "lesson", "fact"] = "fact"
    why: str = ""
    scope: str = ""
    quote: str = ""
    mine: bool = False
    replaces: str = ""


class _SaidBefore(BaseModel):
    id: str
    quote: str


class AgentAnswer(NamedTuple):
    statements: list[Statement]
    repetitions: list[Repetition]


def schema() -> dict[str, Any]:
    return schema_of(proposals=_Proposal, repeats=_SaidBefore)


def schema_of(**lists: type[BaseModel]) -> dict[str, Any]:
    """Return the JSON schema of an answer with these lists, as strict as Codex requires."""

    def strict(properties: dict[str, Any]) -> dict[str, Any]:
        closed = {"required": list(properties), "additionalProperties": False}
        return {"type": "object", "properties": properties, **closed}

    def array(model: type[BaseModel]) -> dict[str, Any]:
        fields = model.model_json_schema()["properties"].items()
        types = {name: {k: own[k] for k in ("type", "items") if k in own} for name, own in fields}
        return {"type": "array", "items": strict(types)}

    return strict({name: array(model) for name, model in lists.items()})


def answer_in(output: str, key: str, host: str) -> dict[str, Any]:
    """Return the object in a host's output that has a list under this key, or refuse."""
    if (answer := _answer_in(output, key)) is None:
        raise Refusal(f"{host} did not answer with the JSON that was asked for")
    return answer


def read(output: str, request: Request, host: str) -> AgentAnswer:
    """Return what a host's output proposes. Refuse output that holds no answer."""
    answer = answer_in(output, "proposals", host)
    sent = _Sent(request)
    statements = [_statement(item, sent) for item in answer["proposals"][:_MOST_PROPOSALS]]
    repetitions = []
    for item in answer["repeats"] if isinstance(answer.get("repeats"), list) else ():
        with suppress(ValidationError):
            repeat = _SaidBefore.model_validate(item)
            kind, quote = sent.find(repeat.quote)
            if quote and kind == MomentKind.PERSON:
                repetitions.append(Repetition(repeat.id.strip("[] "), quote))
    return AgentAnswer(statements, repetitions)


class _Sent:
    def __init__(self, request: Request) -> None:
        self._lines = [
            (kind, part.note.id, line.moment, bare(line.text))
            for kind in _SPEAKERS
            for part in request.parts
            for line in part.lines
            if line.kind == kind
        ]

    def find(self, words: str) -> tuple[MomentKind | None, Quote | None]:
        """Return who said these words and when, the person first if several did."""
        if len(wanted := bare(words)) >= _SHORTEST_QUOTE:
            for kind, session, moment, text in self._lines:
                if wanted in text:
                    return kind, Quote(session, moment, fold(words))
        return None, None


def bare(text: str) -> str:
    """Return the text's letters and digits: a model tidies Markdown and quotation marks."""
    return re.sub(r"[\W_]+", "", text).casefold()


def _statement(item: Any, sent: _Sent) -> Statement:
    try:
        proposal = _Proposal.model_validate(item)
    except ValidationError:
        shown = shorten(json.dumps(item), _LONGEST)
        return Statement(shown, EntryType.FACT, (), problem="it is not a whole proposal")
    kind, quote = sent.find(proposal.quote)
    problem = ""
    if not quote:
        problem = "its quote is not in the session"
    elif kind == MomentKind.COMMAND and proposal.type in ("rule", "decision"):
        problem = "it makes a rule of a command's output"
    elif len(proposal.text) > _LONGEST:
        problem = f"it is longer than {_LONGEST:,} characters"
    return Statement(
        proposal.text.strip(),
        EntryType(proposal.type),
        [quote] if quote else [],
        fold(proposal.why),
        proposal.scope.strip(),
        proposal.mine,
        proposal.replaces.strip("[] "),
        problem=problem,
    )


def _answer_in(value: Any, key: str, depth: int = 0) -> dict[str, Any] | None:
    """Find the object with a list under this key in a host's output, or return None.

    Each host wraps the answer differently: in an object, a string, a line or a code fence.
    """
    if isinstance(value, dict) and isinstance(value.get(key), list):
        return value
    inner: list[Any] = list(value.values()) if isinstance(value, dict) else []
    if isinstance(value, str) and key in value:
        for brace in list(re.finditer(r"(?m)^\s*\{|\{\s*\"" + key, value))[:200]:
            with suppress(ValueError, RecursionError):
                inner.append(json.JSONDecoder().raw_decode(value[brace.start() :].lstrip())[0])
    return next(
        filter(None, (_answer_in(item, key, depth + 1) for item in inner if depth < 5)), None
    )
