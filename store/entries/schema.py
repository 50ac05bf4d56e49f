"""Format 1 as pydantic models: what front matter, log lines and the config may say."""

import re
from typing import Annotated, Any, TypeVar

from pydantic import (
    AfterValidator,
    BaseModel,
    BeforeValidator,
    ConfigDict,
    Field,
    PositiveInt,
    ValidationError,
    model_validator,
)

from memtui.store.entries import patterns
from memtui.store.entries.events import EventType
from memtui.store.entries.kinds import Action, Enforcement, EntryType, Priority
from memtui.store.errors import Refusal
from memtui.store.repo import layout
from memtui.store.repo.pathname import composed
from memtui.store.text import dates
from memtui.store.text.plain import fold, items, shorten


def _lower(value: Any) -> Any:
    return value.strip().lower() if isinstance(value, str) else value


def _stripped(value: str) -> str:
    return value.strip()  # To read the signature of `str.strip`, pydantic would load a tokenizer.


def _listed(value: Any) -> Any:
    """Turn one item, or a string of several with commas, into a list without blank items."""
    if isinstance(value, str):
        return items(value)
    return [item for item in _one_or_more(value) if not isinstance(item, str) or item.strip()]


def _one_or_more(value: Any) -> Any:
    return value if isinstance(value, list | tuple) else [value]


def _id(value: str) -> str:
    if not re.fullmatch(r"[a-z0-9][a-z0-9_-]{0,63}", value):
        raise ValueError(f"{shorten(value, 40)!r} is not an id, which is 8 letters and digits")
    return value


def _short(value: str) -> str:
    if len(value) > layout.MAX_PATH:
        raise ValueError(f"{shorten(value, 40)!r} has more than {layout.MAX_PATH:,} characters")
    return value


def _scope(value: str) -> str:
    segments = [s for s in composed(value).replace("\\", "/").split("/") if s not in ("", ".")]
    if "\0" in value or any(segment.lower() in ("..", ".git") for segment in segments):
        raise ValueError(f"{value!r} is not a folder of the repository")
    return "/".join(segments)


def _regex(value: str) -> str:
    try:
        patterns.compiled(value)
    except (re.error, RecursionError, OverflowError) as error:
        raise ValueError(f"not a valid regular expression ({error})") from None
    return value


def _glob(value: str) -> str:
    glob = composed(value.lstrip() if value.endswith("\\ ") else value.strip())
    if ".." in glob.split("/"):
        raise ValueError(f"{glob!r} points out of its scope")
    if glob == "!" or re.search(r"(?<!\\)\[[^\]]*$", glob):
        raise ValueError(f"{glob!r} can match nothing; write a literal bracket as \\[")
    return glob


def _without_braces(globs: tuple[str, ...]) -> tuple[str, ...]:
    """Expand braces: `*.{ts,tsx}` becomes two globs. Gitignore has none, but people type them."""
    done: list[str] = []
    waiting = list(reversed(globs))
    while waiting:
        glob = waiting.pop()
        if found := re.search(r"(?<!\\)\{([^{},]*,[^{}]*)\}", glob):
            choices = reversed(found[1].split(","))
            waiting += [glob[: found.start()] + c.strip() + glob[found.end() :] for c in choices]
        else:
            done.append(_glob(glob))  # Again, since `{..,a}` only now shows where it points.
        if len(done) + len(waiting) > 1000:
            raise ValueError("more than 1,000 globs")
    return tuple(done)


Lower = BeforeValidator(_lower)
Listed = BeforeValidator(_listed)
Short = AfterValidator(_short)
Line = Annotated[str, AfterValidator(fold)]
Id = Annotated[str, Lower, AfterValidator(_id)]
Scope = Annotated[str, Short, AfterValidator(_scope)]
Day = Annotated[str, AfterValidator(dates.read_day)]
Instant = Annotated[str, AfterValidator(dates.read_instant)]
Regex = Annotated[str, AfterValidator(_regex)]
Glob = Annotated[str, Short, AfterValidator(_glob)]


class Schema(BaseModel):
    """The base of these models. A blank value counts as absent."""

    # Built on first use: most commands need only one or two of these.
    model_config = ConfigDict(defer_build=True)

    @model_validator(mode="before")
    @classmethod
    def _blank_is_absent(cls, value: Any) -> Any:
        if isinstance(value, dict):
            return {key: item for key, item in value.items() if item not in ("", None)}
        return cls.from_text(value) if isinstance(value, str) else value

    @classmethod
    def from_text(cls, text: str) -> Any:
        """Convert a bare string, given where this model is expected, into the model's input."""
        return text


class Stamp(Schema):
    """Who did something to an entry, when, and why."""

    by: Line = ""
    at: Instant = ""
    why: Line = ""

    @classmethod
    def from_text(cls, text: str) -> Any:
        return {"at" if re.search(r"\d{4}", text) else "by": text}


class Source(Schema):
    """One piece of evidence for an entry."""

    resource: Annotated[Line, Short] = ""
    quote: str = ""
    digest: str = ""
    section: str = ""
    """The id of the section that it was imported from, or that it was."""
    removed: str = ""
    """The day on which memtui removed the imported text from its file."""
    under: str = ""
    before: str = ""
    """For an archived section, the headings over it and what followed it: where it goes back."""
    tight: str = ""
    """Set if no blank line stood between an archived section and the comment below it."""
    titled: str = ""
    """Set if the first heading of `under` was its file's title, which may be renamed meanwhile."""

    @classmethod
    def from_text(cls, text: str) -> Any:
        return {"resource": text}


