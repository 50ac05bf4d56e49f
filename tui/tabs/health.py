"""The Health tab: lists the findings, each with a one-key fix."""

from collections.abc import Sequence
from functools import partial

from rich.console import RenderableType
from rich.text import Text
from textual.app import ComposeResult

from memtui.store.entries.entry import Entry
from memtui.store.entries.kinds import Status
from memtui.store.entries.naming import listed
from memtui.store.errors import Refusal
from memtui.store.health.finding import Finding, FindingKind, FixAction
from memtui.store.text.plain import count, sentence
from memtui.store.text.titles import unmarked
from memtui.tui import keys
from memtui.tui.actions import reshape
from memtui.tui.actions.actions import Actions
from memtui.tui.tabs.tab import Frame, Tab
from memtui.tui.views import prose
from memtui.tui.views.prose import GAP
from memtui.tui.views.rows import hint, justified, line, said
from memtui.tui.widgets.pager import Pager
from memtui.tui.widgets.row_list import RowList

_FIX_KEYS = ("f", "F")
_MOST_SHOWN = 30
_MOST_CATCHES = 5
_WHAT_IS_CHECKED = hint(
    "After each change, Health looks for entries whose code has moved, that disagree or that hold "
    "a secret, and for rules that a hook could check. To do the same in CI, run ",
    "memtui check",
    ".",
)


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
        self.detail = Pager("finding", _WHAT_IS_CHECKED)
        self._held: int | None = None
        """The cursor's position at the last action, until the check after it ends."""
        self._left_at = 0
        self._accepted: tuple[int, Finding, str] | None = None
        """The row of the draft that was last accepted, its finding, and the rule's id."""

    def compose(self) -> ComposeResult:
        yield self.list
        yield self.detail

    def reload(self) -> None:
        workspace = self.workspace
        findings = self._with_accepted(sorted(workspace.findings, key=lambda one: one.rank))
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

    def _with_accepted(self, findings: list[Finding]) -> list[Finding]:
        """Put the rule that was just accepted in its draft's row, for as long as it only warns."""
        if not self._accepted:
            return findings
        at, was, id = self._accepted
        if not (rule := self.workspace.catalog.by_id.get(id)):
            return findings
        rest = [finding for finding in findings if _key(finding) != _key(was)]
        if rule.only_warns:
            message = f"“{listed(rule)}” now warns"
            rest.insert(at, was._replace(message=message, entries=[rule], fixes=()))
        return rest

    def reload_after_action(self) -> None:
        """Reload, holding the cursor at its position until the next check ends.

        Other findings about a changed entry vanish until it is checked again. A cursor that
        followed the next row would be past them when they return.
        """
        self._held = self._left_at = self.list.cursor
        self.reload()

    def sections(self) -> list[str]:
        return ["Health", "Moving"]

    def require(self, action: str) -> None:
        if action.startswith("fix(") and len(self._finding().fixes) <= (action == "fix(1)"):
            raise Refusal("this finding has no such fix")
        if action == "block" and self._finding().draft:
            raise Refusal("a rule starts by warning; f accepts it")
        self._require_entries(action, self._entries)

    def footer(self) -> list[keys.Key]:
        if not (finding := self.list.current):
            catalog = self.workspace.catalog
            return keys.pick(self.KEYS, "draft_rules") * bool(catalog.live or catalog.sections)
        fixes = zip(keys.pick(self.KEYS, "fix(0)", "fix(1)"), finding.fixes, strict=False)
        shown = [key._replace(label=fix.label) for key, fix in fixes]
        if finding.kind == FindingKind.DRAFTED_RULE:
            shown.append(keys.BLOCK)
        elif len(finding.entries) == 1:
            others = keys.pick(self.KEYS, "confirm", "edit", "supersede", "archive")
            shown += [key for key in others if key.label not in [own.label for own in shown]]
        return [*shown, *keys.pick(self.KEYS, "draft_rules")]

    def go_in(self) -> None:
        finding = self.list.current
        if finding and finding.entries and finding.entries[0].status != Status.APPROVED:
            self.frame.go_to(finding.entries[0])

    def action_fix(self, number: int) -> None:
        finding, workspace, curator = self._finding(), self.workspace, self.actions.curator
        fix = finding.fixes[number]
        if fix.draft and fix.action == FixAction.ACCEPT_RULE:
            self.actions.enforcer.accept(
                fix.draft, partial(self._keep_row, self.list.cursor, finding)
            )
        elif fix.action == FixAction.EDIT:
            self.actions.editing.edit(fix.entries)
        elif fix.action == FixAction.SET_WHEN:
            reshape.defer(self.performer, fix)
        elif fix.action == FixAction.CHOOSE:
            curator.rescope(fix.entries)
        elif fix.action == FixAction.ROTATE:
            if over := workspace.memory.overflows().get(fix.places[0].scope):
                curator.rotate(over)
        else:
            self.performer.perform(
                lambda: workspace.memory.health.fix(fix, finding.message),
                lambda _: self._drop_row(finding),
                size=len(fix.entries) or 1000,
            )

    def _drop_row(self, finding: Finding) -> None:
        self.workspace.drop_findings(lambda other: other == finding)
        self.reload_after_action()
        self.frame.show_bars()

    def _keep_row(self, at: int, finding: Finding, rule: Entry) -> None:
        self._accepted = (at, finding, rule.id)
        self.reload()
        self.list.go_to(
            next(
                n
                for n, row in enumerate(self.list.rows)
                if [e.id for e in row.entries] == [rule.id]
            )
        )
        self.reload_after_action()

    def action_block(self) -> None:
        self.actions.enforcer.block(self._entries())

    def action_draft_rules(self) -> None:
        self.actions.enforcer.ask_agent(lambda: self.frame.show_tab("Inbox"))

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
        ids = " ".join(entry.id for entry in finding.entries[:2]) if finding else ""
        self.detail.caption(
            Text(finding.kind.capitalize() if finding else "Finding"), line(ids, "muted")
        )
        self.frame.show_bars()
        self.forget_later()
        blocks = _view(finding) if finding else []
        self.detail.show(blocks)
        if finding and finding.kind == FindingKind.DRAFTED_RULE:
            self.later(
                partial(self._catches, finding),
                lambda lines: self.detail.show(_view(finding, lines), keep_place=True),
            )
        elif finding and finding.commit:
            self.later(
                lambda: self.workspace.memory.health.cause(finding),
                lambda lines: self.detail.show(
                    [*blocks, *map(prose.diff_line, lines)], keep_place=True
                ),
            )

    def _catches(self, finding: Finding) -> list[str]:
        """Say what a draft would have caught. One walk tries every draft, for the rows to come."""
        from memtui.agents.drafting import catches

        workspace = self.workspace
        rule = finding.draft.rule if finding.draft else finding.entries[0]
        rules = {one.draft.rule.id: one.draft.rule for one in workspace.findings if one.draft}
        caught = catches.of(workspace.memory.store, [*(rules | {rule.id: rule}).values()])
        return caught[rule.id].lines(_MOST_CATCHES, workspace.repository)


