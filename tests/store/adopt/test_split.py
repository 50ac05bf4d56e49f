import pytest

from memtui.store.adopt.split import narrowing
from memtui.store.repo.pathname import RepoPath
from memtui.store.repo.place import Place
from memtui.store.slices import slice_text
from memtui.store.slices.select import read_slice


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
        ("- New pages under `web/routes/` need a title.", ["web/routes"]),
        ("- In `services/billing`, never edit `dist/*`.", [""]),
        ("- In `services/billing`, send `application/json`.", ["services/billing"]),
        ("## Billing\n- Round in `pricing.py`.\n- Never edit `*/out/*`.", ["services/billing", ""]),
        ("## Generated files\n- Never edit `generated/*`.\n- Rebuild them.", ["", ""]),
        ("- Round once, as `pricing.py` does.", [""]),
        ("- After changing any service, rerun `services/billing/pricing.py`.", [""]),
        ("- Handlers should go through `pricing.py`.", [""]),
        ("- Totals are exact. The check in `pricing.py` must pass.", [""]),
        ("- Price rules: `services/billing/*`", [""]),
        ("## Mirror README.md\n### Billing\n- Copy from `pricing.py`.", [""]),
        ("# A\n- Be brief.\n# AGENTS.md — billing\n- No floats.", ["", "services/billing"]),
        ("- `services/billing/` 中的金额必须使用整数。", ["services/billing"]),
        ("- 修改`services/billing/`时，先运行测试。", ["services/billing"]),
        ("- 金额在 `services/billing/` 中必须是整数。", ["services/billing"]),
        ("- `services/billing/` では浮動小数点を使わないこと。", ["services/billing"]),
        ("- `services/billing/` 配下の金額は整数にすること。", ["services/billing"]),
        ("- `pricing.py` を変更するときは、テストを実行する。", ["services/billing"]),
        ("- 新代码放在 `services/billing/` 中。", [""]),
        ("- 必须使用 `services/billing/` 中的函数。", [""]),
        ("- `services/billing/` 是计费服务。", [""]),
        ("- `services/billing/` 内の関数を使うこと。", [""]),
        ("- `services/billing/` は課金サービスです。", [""]),
        ("## Search\n- Prefer ripgrep.", [""]),
        ("## Testing\n- Never mock.", [""]),
    ],
)
def test_the_narrowest_scope_that_is_safe(repo, text, scopes):
    repo.write("services/billing/pricing.py", "def apply_discount(): ...\n")
    repo.write("services/testing/x.py", "")
    repo.write("web/generated/x.ts", "")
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
        return slice_text.estimate(read_slice(repo.store(), RepoPath(folder, True)))

    live = read_slice(repo.store(), RepoPath("", True)).entries
    (rule,) = (entry for entry in live if entry.type != "skill")
    moved = narrowing.Suggestion(rule, Place("services/billing"), "", [])
    before = {folder: size(folder) for folder in ("", "services/billing")}
    repo.run("rescope", rule.id, "--to", "services/billing")
    assert narrowing.savings(live, [moved]) == [(f, old, size(f)) for f, old in before.items()]


@pytest.mark.parametrize(("file", "prefix"), [("AGENTS.md", "web/"), ("web/AGENTS.md", "")])
def test_a_map_of_a_package_stays_outside_its_sources(repo, file, prefix):
    names = ["cart.ts", "pay.ts", "ship.ts", "mail.ts"]
    for name in names:
        repo.write(f"web/src/{name}", "")
    lines = "".join(f"- Entry point: `{prefix}src/{name}`\n" for name in names)
    repo.write(file, f"## Where things are\n{lines}")
    assert {p["scope"] for p in repo.json("import", "--split")} == {"web"}


def test_a_skill_stays_where_it_is_offered(repo):
    repo.write("skills/billing/SKILL.md", "---\nname: billing\n---\nOpen `pricing.py`.\n")
    assert [p["scope"] for p in repo.json("import", "--split")] == [""]


@pytest.mark.parametrize(("heading", "scope"), [("计费", "pay"), ("課金", "pay"), ("测试规范", "")])
def test_a_section_moves_in_any_language_unless_it_is_a_topic(repo, heading, scope):
    for name in "abcd":
        repo.write(f"pay/{name}.py", "")
    repo.write("AGENTS.md", f"## {heading}\n- 见 `a.py` 和 `b.py`。\n- 见 `c.py` 和 `d.py`。\n")
    assert [p["scope"] for p in repo.json("import", "--split")] == [scope] * 2
