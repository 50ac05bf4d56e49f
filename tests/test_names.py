"""What the source promises about its own names."""

import ast
from collections import Counter
from pathlib import Path

from memtui.store.entries import keys
from memtui.store.entries.schema import Fields

ROOT = Path(__file__).parents[1]


def test_a_class_name_means_one_thing():
    files = (
        path for top in ("agents", "cli", "store", "tui") for path in (ROOT / top).rglob("*.py")
    )
    nodes = (node for path in files for node in ast.parse(path.read_bytes()).body)
    names = Counter(node.name.lstrip("_") for node in nodes if isinstance(node, ast.ClassDef))
    assert [name for name, times in names.items() if times > 1] == []


def test_the_table_of_keys_the_schema_and_the_manual_agree():
    assert tuple(Fields.model_fields) == keys.ALL
    manual = (ROOT / "docs/format.md").read_text(encoding="utf-8")
    assert [key for key in keys.ALL if f"`{key}`" not in manual] == []
