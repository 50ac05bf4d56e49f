import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from memtui.store.repo.place import Place
from memtui.store.team.code_owners import CodeOwners
from memtui.store.text.three_way import merged
from support.team import Team

GITHUB = "\ufeff# Owners\r\n* @all\r\n*.sql @dba\r\n"
GITHUB += "/services/billing/ @pay a@example.com # x\r\nweb/* @web"
GITLAB = "* @all\n\n^[Money][2] @pay\nbilling/\n!/services/billing/old/\n\n[Web]\n/web/ @web\n"
GITEA = "services/billing/.* @pay\n.*\\\\.sql @dba\n!web/.* @back\n( @broken\n"


@pytest.mark.parametrize(
    ("forge", "text", "place", "owners"),
    [
        ("github", GITHUB, Place(), "@all"),
        ("github", GITHUB, Place("services/billing/tax"), "@pay a@example.com"),
        ("github", GITHUB, Place("services/billing-export"), "@all"),
        ("github", GITHUB, Place("db", ("/a.sql",)), "@dba"),
        ("github", GITHUB, Place("web"), "@web"),
        ("github", GITHUB, Place("web/routes"), "@all"),
        ("github", "* @all\n/my\\ docs/ @docs\n/free/\n", Place("my docs"), "@docs"),
        ("github", "* @all\n/free/\n", Place("free"), ""),
        ("gitlab", GITLAB, Place("services/billing"), "@all @pay"),
        ("gitlab", GITLAB, Place("services/billing/old"), "@all"),
        ("gitea", GITEA, Place("services/billing", ("/a.sql",)), "@pay @dba @back"),
        ("gitea", GITEA, Place("web"), ""),
    ],
)
def test_the_owners_of_a_place(forge, text, place, owners):
    assert " ".join(CodeOwners("CODEOWNERS", text.encode(), forge).of(place)) == owners


def test_a_pattern_that_python_would_warn_of_prints_nothing(repo):
    repo.write(".gitea/CODEOWNERS", "[[:alpha:]].* @a\nweb/.* @web\n")
    added = repo.spawn("add", "No.", "--scope", "web", "--forbid-content", "[[a]]|[b||c]")
    checked = repo.spawn("check")
    assert "@web" in checked.stdout and "Warning" not in added.stderr + checked.stderr


@pytest.mark.parametrize(
    ("path", "text"),
    [(".github/CODEOWNERS", GITHUB), ("docs/CODEOWNERS", GITLAB), (".gitea/CODEOWNERS", GITEA)],
)
def test_health_mirrors_the_owners_once_and_undoably(repo, path, text):
    def findings():
        return [f for f in repo.memory().health.findings() if f.kind == "owners"]

    repo.write("AGENTS.md", "Be brief.")
    repo.write(path, text)
    repo.commit()
    assert findings() == []
    repo.add("Amounts are cents.", "--scope", "services/billing")
    (finding,) = findings()
    repo.memory().health.fix(finding.fixes[0])
    after = CodeOwners(path, repo.read(path).encode(), "gitea" if "gitea" in path else "github")
    assert "@pay" in after.of(Place(".memory/scopes/services/billing"))
    assert "@pay" not in after.of(Place(".memory/scopes/web"))
    assert (findings(), repo.read(path).count("\n") == repo.read(path).count("\r\n")) == (
        [],
        "\r" in text,
    )
    repo.run("undo")
    assert repo.read(path) == text


@pytest.mark.parametrize("text", [None, "* @all\n", "/web/ @web\n/.memory/ @curators\n"])
def test_health_has_nothing_to_say(repo, text):
    repo.add("Retry twice.", "--scope", "web")
    if text:
        repo.write("CODEOWNERS", text)
    assert repo.json("check") == []


def test_an_offer_has_the_owners_that_my_own_branch_names(repo):
    repo.write("CODEOWNERS", "/web/ @web\n")
    team = Team(repo)
    team.push("fix", lambda mate: mate.add("Retry twice.", "--scope", "web"))
    team.push("fix", lambda mate: mate.write("CODEOWNERS", "* @mate\n"))
    assert [offer["owners"] for offer in team.offers()] == [["@web"]]


_WORDS = st.sampled_from(
    ["*", "/a/", "b/", "a/b/**", "[S]", "!", "@x", "@y", "\\", "(", "#", " ", "\n"]
)


@settings(max_examples=150, derandomize=True, deadline=None)
@given(st.lists(_WORDS).map("".join), st.sampled_from(["github", "gitlab", "gitea"]))
def test_mirroring_any_file_once_is_enough(text, forge):
    scopes = ["a/b", "c d"]
    _, data = CodeOwners("CODEOWNERS", text.encode(), forge).mirrored(scopes)
    assert CodeOwners("CODEOWNERS", data, forge).mirrored(scopes) == ([], data)


_TEXTS = st.lists(st.sampled_from("abcd"), max_size=8).map("\n".join)


@settings(max_examples=200, derandomize=True, deadline=None)
@given(_TEXTS, _TEXTS)
def test_a_merge_with_an_unchanged_or_equal_side_is_the_other(base, new):
    assert {merged(base, base, new), merged(base, new, base), merged(base, new, new)} == {new}
