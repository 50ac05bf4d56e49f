import pytest


@pytest.mark.parametrize("path", ["a/b", "a b", "a #b", "a;b", 'a"b', "a\\b", "a ", "café"])
def test_paths_are_read_as_git_wrote_them(repo, path):
    repo.git("config", "--file", ".gitmodules", "submodule.x.path", path)
    repo.write(".gitmodules", repo.read(".gitmodules") + "# path = old\n\tPATH = ./z/ ; note\r\n")
    assert repo.store().repository.submodules() == [path, "z"]
