"""The dialog that sets type, priority, tags, tasks and hosts on all marked rows."""

from collections.abc import Callable, Iterable, Sequence
from typing import Any

from textual.widget import Widget
from textual.widgets import Label, Select

from memtui.store.curation import setting_keys
from memtui.store.entries.entry import Entry
from memtui.store.entries.kinds import PRIORITIES, TYPES
from memtui.store.entries.naming import called
from memtui.store.text.plain import items, restored
from memtui.tui import keys
from memtui.tui.dialogs import form
from memtui.tui.dialogs.dialog import CANCEL, NEXT_FIELD, Dialog
from memtui.tui.keys import Key

_MIXED = "(mixed)"


class SetKeys(Dialog):
    """Shows what the entries share, and saves only the fields that the person changed."""

    KEYS = (Key("ctrl+s", "save", "save", ""), NEXT_FIELD, CANCEL)
    BINDINGS = keys.bindings(KEYS)

    def __init__(self, entries: Sequence[Entry], save: Callable[[dict[str, Any]], object]) -> None:
        super().__init__(f"Set keys on {called(entries)}")
        self._save = save
        self._opened_with = {key: _shared(entries, key) for key in setting_keys.SETTABLE}
        self._opened_with["tags"] = ", ".join(setting_keys.shared_tags(entries))
        self._choices = {
            key: Select.from_values(
                dict.fromkeys([*map(str, values), self._opened_with[key]]),
                value=self._opened_with[key],
                allow_blank=False,
                compact=True,
            )
            for key, values in (("type", TYPES), ("priority", PRIORITIES))
        }
        self._inputs = {
            key: form.text_field(self._opened_with[key], form.LINES[key][1])
            for key in ("tags", "when", "agents")
        }
        self._opened_with |= {key: field.value for key, field in self._inputs.items()}
        for field in self._inputs.values():
            field.select_on_focus = field.value == _MIXED

    def parts(self) -> Iterable[Widget]:
        yield form.row("Type", self._choices["type"], Label("Priority"), self._choices["priority"])
        for key, field in self._inputs.items():
            yield form.row(form.LINES[key][0], field)
        note = Label("\nOnly what you change is set. Tags that only some have are kept.")
        note.styles.height = "1fr"
        yield note

    def on_mount(self) -> None:
        self.query_one("#frame").styles.max_height = 12

    def on_input_submitted(self) -> None:
        self.action_save()

    def action_save(self) -> None:
        values = {key: str(field.value) for key, field in (self._choices | self._inputs).items()}
        changed = {
            key: items(restored(value)) if key in self._inputs else value
            for key, value in values.items()
            if value != self._opened_with[key]
        }
        if any(_MIXED in values[key] for key in changed):
            self.complain(f"take {_MIXED} out of a field that you change")
        elif changed:
            self.attempt(lambda: self._save(changed))
        else:
            self.close()

    def action_cancel(self) -> None:
        if not form.close_menu(self._choices.values()):
            self.close()


def _shared(entries: Sequence[Entry], key: str) -> str:
    value, *others = {getattr(entry, key) for entry in entries}
    if others:
        return _MIXED
    return ", ".join(value) if isinstance(value, tuple) else str(value)
