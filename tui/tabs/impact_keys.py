"""The keys that Impact suggests for each kind of row, most useful first."""

from memtui.tui import keys
from memtui.tui.keys import EVERYWHERE, IMPACT, Key
from memtui.tui.state.figures import Figures, RowFigures


def suggested(
    figures: Figures, row: RowFigures | None, has_period: bool, is_on_path: bool
) -> list[Key]:
    counting = ["period", "sort"] * (figures.has_sessions or has_period)
    if is_on_path or not row:
        own = [*counting, "toggle_paths"]
    elif row.draft:
        own = ["accept_rule", "archive", "moment", *counting]
    else:
        own = ["block", *["draft_rules"] * (not figures.rules), "to_rule", "moment"]
        own += [*counting, "rescope", "archive", "edit"]
    own += ["copy", "write_report"] * figures.has_sessions
    return [
        *[keys.entering("entries")] * bool(is_on_path and row),
        *keys.pick(EVERYWHERE, "distill", distill="capture") * (not figures.has_sessions),
        *keys.pick(IMPACT, *own, archive="dismiss" if row and row.draft else "archive"),
    ]
