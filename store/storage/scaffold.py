"""The files that the first write puts in `.memory/`."""

from memtui.store.repo import layout
from memtui.store.storage.store import DEFAULT_BUDGET, FORMAT

_README = """\
# Memory for coding agents

What this team has decided its coding agents should remember. `memtui` curates it, but these are
plain files and need no tool.

- `scopes/` mirrors the repository. A Markdown file in `scopes/a/b/` is approved, and applies to
  `a/b` and everything below it. For a path, read the files of its folder and of each one above.
- `.archive/`, inside a scope, holds entries that no longer apply. Do not follow them.
- `sources/NAME/` is laid out like `scopes/`, and copied from another repository. Do not edit it.
- `proposals/` holds suggestions that nobody has approved. Do not follow them.
- `rejected/` holds suggestions that were turned down, with the reasons. Do not follow them.
- `log/` holds events, one JSON object a line. It is not reviewed.

An entry is one point in Markdown. Every key is optional:

```markdown
---
type: rule # fact (the default), decision, lesson, rule, guide, skill or reference
title: Money is integer cents
match: ["*.py"] # gitignore-style globs that narrow the scope
why: Floats lose cents when they are summed.
---

Store and pass amounts as integer cents.
```

Agents propose, people approve. An agent writes such a file in `proposals/`, with
`scope: path/to/folder` added. A person approves it by moving it to `scopes/` without that key.
"""

SHARED = f"{layout.PRIVATE}/set-up-shared"
"""Says that a merge will bring these files. Untracked copies would make git refuse that merge."""
PRETTIER = f"{layout.MEMORY}/.prettierrc"
FILES = {
    PRETTIER: "# Entries keep their authors' own Markdown, so Prettier passes over this folder.\n"
    "requirePragma: true\n",
    layout.CONFIG: f"format = {FORMAT}\n\n[budgets]\n"
    f"# Facts and lessons that one scope may hold.\nfacts = {DEFAULT_BUDGET}\n",
    f"{layout.MEMORY}/README.md": _README,
    f"{layout.MEMORY}/.gitignore": "!*/\n!*.md\n!*.jsonl\n!.keep\n!config.toml\n"
    "!evals.toml\n!pin.toml\n!.prettierrc\n!.git*\n",
    f"{layout.MEMORY}/.gitattributes": "* text=auto eol=lf\nlog/*.jsonl merge=union\n",
}
