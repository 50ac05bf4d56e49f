"""Puts the commands of Bash's lists and pipelines in one row, with their operators."""

from collections.abc import Sequence

from memtui.agents.calls.bash_syntax import Node

_JOINED = ("list", "pipeline", "redirected_statement", "negated_command")
REDIRECTS = ("file_redirect", "herestring_redirect")
_OPERATORS = ("|", "|&", "&&", "||", "&")


class BashStep:
    """A command or a block, with its redirections and the operator before it."""

    def __init__(self, operator: str, node: Node | None) -> None:
        self.operator, self.node = operator, node
        self.redirects: list[Node] = []
        self.is_negated = False


def steps_in(nodes: Sequence[Node]) -> list[BashStep]:
    """Flatten lists and pipelines. The grammar hangs `a && b > c`'s redirection on both."""
    steps: list[BashStep] = []
    waiting, operator = list(reversed(nodes)), ";"
    is_negated = False
    while waiting:
        node = waiting.pop()
        if node.type in _JOINED:
            if node.children[0].type in REDIRECTS:  # A redirection with no command.
                steps.append(BashStep(operator, None))
                operator = ";"
            waiting += reversed(node.children)
        elif node.type in REDIRECTS:
            steps = steps or [BashStep(operator, None)]
            steps[-1].redirects.append(node)
        elif node.type == "!":
            is_negated = True
        elif node.type in _OPERATORS:
            operator = node.type.replace("|&", "|")
        elif node.is_named and node.type != "comment":
            steps.append(BashStep(operator, node))
            steps[-1].is_negated, is_negated = is_negated, False
            operator = ";"
    return steps
