"""memtui's two themes, and the style names that views use, drawn from whichever theme is on."""

from rich.style import Style
from rich.theme import Theme as Styles
from textual.color import Color
from textual.theme import Theme

DARK = Theme(
    name="memtui-dark",
    primary="#7aa7f7",
    secondary="#6fd0d8",
    accent="#c4a2f8",
    success="#93d18b",
    warning="#e8bd74",
    error="#f4808f",
    foreground="#d3d9e8",
    background="#14161e",
    surface="#1d202b",
    panel="#272b3a",
    variables={"border-blurred": "#3a4056"},
)
LIGHT = Theme(
    name="memtui-light",
    primary="#2458c5",
    secondary="#0b7280",
    accent="#7b3fc4",
    success="#23752f",
    warning="#925c00",
    error="#c0293f",
    foreground="#23283a",
    background="#fbfaf7",
    surface="#efede8",
    panel="#e3e1db",
    dark=False,
    variables={"border-blurred": "#bdbab2"},
)


def styles(theme: Theme) -> Styles:
    variables = theme.to_color_system().generate()
    roles = ("primary", "secondary", "accent", "success", "warning", "error")
    colour = {role: Color.parse(variables[role]) for role in (*roles, "foreground", "background")}
    named = {role: Style(color=colour[role].rich_color) for role in roles}

    def tint(role: str, amount: float) -> Style:
        if theme.ansi:
            return Style()
        return Style(bgcolor=colour["background"].blend(colour[role], amount).rich_color)

    def faded(amount: float) -> Style:
        if theme.ansi:
            return Style(dim=True)
        return Style(color=colour["background"].blend(colour["foreground"], amount).rich_color)

    bold, muted = Style(bold=True), faded(0.66 if theme.dark else 0.74)
    named |= {
        "muted": muted,
        "faint": faded(0.28),
        "plot": named["primary"] if theme.ansi else Style(color=tint("primary", 0.62).bgcolor),
        "key": named["primary"] + bold,
        "cursor": tint("primary", 0.2) + Style(bold=True, reverse=theme.ansi or None),
        "cursor.idle": tint("foreground", 0.07),
        "tab": named["primary"] + tint("primary", 0.2) + bold + Style(reverse=theme.ansi or None),
        "retired": muted + Style(strike=True),
        "hidden": named["error"] + Style(reverse=True),
        "diff.added": named["success"] + tint("success", 0.15) + Style(underline=theme.ansi),
        "diff.removed": named["error"] + tint("error", 0.15) + Style(strike=True),
        "differs": named["warning"] + Style(bold=True, underline=True),
        "type.rule": named["error"],
        "type.decision": named["accent"],
        "type.lesson": named["warning"],
        "type.fact": named["secondary"],
        "type.guide": named["primary"],
        "type.skill": named["success"],
        "type.reference": named["success"],
    }
    return Styles(named | _markdown(named))


def _markdown(named: dict[str, Style]) -> dict[str, Style]:
    bold = Style(bold=True)
    return {
        "markdown.code": named["secondary"],
        "markdown.code_block": Style(),
        "markdown.block_quote": named["muted"],
        "markdown.item.bullet": named["primary"],
        "markdown.item.number": named["primary"],
        "markdown.link": named["primary"],
        "markdown.link_url": named["muted"],
        "markdown.hr": named["faint"],
        "markdown.table.border": named["faint"],
        "markdown.table.header": bold,
        **{f"markdown.h{level}": named["primary"] + bold for level in range(1, 7)},
    }
