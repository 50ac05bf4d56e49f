"""Splits PowerShell into tokens and nests its brackets.

tree-sitter's grammar for it misreads everyday commands, such as `git checkout -- a` and `x >f`.
"""

import re
from enum import Enum, auto

from memtui.store.light import NamedTuple

_TOKEN = r"""(?sx)
    (?P<SPACE> [ \t\r]++ | `\r?\n | <\#.*?(?:\#>|\Z) | \#[^\n]*+ )
  | (?P<VERBATIM> @'[ \t\r]*\n.*?\n'@ | '(?:[^']|'')*+' )
  | (?P<EXPANDED> @"[ \t\r]*\n.*?\n"@ | "(?:`.|""|\$\((?:[^()]|\([^()]*+\))*+\)|[^"`])*+" )
  | (?P<REDIRECTION> [1-6*]?>>?(?:&[12])? )
  | (?P<OPERATOR> &&? | \|\|? | [;\n] )
  | (?P<COMMA> , )
  | (?P<GROUP> [$@]?\( )
  | (?P<BLOCK> @?\{ )
  | (?P<CLOSING> [)}] )
  | (?P<BARE> (?:`.|\$\{\w+\}|(?!\$\(|@['"]\s)[^\s;&|,(){}'"`])++ )
"""


class TokenKind(Enum):
    SPACE = auto()
    VERBATIM = auto()
    EXPANDED = auto()
    REDIRECTION = auto()
    OPERATOR = auto()
    COMMA = auto()
    GROUP = auto()
    BLOCK = auto()
    CLOSING = auto()
    BARE = auto()


class PowerShellToken(NamedTuple):
    kind: TokenKind
    text: str
    inside: list["PowerShellToken"]
    """What a group or a block holds."""


def tokens(text: str) -> list[PowerShellToken]:
    """Return a script's tokens. One with an open quote or bracket has none, as none of it runs."""
    levels: list[list[PowerShellToken]] = [[]]
    pattern, at = re.compile(_TOKEN), 0
    while found := pattern.match(text, at):
        at, token = found.end(), PowerShellToken(TokenKind[found.lastgroup or ""], found[0], [])
        if token.kind != TokenKind.CLOSING:
            levels[-1].append(token)
            if token.kind in (TokenKind.GROUP, TokenKind.BLOCK):
                levels.append(token.inside)
        elif len(levels) > 1:
            levels.pop()
        else:
            return []
    return levels[0] if at == len(text) and len(levels) == 1 else []
