"""The Health tab: lists the findings, each with a one-key fix."""

from rich.console import RenderableType
from rich.text import Text
from textual.app import ComposeResult

from memtui.store.entries.entry import Entry
from memtui.store.entries.kinds import Status
from memtui.store.errors import Refusal
from memtui.store.health.finding import Finding, FixAction
from memtui.store.text.plain import count, sentence
from memtui.tui import keys
from memtui.tui.actions.actions import Actions
from memtui.tui.tabs.tab import Frame, Tab
from memtui.tui.views import prose
from memtui.tui.views.prose import GAP
from memtui.tui.views.rows import justified, line, said
from memtui.tui.widgets.pager import Pager
from memtui.tui.widgets.row_list import RowList

_FIX_KEYS = ("f", "F")
_MOST_SHOWN = 30


class Health(Tab):
    KEYS = keys.HEALTH
    BINDINGS = keys.bindings(KEYS)
    PURPOSES = (
        "What `memtui check` finds. ✗ is an error, which fails CI; the rest is advice. "
        "Enter goes to the entry.",
        "The evidence: the entries, and the commit and diff behind the finding.",
    )

    def __init__(self, actions: Actions, frame: Frame) -> None:
        super().__init__(actions, frame)
        self.list: RowList[Finding] = RowList(_draw, _key, self._show_detail, id="findings")
        self.detail = Pager("finding")
        self._held: int | None = None
        """The cursor's position at the last action, until the check after it ends."""
        self._left_at = 0

    def compose(self) -> ComposeResult:
        yield self.list
        yield self.detail

    def reload(self) -> None:
        workspace = self.workspace
        findings = sorted(workspace.findings, key=lambda finding: finding.rank)
        self.list.empty = line(
            "Checking…" if workspace.is_checking else "Nothing is wrong.", "muted"
        )
        self.list.caption(
            Text.assemble("Health", (f" · {count(len(findings), 'finding')}", "muted")),
            line("checking…", "warning") if workspace.is_checking else None,
        )
        held = self._held if self.list.cursor == self._left_at else None
        self.list.show(findings)
        if held is not None:
            self.list.go_to(held)
        self._held = held if workspace.is_checking else None
        self._left_at = self.list.cursor

    def reload_after_action(self) -> None:
        """Reload, holding the cursor at its position until the next check ends.

        Other findings about a changed entry vanish until it is checked again. A cursor that
        followed the next row would be past them when they return.
        """
        self._held = self._left_at = self.list.cursor
        self.reload()

    def sections(self) -> list[str]:
        return ["Health", "Moving"]

    def footer(self) -> list[keys.Key]:
        finding = self.list.current
        fixes = zip(
            keys.pick(self.KEYS, "fix(0)", "fix(1)"), finding.fixes if finding else (), strict=False
        )
        shown = [key._replace(label=fix.label) for key, fix in fixes]
        if finding and len(finding.entries) == 1 and finding.entries[0].status == Status.LIVE:
            others = keys.pick(self.KEYS, "confirm", "edit", "supersede", "archive")
            shown += [key for key in others if key.label not in [own.label for own in shown]]
        return shown

    def go_in(self) -> None:
        finding = self.list.current
        if finding and finding.entries and finding.entries[0].status != Status.APPROVED:
            self.frame.go_to(finding.entries[0])

    def action_fix(self, number: int) -> None:
        finding, workspace, curator = self._finding(), self.workspace, self.actions.curator
        if number >= len(finding.fixes):
            raise Refusal("this finding has no such fix")
        fix = finding.fixes[number]
        if fix.action == FixAction.EDIT:
            self.actions.editing.edit(fix.entries)
        elif fix.action == FixAction.CHOOSE:
            curator.rescope(fix.entries)
        elif fix.action == FixAction.ROTATE:
            if over := workspace.memory.overflows().get(fix.places[0].scope):
                curator.rotate(over)
        else:
            self.performer.perform(
                lambda: workspace.memory.health.fix(fix, finding.message),
                size=len(fix.entries) or 1000,
            )

    def action_confirm(self) -> None:
        self.actions.curator.confirm(self._entries())

    def action_edit(self) -> None:
        self.actions.editing.edit(self._entries())

    def action_supersede(self) -> None:
        self.actions.editing.supersede(self._entries(), then=lambda entry: None)

    def action_archive(self) -> None:
        self.actions.curator.archive(self._entries())

    def action_rescope(self) -> None:
        self.actions.curator.rescope(self._entries())

    def _finding(self) -> Finding:
        if (finding := self.list.current) is None:
            raise Refusal("there is no finding under the cursor")
        return finding

    def _entries(self) -> list[Entry]:
        by_file = self.workspace.catalog.by_file
        entries = [by_file.get(entry.file, entry) for entry in self._finding().entries]
        if not entries:
            raise Refusal("this finding is not about an entry")
        return entries

    def _show_detail(self) -> None:
        finding = self.list.current
        self.detail.caption(Text(finding.kind.capitalize() if finding else ""))
        self.frame.show_bars()
        self.forget_later()
        blocks = _view(finding) if finding else []
        self.detail.show(blocks)
        if finding and finding.commit:
            self.later(
                lambda: self.workspace.memory.health.cause(finding),
                lambda lines: self.detail.show(
                    [*blocks, *map(prose.diff_line, lines)], keep_place=True
                ),
            )


def _view(finding: Finding) -> list[RenderableType]:
    blocks: list[RenderableType] = [said(sentence(finding.message), "bold")]
    blocks += [said(evidence, "muted") for evidence in finding.evidence[:_MOST_SHOWN]]
    fixes = zip(_FIX_KEYS, finding.fixes, strict=False)
    blocks += [Text.assemble((f"{key} ", "key"), line(fix.label)) for key, fix in fixes]
    blocks.append(GAP)
    if len(finding.entries) == 2:
        sides = ((f"{e.id} · {e.place}", e.body) for e in finding.entries)
        return [*blocks, prose.side_by_side(*sides), GAP]
    for entry in finding.entries[:_MOST_SHOWN]:
        text = entry.body if len(finding.entries) == 1 else entry.headline
        blocks += prose.labelled([(entry.id, text[:1500] or entry.headline)])
    return [*blocks, GAP]


def _key(finding: Finding) -> str:
    return f"{finding.kind} {finding.file} {finding.message}"


def _draw(finding: Finding, width: int) -> Text:
    sign, style = ("✗", "error") if finding.level == "error" else ("!", "warning")
    left = Text.assemble((f"{sign} {finding.kind.upper():13} ", style), line(finding.message))
    about = ""
    if len(finding.entries) == 1:
        about = finding.entries[0].headline
    elif finding.entries:
        about = count(len(finding.entries), "entry")
    right = line(about, "muted")
    right.truncate(max(width - left.cell_len - 2, width // 5), overflow="ellipsis")
    return justified(left, right, width)
