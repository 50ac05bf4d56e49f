import pytest

from memtui.store import slice_text, splitting
from memtui.store.places import Place
from memtui.store.repository import Target
from memtui.store.slices import read_slice


@pytest.mark.parametrize(
    ("text", "scopes"),
    [
        ("- In `services/billing`, money is cents.", ["services/billing"]),
        ("- `pricing.py` must round once.", ["services/billing"]),
        ("- Discounts come before tax in `apply_discount`.", ["services/billing"]),
        ("- `@shop/web` must build without warnings.", ["web"]),
        ("- 在 `services/search` 中不要缓存。", ["services/search"]),
        ("## Billing\n- Round in `pricing.py`.\n- No floats.", ["services/billing"] * 2),
        ("- Before any change, read `services/billing/pricing.py`.", [""]),
        ("- Always use `apply_discount`.", [""]),
        ("- `services/search/` holds the search service.", [""]),
        ("- `pricing.py` and `web/routes` must agree.", [""]),
        ("## Search\n- Prefer ripgrep.", [""]),
        ("## Testing\n- Never mock.", [""]),
    ],
)
def test_the_narrowest_scope_that_is_safe(repo, text, scopes):
    repo.write("services/billing/pricing.py", "def apply_discount(): ...\n")
    repo.write("services/testing/x.py", "")
    repo.write("web/package.json", '{"name": "@shop/web"}')
    repo.write("AGENTS.md", text + "\n")
    repo.commit()
    assert [p["scope"] for p in repo.json("import", "--split")] == scopes
    assert repo.json("import") == []


def test_an_entry_still_reaches_what_it_names_outside_its_section(repo):
    lines = ["Round in `pricing.py`.", "Keep `schema.sql` and `web/routes/i.tsx` in step."]
    repo.write("AGENTS.md", "## Billing\n" + "".join(f"- {line}\n" for line in lines))
    repo.run("import", "--split")
    repo.run("approve", "--all")
    assert (repo.slice("web/routes/i.tsx"), repo.slice("README.md")) == (lines[1:], [])


def test_savings_are_in_the_measure_of_the_slice(repo):
    repo.write("AGENTS.md", "- In `services/billing`, money is cents.\n")
    repo.write("skills/release/SKILL.md", "---\nname: release\n---\n" + "A long step.\n" * 200)
    repo.run("import")
    repo.run("approve", "--all")

    def size(folder):
        return slice_text.estimate(read_slice(repo.store(), Target(folder, True)))

    live = read_slice(repo.store(), Target("", True)).entries
    (rule,) = (entry for entry in live if entry.type != "skill")
    moved = splitting.Suggestion(rule, Place("services/billing"), "", [])
    before = {folder: size(folder) for folder in ("", "services/billing")}
    repo.run("rescope", rule.id, "--to", "services/billing")
    assert splitting.savings(live, [moved]) == [(f, old, size(f)) for f, old in before.items()]
