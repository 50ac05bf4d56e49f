import os

from memtui.agents.calls import shell
from memtui.agents.calls.call import CommandLine


def test_paths_are_guessed_from_words_but_not_from_sentences(small):
    small.write("my notes.txt", "")
    text = "cd gen && cat a.py ../README.md 'my notes.txt'; git commit -m 'Fix docs and web'"
    touches = shell.touches(CommandLine(text, str(small.root)))
    names = {os.path.relpath(touch.path, small.root) for touch in touches}
    assert names == {"gen", os.path.join("gen", "a.py"), "README.md", "my notes.txt"}
