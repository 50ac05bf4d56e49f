"""`Candidate` and `Reading`: what a reader of an outside format returns."""

import re
from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

from memtui.store.entries.kinds import EntryType
from memtui.store.formats.markdown_split import Point
from memtui.store.repo.place import Place
from memtui.store.text import front_matter, titles
from memtui.store.text.sections import Section
from memtui.store.text.titles import CRUMB

_RULE = re.compile(
    r"(?i)\W*(?:never|always|do not|don['’]t|must|avoid|no |only use|use |prefer|keep |ensure)"
    r"|.{0,80}?\b(?:must|never)\b"
    r"|(?:请|請)?(?:使用|优先|優先使用|避免|保持|确保|確保|始终|始終|总是|只用|常に)"
    r"|.{0,80}?(?:必须|必須|禁止|不要|不得|一律|[严嚴]禁|[切请請]勿|[务務]必|不允[许許]|不准|必ず"
    r"|[てで]は(?:いけ|な[らり])|ないこと|ないで(?:ください|下さい|$)|なければ(?:な[らり]|いけ)|べき"
    r"|[うくぐすつぬぶむる]こと(?:。|$)|[てで](?:ください|下さい)|を(?:使う|使用する|避ける)(?:。|$))"
)
_TYPE_OF_HEADING = {
    "lesson": re.compile(
        r"(?i)pitfall|gotcha|lesson|learning|troubleshoot|mistake|known issue|教训|教訓|常见问题"
    ),
    "decision": re.compile(r"(?i)\bdecisions?\b|决策|決定"),
    "rule": re.compile(
        r"(?i)anti-?pattern|\brules\b|conventions|\bnever\b|don['’]ts?\b|\b(?:do|must) nots?\b"
        r"|\bnot (?:to do|allowed)\b|\bto avoid\b"
        r"|^\W*(?:do|dos|do['’]s|always|must|avoid|forbidden|prohibited)\W*$"
        r"|规范|規範|规则|規則|規約|ルール|禁止|[严嚴]禁|不要做|^不要$|[てで]はいけない"
    ),
}
_DATED = re.compile(r"\W{0,3}(\d{4}[-/.]\d\d?[-/.]\d\d?)")
_MENTION = re.compile(r"\bmem:([\w/-]+)|\[\[([^\[\]\n]++)\]\]")


class Candidate(NamedTuple):
    """A piece of an original that could become a proposal."""

    body: str
    first: int
    last: int
    fields: Mapping[str, Any]
    place: Place | None = None
    """If it is not the scope of the file that it came from."""
    names: Sequence[str] = ()
    """What other candidates call this one."""
    links: Mapping[str, Sequence[str]] = {}
    """The names that it `supersedes`, is `superseded_by`, or is `related` to."""
    text: str | None = None
    """A whole entry file, from memtui's own export."""
    left_out: str = ""
    """Why it is not worth a proposal."""
    section: Section | None = None
    """Where it stands in its document, if it is a section."""

    @classmethod
    def of_section(cls, section: Section) -> "Candidate":
        fields = {"type": EntryType.GUIDE, "title": section.title}
        links = mentions(section.body)
        return cls(section.body, section.first, section.last, fields, links=links, section=section)

    @classmethod
    def of(cls, point: Point, type: str = "") -> "Candidate":
        """Make a candidate from a point of a Markdown file, with its headings in the title."""
        is_prose = titles.is_prose(point.text)
        parts = (*point.headings, titles.headline(point.text)) if is_prose else point.headings
        title = CRUMB.join(parts) if point.headings else ""
        fields = {"type": type or _type_of(point), "title": title}
        found = next(filter(None, map(_DATED.match, (point.text, *point.headings[::-1]))), None)
        fields |= dated(found[1] if found else "")
        links = mentions(point.text)
        return cls(point.text, point.first, point.last, fields, links=links)

    @classmethod
    def whole(cls, text: str, fields: Mapping[str, Any]) -> "Candidate":
        """Make one candidate from a whole file."""
        last = text.rstrip().count("\n") + 1
        return cls(front_matter.trim(text), 1, last, fields, links=mentions(text))


class Reading(NamedTuple):
    candidates: list[Candidate]
    problems: Sequence[str] = ()
    """What was left out or is amiss, each with its line and the reason."""
    includes: Sequence[str] = ()
    """Other files that this one pulls in, from the repository's root."""
    events: Sequence[dict[str, str]] = ()
    """Lines of an exported log that belong to none of the candidates."""


def dated(text: str) -> dict[str, Any]:
    """Return a `generated` field for the date in `text`, or {} if it cannot be read."""
    from memtui.store.text import dates

    try:
        return {"generated": {"at": dates.read_day(text)}} if text else {}
    except ValueError:
        return {}


def mentions(text: str) -> dict[str, Sequence[str]]:
    """Return `related` links for each Serena `mem:name` and auto memory `[[name]]` in the text."""
    return {"related": [(a or b).lower() for a, b in _MENTION.findall(text)]}


def _type_of(point: Point) -> str:
    for heading in reversed(point.headings[-2:]):
        for type, words in _TYPE_OF_HEADING.items():
            if words.search(heading):
                return type
    return "rule" if _RULE.match(titles.headline(point.text)) else "fact"
