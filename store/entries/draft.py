"""What a person or an agent wants an entry to say, before it is checked and stored."""

from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

from memtui.store.entries import entry_file, keys, wording
from memtui.store.entries.entry import Entry
from memtui.store.entries.keys import Role
from memtui.store.entries.kinds import EntryType, Status
from memtui.store.repo.place import Place
from memtui.store.text import front_matter, titles
from memtui.store.text.titles import CRUMB


class Draft(NamedTuple):
    """The text, keys and place to give an entry. Whatever is left unset stays as it was."""

    body: str | None = None
    fields: Mapping[str, Any] = {}
    place: Place | None = None
    text: str | None = None
    """A whole file, as it came back from an editor."""
    keep_secret: bool = False
    """Store it even if it holds a sure secret."""
    into_store: bool = False
    """Move a section into the store, if its own file cannot hold these changes."""
    mine: bool = False
    """It is for this person alone, and not for the team."""
    everywhere: bool = False
    """It is personal, and for every repository."""

    def applied_to(self, text: str = "", /, **fixed: Any) -> str:
        """Return a file's text with this draft applied. `fixed` keys override the draft's."""
        fields = {**self.fields, **({"match": self.place.match} if self.place else {}), **fixed}
        return entry_file.rewrite(text if self.text is None else self.text, fields, self.body)

    def changes_to(self, entry: Entry) -> "Draft":
        """Return a draft of only what differs from the entry.

        That way, the keys nobody touched keep their spelling and comments.
        """
        fields = {
            key: value
            for key, value in self.fields.items()
            if (getattr(entry, key) or None) != (value or None)
        }
        if self.text is not None and entry.status != Status.WITHHELD and not entry.in_file:
            edited = entry_file.parse(entry.file, self.text)
            if edited.title == entry.title:
                changes = Draft(edited.body).changes_to(entry)
                return changes._replace(text=self.text, keep_secret=self.keep_secret)
        body = self.body is not None and front_matter.trim(self.body) != entry.body
        if body and entry.context and entry.body_leads and not (entry.in_file or "title" in fields):
            # The title quoted the old text, and would go on saying it.
            fields |= Draft(self.body).under(entry.context).fields
        place = None if self.place == entry.place else self.place
        return self._replace(body=self.body if body else None, fields=fields, place=place)

    def succeeding(self, replaced: Sequence[Entry]) -> "Draft":
        """Return this draft with its unset keys inherited from the first entry it replaces."""
        if not replaced:
            return self
        given = {key: value for key, value in self.fields.items() if value}
        kept = {key: getattr(replaced[0], key) for key in keys.having(Role.INHERITED)}
        if given.get("type", replaced[0].type) != EntryType.RULE:
            del kept["forbid"], kept["enforce"]
        if given.get("type", replaced[0].type) == EntryType.GUIDE:
            kept["title"] = replaced[0].title  # Its headings are part of what it says.
        return self._replace(fields=kept | given)

    def under(self, context: str) -> "Draft":
        """Return this draft titled under the headings in `context`, unless it has a title."""
        if not context or self.fields.get("title"):
            return self
        title = context + CRUMB + titles.headline(self.body or "")
        return self._replace(fields={**self.fields, "title": title})

    def filtered(self, filter: wording.Filter) -> "Draft":
        """Return this draft with all of its free text passed through the filter."""
        return self._replace(
            body=self.body and filter(self.body),
            fields=wording.of_fields(self.fields, filter),
            text=self.text and wording.of_file(self.text, filter),
        )

    @property
    def is_empty(self) -> bool:
        return (
            self._replace(keep_secret=False, into_store=False, mine=False, everywhere=False)
            == Draft()
        )
