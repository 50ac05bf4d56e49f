"""The Log tab: a timeline of events, agents' sessions and session notes."""

from rich.text import Text
from textual.app import ComposeResult
from textual.containers import Vertical
from textual.widgets import Input

from memtui.agents.distilling import likely
from memtui.store.entries.schema import Event
from memtui.store.errors import Refusal
from memtui.store.repo import layout
from memtui.store.search.typeahead import Query, Texts
from memtui.store.storage import sessions, usage
from memtui.store.text.plain import count
from memtui.tui import keys
from memtui.tui.actions.actions import Actions
from memtui.tui.dialogs.asking import AskToStore
from memtui.tui.tabs.tab import Frame, Tab
from memtui.tui.views import log_rows
from memtui.tui.views.log_rows import LogRow
from memtui.tui.views.rows import hint, line
from memtui.tui.widgets.pager import Pager
from memtui.tui.widgets.row_list import RowList

_NO_EVENTS = hint("No events. Curation is logged here by itself, and ", "n", " adds a note.")
_NO_MATCH = hint("No event matches. ", "esc", " clears the filter.")
_WAYS_IN = hint("", "D", " captures your agents' sessions, which are listed here too.")


class Log(Tab):
    KEYS = keys.LOG
    BINDINGS = keys.bindings(KEYS)
    PURPOSES = (
        "What happened, newest first: events, what each agent session was given or denied, and "
        "the notes captured from transcripts. Nobody reviews these, and no agent is sent them. "
        "Enter goes to the entry that an event is about. ◆ counts a session's likely moments.",
        "The event or session in full.",
    )

    def __init__(self, actions: Actions, frame: Frame) -> None:
        super().__init__(actions, frame)
        self.list: RowList[LogRow] = RowList(
            log_rows.draw, log_rows.key, self._show_detail, id="events"
        )
        self.detail = Pager("event", _WAYS_IN)
        self.filter = Input(placeholder="words, type:pitfall", compact=True, id="filter")
        self.filter.display = False
        self._rows: list[LogRow] = []
        self._has_marks = False
        self._problems: list[str] = []
        self._moment = ("", 0)
        """The session and moment that a proposal's evidence, or a mark, led to."""
        self._way_back = ""
        """The tab that a jump to a moment came from, until this one is left."""
        self._texts = Texts([])

    def compose(self) -> ComposeResult:
        with Vertical():
            yield self.filter
            yield self.list
        yield self.detail

    def reload(self) -> None:
        self.performer.jobs.in_background(
            lambda: log_rows.rows(self.workspace.memory), self._loaded
        )

    def require(self, action: str) -> None:
        row = self.list.current
        is_session = row is not None and isinstance(row.about, sessions.Note)
        if action == "case_from_moment" and not is_session:
            raise Refusal("a case is made from a captured session; D captures them")
        if action == "from_moment" and self._shown_moment() is None:
            raise Refusal("no moment is shown; m goes to the next marked one")
        if action in ("marked(1)", "marked(-1)"):
            self._next_marked(1 if action == "marked(1)" else -1)

    def footer(self) -> list[keys.Key]:
        row = self.list.current
        leads_on = row and self.pane_number == 0 and row.about.id in self.workspace.catalog.by_id
        own = ["back"] * bool(self._way_back or self.filter.display)
        own += ["from_moment", "case_from_moment", *["marked(1)"] * self._has_marks, "new"]
        return [
            *[keys.entering("its entry")] * bool(leads_on),
            *keys.pick(self.KEYS, *own),
            *keys.pick(keys.EVERYWHERE, "distill", "commit"),
        ]

    def follows(self, folders: set[str]) -> bool:
        return not folders.isdisjoint((layout.LOG, layout.SESSIONS))

    def sections(self) -> list[str]:
        return ["Log", "Moving"]

    def find(self) -> None:
        self.filter.display = True
        self.screen.set_focus(self.filter)

    def action_back(self) -> None:
        if self.filter.display:
            self.filter.value, self.filter.display = "", False
            self.action_pane(1)
        elif self._way_back and self.pane_number == 0:
            self.frame.show_tab(self._way_back)
        else:
            super().action_back()

    def action_new(self) -> None:
        def append(text: str, keep_secret: bool) -> None:
            self.performer.perform(lambda: self.workspace.memory.log(text, keep_secret=keep_secret))

        self.app.push_screen(AskToStore("A note for the log", "What happened?", append))

    def action_marked(self, direction: int) -> None:
        self._moment = self._next_marked(direction)
        self._show_rows()

    def _next_marked(self, direction: int) -> tuple[str, int]:
        at = self._shown_moment()
        for row in self.list.rows[self.list.cursor :: direction]:
            numbers = list(row.marks)[::direction]
            if row is self.list.current and at is not None:
                numbers = [number for number in numbers if (number - at) * direction > 0]
            if numbers:
                return row.about.id, numbers[0]
        raise Refusal(f"no moment is marked {'after' if direction > 0 else 'before'} this one")

    def action_from_moment(self) -> None:
        self.actions.editing.from_session(likely.as_entry(*self._chosen_moment()))

    def action_case_from_moment(self) -> None:
        from memtui.tui.actions import make_case

        make_case.begin(self.performer, *self._chosen_moment(otherwise=0))

    def _chosen_moment(
        self, otherwise: int | None = None
    ) -> tuple[sessions.Note, list[sessions.Moment], int]:
        row, shown = self.list.current, self._shown_moment()
        number = otherwise if shown is None else shown
        if not row or number is None or not isinstance(row.about, sessions.Note):
            raise Refusal("no moment is shown; m goes to the next marked one")
        moments = list(sessions.moments(self.workspace.repository, row.about))
        if number >= len(moments):
            raise Refusal("this clone no longer has that moment")
        return row.about, moments, number

    def _shown_moment(self) -> int | None:
        row, (session, number) = self.list.current, self._moment
        return number if session and row and row.about.id == session else None

    def on_input_changed(self) -> None:
        self._show_rows()

    def on_input_submitted(self) -> None:
        self.action_pane(1)

    def go_in(self) -> None:
        row = self.list.current
        if row and (entry := self.workspace.catalog.by_id.get(row.about.id)):
            self.frame.go_to(entry)
        else:
            super().go_in()

    def leave(self) -> None:
        super().leave()
        self._way_back = ""

    def show_moment(self, session: str, number: int, came_from: str) -> None:
        self._way_back = came_from
        self._moment, self.filter.value = (session, number), ""
        self.filter.display = False
        self.action_pane(1)
        self._show_rows()
        self.frame.show_bars()

    def _loaded(self, found: tuple[list[LogRow], list[str]]) -> None:
        self._rows, self._problems = found
        self._has_marks = any(row.marks for row in self._rows)
        self._texts = Texts([" ".join((*row[:4], row.words)).casefold() for row in self._rows])
        self._show_rows()

    def _show_rows(self) -> None:
        query = Query.parse(self.filter.value)
        types = tuple(query.filters.get("type", [""]))
        holding = (self._rows[at] for at in self._texts.holding(query.words)[0])
        shown = [row for row in holding if row.type.startswith(types)]
        amount = count(len(self._rows), "event")
        self.list.empty = _NO_MATCH if self.filter.value else _NO_EVENTS
        if self.filter.value:
            amount = f"{len(shown)} of {amount}"
        self.list.caption(
            Text.assemble("Log", (f" · {amount} · needs no approval, not sent to agents", "muted")),
            line(f"skipped {self._problems[0]}", "error") if self._problems else None,
        )
        self.list.show(shown, at=self._moment[0], fresh=self.list.cursor == 0)

    def _show_detail(self) -> None:
        repository, catalog = self.workspace.repository, self.workspace.catalog
        row, wanted = self.list.current, self._moment[0]
        about = row.about if row else None
        has_moved_on = about is not None and about.id != wanted
        if has_moved_on and any(other.about.id == wanted for other in self._rows):
            self._moment = ("", 0)
        blocks = []
        if isinstance(about, Event):
            blocks = log_rows.event_view(catalog, about)
        elif isinstance(about, usage.Session):
            blocks = log_rows.session_view(repository, catalog, about)
        elif row and about:
            moments = list(sessions.moments(repository, about))
            blocks = log_rows.note_view(about, moments, row.marks, self._shown_moment())
        is_private = row is not None and not isinstance(about, Event)
        title = Text("Session · private to this clone" if is_private else "Event")
        if row and (number := self._shown_moment()) is not None and number in row.marks:
            title.append(f" · ◆ {row.marks[number]}", "warning")
        self.detail.caption(title)
        self.detail.show(blocks)
        self.frame.show_bars()
