"""`Candidate` and `Reading`: what a reader of an outside format returns."""

import re
from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

from memtui.store.entries.kinds import EntryType
from memtui.store.formats import loose_front_matter
from memtui.store.repo.place import Place
from memtui.store.text import front_matter
from memtui.store.text.sections import Section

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
    section: Section | None = None
    """Where it stands in its document, if it is a section."""

    @classmethod
    def of_section(cls, section: Section) -> "Candidate":
        fields = {"type": EntryType.GUIDE, "title": section.title}
        links = mentions(section.body)
        return cls(section.body, section.first, section.last, fields, links=links, section=section)

    @classmethod
    def whole(cls, text: str, fields: Mapping[str, Any]) -> "Candidate":
        """Make one candidate from all of a file but its front matter."""
        text = loose_front_matter.blanked(text)
        first = text.count("\n", 0, len(text) - len(text.lstrip())) + 1
        last, body = text.rstrip().count("\n") + 1, front_matter.trim(text)
        section = Section((), first, last, body)
        return cls(body, first, last, fields, links=mentions(body), section=section)

    def for_hosts(self, hosts: Sequence[str]) -> "Candidate":
        """Return it as meant for these hosts, or for all if there are none."""
        fields = {key: value for key, value in self.fields.items() if key != "agents"}
        return self._replace(fields=fields | ({"agents": list(hosts)} if hosts else {}))


class Reading(NamedTuple):
    candidates: list[Candidate]
    problems: Sequence[str] = ()
    """What was left out or is amiss, each with its line and the reason."""
    includes: Sequence[str] = ()
    """Other files that this one pulls in, from the repository's root."""
    events: Sequence[dict[str, str]] = ()
    """Lines of an exported log that belong to none of the candidates."""
    is_generated: bool = False
    """The file says that a tool wrote it."""
    conflicts: Sequence[int] = ()
    """The first line of each merge conflict. No candidate has any of their text."""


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