class Forbid(Schema):
    """What a rule forbids: any edit, or content or commands that match a pattern."""

    # A misspelt key would leave a rule that looks enforced and is not.
    model_config = ConfigDict(extra="forbid")

    edit: bool = False
    content: Regex = ""
    command: Regex = ""


class Borrowed(Schema):
    """What ties a personal copy to the branch that it came from."""

    id: Id
    version: str = ""
    """The id and `Entry.version` of what was copied."""
    copied: str = ""
    """What the copy itself said then, from `entry_file.as_copied`."""
    branch: str = ""
    onto: str = ""
    base: str = ""
    """The default branch, and a commit of it that had not settled the copy yet."""
    paths: list[str] = Field(default_factory=list)
    """The files in which its entry, and those that it is over, were."""
    line: int = 0
    """Where its entry began in its file, if that is a section."""
    proposal: str = ""
    """The id of the proposal that it carries out, if it is of one."""
    at: Instant = ""
    over: dict[str, str] = Field(default_factory=dict)
    """How each of the team's entries that it stands in for was, from `borrowed.state`."""
    retires: bool = False
    """It says nothing itself."""
    is_own: bool = False
    """This person approved it, and shared it."""


class Event(Schema):
    """A line of the log."""

    model_config = ConfigDict(coerce_numbers_to_str=True)

    date: Day = ""
    type: Annotated[str, Lower] = EventType.LOG
    summary: str
    scope: str = ""
    id: str = ""
    did: str = ""
    """For a line about an entry, a `Verb`. A later version may know more of them."""
    was: str = ""
    now: str = ""
    """For a rescope, the places that the entry left and went to."""
    successor: str = ""
    drift: str = ""
    """For a section that was confirmed, a digest of each sign of drift that it had."""
    why: str = ""
    by: str = ""
    at: str = ""


class Fields(Schema):
    """An entry's front matter, in the order it is written. Other keys are left alone."""

    id: Id = ""
    origin: Annotated[Any, Lower] = ""
    """Only `mine` means anything. Older entries may use the key for something of their own."""
    action: Annotated[Action, Lower] = Action.ADD
    target: Id = ""
    scope: Scope = ""
    branch: str = ""
    status: Annotated[str, Lower] = ""
    type: Annotated[EntryType, Lower] = EntryType.FACT
    title: Line = ""
    tags: Annotated[tuple[Line, ...], Listed] = ()
    match: Annotated[tuple[Glob, ...], Listed, AfterValidator(_without_braces)] = ()
    when: Annotated[tuple[Annotated[Line, Lower], ...], Listed] = ()
    agents: Annotated[tuple[Annotated[Line, Lower], ...], Listed] = ()
    priority: Annotated[Priority, Lower] = Priority.NORMAL
    forbid: Forbid | None = None
    enforce: Annotated[Enforcement, Lower] = Enforcement.BLOCK
    why: Annotated[str, AfterValidator(_stripped)] = ""
    ruled_out: Annotated[tuple[Line, ...], BeforeValidator(_one_or_more)] = ()
    supersedes: Annotated[tuple[Id, ...], Listed] = ()
    part: Line = ""
    related: Annotated[tuple[Id, ...], Listed] = ()
    based_on: dict[str, str] | None = None
    sources: Annotated[tuple[Source, ...], BeforeValidator(_one_or_more)] = ()
    generated: Stamp | None = None
    verified: Stamp | None = None
    rejected: Stamp | None = None
    stale_after: Day = ""
    kept_secrets: Annotated[tuple[Line, ...], Listed] = ()
    events: tuple[Event, ...] = ()

    @model_validator(mode="after")
    def _keys_agree(self) -> "Fields":
        if self.forbid and self.type != EntryType.RULE:
            raise ValueError("only a rule can forbid something; set `type: rule`")
        if self.action != Action.ADD and not self.target:
            raise ValueError(f"`action: {self.action}` needs a `target`")
        return self


class Table(Schema):
    """A table of the config, whose keys may be typed in any letter case."""

    @model_validator(mode="before")
    @classmethod
    def _any_case(cls, value: Any) -> Any:
        return {k.lower(): item for k, item in value.items()} if isinstance(value, dict) else value


class Budgets(Table):
    facts: PositiveInt = 50
    scopes: dict[Scope, PositiveInt] = Field(default_factory=dict)


class SyncTable(Table):
    targets: Annotated[tuple[Annotated[str, Lower], ...], Listed] | None = None


class Config(Table):
    format: PositiveInt = 1
    budgets: Budgets = Field(default_factory=Budgets)
    sync: SyncTable = Field(default_factory=SyncTable)


class PinFile(Table):
    """A source's `pin.toml`."""

    url: Annotated[str, Short]
    ref: Annotated[str, Short] = ""
    commit: Annotated[str, Lower, Field(pattern="^[0-9a-f]{40,64}$")]
    files: dict[str, str]


M = TypeVar("M", bound=Schema)


def validated(model: type[M], values: Any) -> M:
    """Validate the values as this model, or raise a refusal that names the first key at fault."""
    try:
        return model.model_validate(values)
    except ValidationError as error:
        first = error.errors()[0]
        key = ".".join(str(part) for part in first["loc"] if isinstance(part, str))
        reason = first["msg"].removeprefix("Value error, ").replace("Input should", "should")
        if first["type"] == "enum":
            reason += f", not {shorten(str(first['input']), 40)!r}"
        raise Refusal(f"`{key}`: {reason}" if key else reason) from None
