"""The form for writing or changing an entry."""

from collections.abc import Callable, Iterable
from typing import Any

from textual.containers import Horizontal, VerticalScroll
from textual.widget import Widget
from textual.widgets import Input, Label, Select, TextArea

from memtui.store.curation.setting_keys import require_hosts
from memtui.store.entries.draft import Draft
from memtui.store.entries.entry import Entry
from memtui.store.entries.kinds import PRIORITIES, TYPES, Enforcement, EntryType
from memtui.store.text.plain import items, restored, visible
from memtui.tui import keys
from memtui.tui.dialogs.dialog import CANCEL, NEXT_FIELD, Dialog
from memtui.tui.dialogs.tick_box import TickBox
from memtui.tui.keys import Key

# Each field's label, its hint, and what separates its items if it is a list.
LINES = {
    "title": ("Title", "one line; the opening words if left empty", ""),
    "why": ("Why", "the reason", ""),
    "ruled_out": ("Ruled out", "alternatives; separated by semicolons", ";"),
    "match": ("Only files", "globs within the scope, such as *.sql, /models.py", ","),
    "tags": ("Tags", "separated by commas", ","),
    "when": ("For tasks", "such as review, release", ","),
    "agents": ("For hosts", "such as claude, codex; all if left empty", ","),
    "stale_after": ("Stale after", "YYYY-MM-DD", ""),
}
_FORBIDDEN = {"content": "Forbid text", "command": "Forbid command"}
_CHOICES = {"type": TYPES, "priority": PRIORITIES, "enforce": tuple(Enforcement)}
_WHOM = {"the team": "team", "only me": "mine", "only me, in every repository": "everywhere"}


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
        self._whom = Select(_WHOM.items(), allow_blank=False, compact=True, id="whom")
        self._inputs: dict[str, Input] = {}
        for key, (_, hint, between) in LINES.items():
            value = getattr(entry, key)
            self._inputs[key] = text_field(f"{between} ".join(value) if between else value, hint)
        for key in _FORBIDDEN:
            self._inputs[key] = text_field(forbid.get(key, ""), "a regular expression")
        self._no_edits = TickBox("any edit", bool(forbid.get("edit")))
        self._opened_with = {key: field.value for key, field in self._inputs.items()}

    def parts(self) -> Iterable[Widget]:
        choices, inputs = self._choices, self._inputs
        yield self._body
        yield VerticalScroll(
            row("Type", choices["type"], Label("Priority"), choices["priority"]),
            *(row(label, inputs[key]) for key, (label, _, _) in LINES.items()),
            *(row(label, inputs[key], rule=True) for key, label in _FORBIDDEN.items()),
            row("Forbid", self._no_edits, Label("Enforce"), choices["enforce"], rule=True),
            can_focus=False,
        )
        if not self._entry.id:
            yield row("For", self._whom)

    def on_mount(self) -> None:
        # Not sooner: a Select has no value until it is mounted.
        self._untouched = self._warned_about = self._draft()

    def on_select_changed(self) -> None:
        self.set_class(self._choices["type"].value == EntryType.RULE, "-rule")

    def on_input_submitted(self) -> None:
        self.action_save()

    def action_save(self) -> None:
        self.attempt(self._save_if_sound)

    def _save_if_sound(self) -> None:
        draft = self._draft()
        require_hosts(set(draft.fields["agents"]) - set(self._entry.agents))
        self._save(draft)

    def action_cancel(self) -> None:
        if close_menu([*self._choices.values(), self._whom]):
            return
        if (draft := self._draft()) in (self._untouched, self._warned_about):
            self.close()
        else:
            self._warned_about = draft
            self.complain("not saved. Press esc again to discard it, or ctrl+s to save it")

    def _draft(self) -> Draft:
        fields: dict[str, Any] = {key: choice.value for key, choice in self._choices.items()}
        for key, (_, _, between) in LINES.items():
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
        whom = self._whom.value
        body = restored(self._body.text)
        return Draft(body, fields, mine=whom == "mine", everywhere=whom == "everywhere")


def close_menu(choices: Iterable[Select[Any]]) -> bool:
    """Close the menu that is open among these, and return whether there was one."""
    if opened := next((choice for choice in choices if choice.expanded), None):
        opened.expanded = False
        opened.focus()
    return opened is not None


def text_field(value: str, hint: str) -> Input:
    return Input(visible(value).replace("\n", " "), hint, compact=True, select_on_focus=False)


def row(label: str, *fields: Widget, rule: bool = False) -> Widget:
    return Horizontal(Label(label), *fields, classes="field rule" if rule else "field")
