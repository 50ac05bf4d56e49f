"""What a write puts in the parse cache is what parsing its files gives."""

import pytest

from memtui.store.storage.catalog import Catalog


def assert_as_parsed(repo):
    cached = Catalog.read(repo.store()).folders
    for file in repo.root.glob(".git/memtui/index-*"):
        file.unlink()
    assert cached == Catalog.read(repo.store()).folders


@pytest.mark.parametrize("origin", [".memory/scopes", ".git/memtui/mine"])
@pytest.mark.parametrize(
    "text",
    [
        "No id.\n",
        "\ufeff---\r\nid: a1\r\ntype: rule\r\nforbid: {edit: true}\r\n---\r\nAs on Windows.\r\n",
        "Title\n---\nid: a1\nsupersedes: old\nmatch: '*.py'\nsources: a.md#L2\n---\nFull.\n",
        "---\nid: a1\nborrowed: {id: b1, branch: x}\ntype: rule\n---\nA copy.\n",
    ],
)
def test_an_archived_file_reads_as_it_parses(repo, origin, text):
    file = f"{origin}/web/one.md"
    repo.write(file, text)
    repo.write(".memory/scopes/web/rival.md", "---\nsupersedes: old\n---\nA rival.\n")
    repo.write(".memory/scopes/web/.archive/one.md", "---\nid: z1\n---\nIt has the name.\n")
    (archived,) = repo.memory().archive(file).entries
    assert (archived.status, archived.scope) == ("archived", "web")
    assert_as_parsed(repo)
    repo.memory().restore(archived.file)
    assert_as_parsed(repo)


def test_every_kind_of_write_reads_as_it_parses(repo):
    old = repo.add("Use npm.\r\n", "--scope", "cafe\u0301/", "--tag", "a,b")
    new, other = repo.propose("Use pnpm.", "--supersedes", old), repo.propose("Mine.", "--mine")
    for command in (
        ("add", "Tabs.", "--everywhere"),
        ("approve", new),
        ("reject", other, "--why", "No."),
        ("edit", new, "--text", "Use bun."),
        ("rescope", new, "--to", "web"),
        ("restore", old),
        ("undo",),
    ):
        repo.run(*command)
        assert_as_parsed(repo)
