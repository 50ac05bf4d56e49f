"""Renders the Inbox's detail pane: all that the decision on a proposal or a group needs."""

from collections.abc import Callable, Sequence
from typing import NamedTuple

from rich.console import RenderableType
from rich.text import Text

from memtui.store.curation import describing, readiness, triage_score
from memtui.store.entries.entry import Entry
from memtui.store.entries.kinds import ON_DEMAND, Action, Enforcement, EntryType, Status
from memtui.store.entries.naming import listed
from memtui.store.errors import Refusal
from memtui.store.repo import layout
from memtui.store.search import typeahead
from memtui.store.slices import slice_text
from memtui.store.storage.catalog import Catalog
from memtui.store.text import titles
from memtui.store.text.plain import count, sentence
from memtui.store.text.similarity import ALIKE, likeness, same
from memtui.store.text.titles import CRUMB
from memtui.tui.state.workspace import Workspace
from memtui.tui.views import details, prose
from memtui.tui.views.prose import GAP
from memtui.tui.views.rows import about, entry_row, justified, line, said, type_tag


class Slow(NamedTuple):
    """The parts of a proposal's view that are too slow to work out while the cursor is moving."""

    alike: tuple[Entry, int] | None = None
    rehearsal: str = ""
    rules: Sequence[tuple[str, str]] = ()
    """Labelled lines on the rule that it is, or on those that can be drafted from it."""


def slow_parts(workspace: Workspace, proposal: Entry, pause: Callable[[], object]) -> Slow:
    rehearsal, catalog = "", workspace.catalog
    if {"edit", "content"} & set(proposal.forbid or ()) and proposal.enforce == Enforcement.BLOCK:
        rehearsal = _rehearsal(workspace, proposal)
    # A drafted rule is meant to repeat its source.
    others = [] if proposal.drafted_words else [*catalog.live, *catalog.sections]
    alike = typeahead.lookalike(proposal, others, pause)
    return Slow(alike, rehearsal, _rules(workspace, proposal))


def _rules(workspace: Workspace, proposal: Entry) -> list[tuple[str, str]]:
    health = workspace.memory.using(lambda: workspace.catalog).health
    drafted = [draft.rule for draft in health.drafted_from(proposal, workspace.tree)]
    if not (rules := [proposal] if proposal.drafted_words else drafted):
        return []
    from memtui.agents.drafting import catches

    caught, lines = catches.of(workspace.memory.store, rules), []
    for rule in rules:
        if drafted:
            offer = f"Once this is approved, Health offers to check “{rule.body}”"
            lines.append(("Drafted rule", "\n".join([offer, *describing.reach(rule)])))
        lines.append(("Tried", "\n".join(caught[rule.id].lines(3, workspace.repository))))
    return lines


def _rehearsal(workspace: Workspace, rule: Entry) -> str:
    try:
        return describing.rehearsal(workspace.memory.health.rehearse(rule))
    except Refusal as refusal:
        return sentence(f"cannot tell what it would have denied: {refusal}")


def proposal_view(
    workspace: Workspace, proposal: Entry, slow: Slow, *, marked: bool
) -> list[RenderableType]:
    repository, catalog = workspace.repository, workspace.catalog
    if proposal.problem:
        return details.withheld_view(repository, proposal)
    tags = (type_tag(proposal), target_tag(catalog, proposal), prose.heading(_headings(proposal)))
    judged = triage_score.judge(proposal, catalog, workspace.tree.has)
    blocks: list[RenderableType] = [
        Text("  ").join(filter(None, tags)),
        *(said(f"! {warning}", "warning") for warning in _warnings(workspace, proposal)),
        *_findings(proposal, judged),
        *prose.as_written(proposal.body),
        GAP,
        *prose.labelled([("Impact", _impact(workspace, [proposal]))]),
    ]
    if slow.rehearsal:
        blocks += prose.labelled([("If it blocks", slow.rehearsal)])
    blocks += prose.labelled(slow.rules)
    blocks += _comparisons(workspace, proposal, slow.alike, marked)
    blocks += prose.labelled(describing.details(catalog, proposal, placed=False))
    if proposal.sources:
        blocks += [GAP, *details.evidence_view(repository, proposal)]
    if readiness.has_private_quotes(proposal):
        blocks.append(said("L goes to that moment. Quotes stay private; Q commits them.", "muted"))
    return blocks


