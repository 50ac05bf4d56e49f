"""A section's row names its file so that two files of one folder can be told apart."""

from memtui.tui.views.rows import remarks
from support.documents import committed


def test_a_file_in_a_hosts_folder_is_named_with_that_folder(repo):
    committed(repo, {"GEMINI.md": "One.", ".gemini/GEMINI.md": "Two.", "web/GEMINI.md": "Three."})
    labels = {section.body: remarks(section).plain for section in repo.catalog().sections}
    assert labels == {"One.": "GEMINI.md", "Two.": ".gemini/GEMINI.md", "Three.": "GEMINI.md"}
