import runpy
from pathlib import Path

SCRIPT = Path(__file__).parents[2] / "scripts" / "reference.py"


def test_the_generated_pages_are_current():
    pages = runpy.run_path(str(SCRIPT))["pages"]()
    assert {path.name for path in pages} == {"commands.md", "keys.md"}
    for path, text in pages.items():
        assert path.read_text(encoding="utf-8") == text, f"{path.name} is stale: run `make docs`"