def proposal_row(proposal: Entry, width: int, note: Text) -> Text:
    """Render a proposal's row: as many of its nearest headings as fit, then its own words."""
    trail = [*map(titles.unmarked, _headings(proposal).split(CRUMB))]
    if proposal.problem or not trail[0] or proposal.action != Action.ADD:
        return entry_row(proposal, width, note)
    is_titled = _headings(proposal) == proposal.title
    own = line(trail.pop() if is_titled else listed(proposal))
    tag = type_tag(proposal)
    tag.pad_right(max(9 - tag.cell_len, 1))
    left = Text.assemble(("+", "success"), " ", tag)
    room = width - left.cell_len - note.cell_len - 1 - min(own.cell_len, width // 2)
    while (above := line(CRUMB.join(trail), "muted")).cell_len + 3 > room and trail[1:]:
        del trail[0]
    if above and room > 6:
        above.truncate(room - 3, overflow="ellipsis")
        left.append(above).append(CRUMB, "muted")
    left.append(own)
    # Parts of one section have the same title.
    if is_titled and width - left.cell_len - note.cell_len > 12:
        left.append("  ").append(line(titles.unmarked(titles.opening(proposal.body)), "muted"))
    return justified(left, note, width)


def _headings(proposal: Entry) -> str:
    """Return the proposal's title, less a last part that only quotes its opening words."""
    is_quote = proposal.body_leads and proposal.type not in (EntryType.GUIDE, *ON_DEMAND)
    return proposal.context if is_quote else proposal.title


def _findings(proposal: Entry, judged: triage_score.TriageScore) -> list[Text]:
    warned = triage_score.flags_of(proposal)
    found = (finding for finding in judged.findings if finding.reason not in warned)
    return [said(f"? {finding.name}: {finding.reason}", "warning") for finding in found]


def _comparisons(
    workspace: Workspace, proposal: Entry, alike: tuple[Entry, int] | None, marked: bool
) -> list[RenderableType]:
    """Render the proposal against what it contradicts or replaces, or else most resembles."""
    blocks: list[RenderableType] = []
    rivals, by_id = _rivals(workspace, proposal), workspace.catalog.by_id
    for rival in rivals:
        sides = ((_origin(entry), entry.body) for entry in (proposal, rival))
        blocks += [GAP, said("! Another file says it differently:", "warning")]
        blocks += [prose.side_by_side(*sides), GAP]
    compared = [("Replaces", by_id[id]) for id in proposal.supersedes if id in by_id]
    if alike and not (compared or rivals):
        # No figure: opposites share every word that is counted, and would be "100% like".
        label = "Same text" if same(proposal.body, alike[0].body) else "Reads like"
        compared = [(label, alike[0])]
    for label, entry in compared:
        blocks += prose.labelled([(label, f"{entry.headline} ({entry.id}, {entry.place})")])
        blocks.append(prose.indented(prose.changes(entry.body, proposal.body, marked=marked), 12))
    return blocks


def group_view(workspace: Workspace, group: Sequence[Entry]) -> list[RenderableType]:
    """Render a group's proposals in full, so that they can be read and settled with one key."""
    blocks: list[RenderableType] = [*prose.labelled([("Impact", _impact(workspace, group))])]
    context = ""
    for proposal in group:
        blocks.append(GAP)
        if proposal.type in (EntryType.GUIDE, *ON_DEMAND) or "|" in proposal.body:
            blocks.append(Text("  ").join([type_tag(proposal), line(proposal.title, "primary")]))
            blocks += [said(f"! {w}", "warning") for w in _warnings(workspace, proposal)]
            blocks += prose.as_written(proposal.body)
            blocks += prose.labelled([("Why", proposal.why)] if proposal.why else [])
            blocks += prose.labelled(("Ruled out", option) for option in proposal.ruled_out)
            context = ""
            continue
        if proposal.context and proposal.context != context:
            blocks.append(line(proposal.context, "primary"))
        context = proposal.context
        label = type_tag(proposal)
        label.truncate(10, pad=True)
        text = proposal.problem or slice_text.item(proposal)[2:-1].replace("\n  ", "\n")
        if proposal.action != Action.ADD:
            text = entry_row(workspace.catalog.by_id.get(proposal.target, proposal), 80).plain
        blocks.append(prose.Labelled(label, said(text.strip())))
        blocks += [said(f"! {warning}", "warning") for warning in _warnings(workspace, proposal)]
    return blocks


def target_tag(catalog: Catalog, proposal: Entry) -> Text:
    """Return the type tag of the entry that a proposal would move or archive, if there is one."""
    if proposal.action != Action.ADD and proposal.target in catalog.by_id:
        return type_tag(catalog.by_id[proposal.target])
    return Text()


def _origin(entry: Entry) -> str:
    return f"{entry.sources[0].get('resource', '')} ({entry.status})" if entry.sources else entry.id


def _rivals(workspace: Workspace, proposal: Entry) -> list[Entry]:
    """Copies of the same convention in other files, which the import linked to this one."""
    catalog = workspace.catalog
    linked = (catalog.by_id.get(id) for id in proposal.related)
    pending = (p for p in catalog.proposed_in.get(proposal.scope, ()) if p.id in proposal.related)
    return [
        other
        for other in (*linked, *pending)
        if other
        and other.status != Status.ARCHIVED
        and likeness(proposal.body, other.body) >= ALIKE
    ]


def _impact(workspace: Workspace, group: Sequence[Entry]) -> str:
    places = {proposal.place for proposal in group}
    reached = [workspace.tree.reached_by(place) for place in places]
    files = len(reached[0]) if len(reached) == 1 else len(set().union(*reached))
    added = [p for p in group if p.action == Action.ADD and not p.retired]
    size = sum(slice_text.size(slice_text.item(p, p.type in ON_DEMAND)) for p in added)
    where = str(group[0].place) if len(places) == 1 else count(len(places), "place")
    reach = f"{where} · reaches {count(files, 'file')}"
    return f"{reach} · adds {about(size)}" if added else reach


def _warnings(workspace: Workspace, proposal: Entry) -> list[str]:
    warnings = []
    if proposal.folder == layout.SET_ASIDE and (why := (proposal.rejected or {}).get("why")):
        warnings.append(sentence(f"set aside: {why}"))
    if reason := readiness.obstacle(workspace.catalog, proposal):
        warnings.append(f"Look again: {reason}.")
    warnings += map(sentence, triage_score.flags_of(proposal))
    if proposal.branch and proposal.branch != workspace.branch:
        warnings.append(f"Proposed on the branch {proposal.branch}.")
    if proposal.retired:
        warnings.append("Already retired at its source: approving files it in the archive.")
    return warnings
