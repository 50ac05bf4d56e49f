import os
import shlex

from hypothesis import given
from hypothesis import strategies as st

from memtui.agents.calls import shell
from support.strategies import examples, joined

WORDS = [*";|&()<>`'\"\\\n*~$ ", "<<", "EOF", "cd", "sed", "-i", "s/a/b/", "mv", "cp", "sh", "-c"]
WORDS += ["uv", "run", "timeout", "git", "rm", "tee", "echo", "a.py", "web", "\0", "~\0"]


@examples(400)
@given(text=joined([word + gap for word in WORDS for gap in ("", " ", " ")], 4, 12))
def test_any_shell_text_gives_a_few_usable_paths(tmp_path, text):
    paths = [touch.path for touch in shell.touches(text, str(tmp_path))]
    assert len(set(paths)) == len(paths) <= 40
    assert all(os.path.isabs(path) and "\0" not in path for path in paths)


@examples(200)
@given(name=st.text(" ;|&()<>`'\"\\#é=", min_size=1, max_size=6).map("a{}".format))
def test_a_quoted_name_is_found_whatever_it_holds(tmp_path, name):
    for form in ("rm -f {}", "echo x > {} && true", "sudo sed -i s/a/b/ {}"):
        touches = shell.touches(form.format(shlex.quote(name)), str(tmp_path))
        assert [t.path for t in touches if t.writes] == [f"{tmp_path}/{name}"], form
