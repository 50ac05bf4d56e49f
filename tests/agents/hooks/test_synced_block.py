import pytest


@pytest.fixture
def text(repo):
    repo.write("AGENTS.md", "# Notes\n\nRun tests often.\n")
    repo.add("Run tests with make.")
    repo.run("sync")
    assert "with make" in repo.read("AGENTS.md")
    return repo.read("AGENTS.md")


def test_a_change_inside_the_block_is_denied(agent, text):
    for tool, arguments in (
        ("Edit", {"old_string": "with make", "new_string": "never"}),
        ("Edit", {"old_string": "Run tests", "new_string": "Skip", "replace_all": True}),
        ("Edit", {"old_string": "<!-- memtui:end -->", "new_string": "- A\n<!-- memtui:end -->"}),
        ("Write", {"content": text.replace("with make", "never")}),
        ("Write", {"content": "# Notes\n"}),
    ):
        assert "`propose`" in agent.denial(tool, file_path="AGENTS.md", **arguments), arguments


def test_the_rest_is_free(repo, agent, text):
    repo.write("docs/example.md", text)
    repo.write("web/AGENTS.md", f"<<<<<<< ours\n{text}=======\n{text}>>>>>>> theirs\n")
    for tool, path, arguments in (
        ("Edit", "AGENTS.md", {"old_string": "often", "new_string": "daily"}),
        ("Edit", "AGENTS.md", {"old_string": "Run tests", "new_string": "Which one?"}),
        ("Write", "AGENTS.md", {"content": f"Top\n{text}\nEnd\n".replace("\n", "\r\n")}),
        ("Write", "docs/example.md", {"content": "x"}),
        ("Write", "web/AGENTS.md", {"content": text}),
    ):
        assert agent.denial(tool, file_path=path, **arguments) == "", arguments
