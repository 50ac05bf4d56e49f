"""The form for writing or changing an entry."""

from collections.abc import Callable, Iterable
from typing import Any

from textual.containers import Horizontal, VerticalScroll
from textual.widget import Widget
from textual.widgets import Input, Label, Select, TextArea

from memtui.store.entries.draft import Draft
from memtui.store.entries.entry import Entry
from memtui.store.entries.kinds import PRIORITIES, TYPES, Enforcement, EntryType
from memtui.store.text.plain import items, restored, visible
from memtui.tui import keys
from memtui.tui.dialogs.dialog import CANCEL, NEXT_FIELD, Dialog
from memtui.tui.dialogs.tick_box import TickBox
from memtui.tui.keys import Key

# Each field's label, its hint, and what separates its items if it is a list.
_LINES = {
    "title": ("Title", "one line; the opening words if left empty", ""),
    "why": ("Why", "the reason", ""),
    "ruled_out": ("Ruled out", "alternatives; separated by semicolons", ";"),
    "match": ("Only files", "globs within the scope, such as *.sql, /models.py", ","),
    "tags": ("Tags", "separated by commas", ","),
    "when": ("For tasks", "such as review, release", ","),
    "stale_after": ("Stale after", "YYYY-MM-DD", ""),
}
_FORBIDDEN = {"content": "Forbid text", "command": "Forbid command"}
_CHOICES = {"type": TYPES, "priority": PRIORITIES, "enforce": tuple(Enforcement)}


class Form(Dialog):
    KEYS = (Key("ctrl+s", "save", "save", ""), NEXT_FIELD, CANCEL)
    BINDINGS = keys.bindings(KEYS)

    def __init__(self, title: str, entry: Entry, save: Callable[[Draft], object]) -> None:
        super().__init__(title)
        self._entry, self._save = entry, save
        forbid = entry.forbid or {}
        self._body = TextArea(
            visible(entry.body), compact=True, placeholder="One point, in Markdown"
        )
        self._body.move_cursor(self._body.document.end)
        self._choices = {
            key: Select.from_values(
                values, value=getattr(entry, key), allow_blank=False, compact=True
            )
            for key, values in _CHOICES.items()
        }
        self._inputs: dict[str, Input] = {}
        for key, (_, hint, between) in _LINES.items():
            value = getattr(entry, key)
            self._inputs[key] = _input(f"{between} ".join(value) if between else value, hint)
        for key in _FORBIDDEN:
            self._inputs[key] = _input(forbid.get(key, ""), "a regular expression")
        self._no_edits = TickBox("any edit", bool(forbid.get("edit")))
        self._opened_with = {key: field.value for key, field in self._inputs.items()}

    def parts(self) -> Iterable[Widget]:
        choices, inputs = self._choices, self._inputs
        yield self._body
        yield VerticalScroll(
            _row("Type", choices["type"], Label("Priority"), choices["priority"]),
            *(_row(label, inputs[key]) for key, (label, _, _) in _LINES.items()),
            *(_row(label, inputs[key], rule=True) for key, label in _FORBIDDEN.items()),
            _row("Forbid", self._no_edits, Label("Enforce"), choices["enforce"], rule=True),
            can_focus=False,
        )

    def on_mount(self) -> None:
        # Not sooner: a Select has no value until it is mounted.
        self._untouched = self._warned_about = self._draft()

    def on_select_changed(self) -> None:
        self.set_class(self._choices["type"].value == EntryType.RULE, "-rule")

    def on_input_submitted(self) -> None:
        self.action_save()

    def action_save(self) -> None:
        self.attempt(lambda: self._save(self._draft()))

    def action_cancel(self) -> None:
        if opened := [choice for choice in self._choices.values() if choice.expanded]:
            opened[0].expanded = False
            opened[0].focus()
        elif (draft := self._draft()) in (self._untouched, self._warned_about):
            self.close()
        else:
            self._warned_about = draft
            self.complain("not saved. Press esc again to discard it, or ctrl+s to save it")

    def _draft(self) -> Draft:
        fields: dict[str, Any] = {key: choice.value for key, choice in self._choices.items()}
        for key, (_, _, between) in _LINES.items():
            text = restored(self._inputs[key].value)
            if self._inputs[key].value == self._opened_with[key]:
                fields[key] = getattr(self._entry, key)  # An item may hold the separator.
            elif between:
                fields[key] = tuple(items(text, between))
            else:
                fields[key] = text.strip()
        kinds: dict[str, Any] = {"edit": self._no_edits.value}
        kinds |= {key: restored(self._inputs[key].value) for key in _FORBIDDEN}
        forbid = {key: value for key, value in kinds.items() if value}
        fields["forbid"] = forbid if fields["type"] == EntryType.RULE else None
        return Draft(restored(self._body.text), fields)


def _input(value: str, hint: str) -> Input:
    return Input(visible(value).replace("\n", " "), hint, compact=True, select_on_focus=False)


def _row(label: str, *fields: Widget, rule: bool = False) -> Widget:
    return Horizontal(Label(label), *fields, classes="field rule" if rule else "field")