def _view(finding: Finding, catches: Sequence[str] = ()) -> list[RenderableType]:
    blocks: list[RenderableType] = [said(sentence(finding.message), "bold")]
    if finding.line:
        blocks.append(line(f"{finding.file}:{finding.line}", "muted"))
    # All that a fix would reword must be seen first.
    most = None if finding.fixes and finding.fixes[0].moves else _MOST_SHOWN
    blocks += [said(evidence, "muted") for evidence in finding.evidence[:most]]
    fixes = [(key, fix.label) for key, fix in zip(_FIX_KEYS, finding.fixes, strict=False)]
    if finding.kind == FindingKind.DRAFTED_RULE and not finding.draft:
        fixes = [(keys.BLOCK.keys, keys.BLOCK.label)]
    blocks += [Text.assemble((f"{key} ", "key"), line(label)) for key, label in fixes]
    blocks.append(GAP)
    if finding.kind == FindingKind.DRAFTED_RULE:
        blocks += [said(one, "muted" if one[0] == " " else "") for one in catches or ["Trying it…"]]
        blocks.append(GAP)
    if draft := finding.draft:
        source = (
            f"{draft.source.path}: {draft.source.label}"
            if draft.source.in_file
            else listed(draft.source)
        )
        return [*blocks, *prose.labelled([("From", source), ("Words", draft.words)]), GAP]
    if finding.fixes and (parts := finding.fixes[0].parts):
        rows = [("Stays" if part.doubt else "Waits", part.portion.text) for part in parts]
        return [*blocks, *prose.labelled(rows), GAP]
    if len(finding.entries) == 2:
        sides = ((f"{e.id} · {e.place}", e.body) for e in finding.entries)
        return [*blocks, prose.side_by_side(*sides), GAP]
    if len(finding.entries) == 1:
        (entry,) = finding.entries
        facts = [("Entry", "" if entry.body_leads else listed(entry)), ("Text", entry.body[:1500])]
        blocks += prose.labelled(
            fact for fact in [*facts, ("Applies to", str(entry.place))] if fact[1]
        )
    else:
        for entry in finding.entries[:_MOST_SHOWN]:
            blocks.append(line(listed(entry)).append("  ").append(line(entry.id, "muted")))
    return [*blocks, GAP]


def _key(finding: Finding) -> str:
    rule = finding.draft and finding.draft.rule.id
    return f"{finding.kind} {finding.file}:{finding.line} {finding.message} {rule}"


def _draw(finding: Finding, width: int) -> Text:
    sign, style = ("✗", "error") if finding.level == "error" else ("!", "warning")
    left = Text.assemble(
        (f"{sign} {finding.kind.upper():13} ", style), line(unmarked(finding.message))
    )
    about = ""
    if len(finding.entries) == 1:
        about = listed(finding.entries[0])
    elif finding.entries:
        about = count(len(finding.entries), "entry")
    right = line(about, "muted")
    right.truncate(max(width - left.cell_len - 2, width // 5), overflow="ellipsis")
    return justified(left, right, width)
