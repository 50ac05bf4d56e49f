import pytest

from memtui.store.repo import commit_style


@pytest.mark.parametrize(
    ("subjects", "subject"),
    [
        ([], "Memory: add 1 entry"),
        (["Fix the cart", "Add tax", "fix: typo"], "Memory: add 1 entry"),
        (["fix the cart", "add tax"], "memory: add 1 entry"),
        (["feat: add tax", "fix!: the cart", "Initial commit"], "docs: add 1 entry (memory)"),
        (["feat(tax): add it", "chore(deps): bump"], "chore(memory): add 1 entry"),
        (["net/http: Close it", "cmd/go: Fix it"], "memory: Add 1 entry"),
        (["[Cart] Fix it", "[Tax] Add it"], "[Memory] Add 1 entry"),
        (["🐛 Fix it", "✨ Add it"], "📝 Add 1 entry (memory)"),
    ],
)
def test_the_style_follows_recent_subjects(subjects, subject):
    assert commit_style.judged(subjects).subject("add 1 entry") == subject


@pytest.mark.parametrize(
    ("name", "text", "subject"),
    [
        ("commitlint.config.js", "export default { extends: [x] };", "docs: add it (memory)"),
        ("package.json", '{\n\t"commitlint": {"extends": []}}', "docs: add it (memory)"),
        ("package.json", '{"scripts": {"commitlint": "x"}}', "Memory: add it"),
        (
            ".commitlintrc.yml",
            "rules: {type-enum: [2, always, [feat, chore]], scope-empty: [2, never]}",
            "chore(memory): add it",
        ),
        (
            ".commitlintrc",
            "rules: {scope-enum: [2, always, [api, docs]], scope-empty: [2, never]}",
            "docs(docs): add it (memory)",
        ),
    ],
)
def test_commitlints_settings_come_first(repo, name, text, subject):
    repo.write(name, text)
    assert commit_style.of(repo.memory().repository, "HEAD").subject("add it") == subject
