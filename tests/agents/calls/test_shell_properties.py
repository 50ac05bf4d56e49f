import os
import shlex

from hypothesis import given
from hypothesis import strategies as st

from memtui.agents.calls import reading, respelling, shell
from memtui.agents.calls.call import CommandLine, Dialect
from support.strategies import examples, joined

WORDS = [
    *";|&()<>`'\"\\\n*$ {},=@",
    "<<",
    "EOF",
    "cd",
    "sed",
    "-i",
    "s/a/b/",
    "mv",
    "cp",
    "sh",
    "-c",
]
WORDS += ["uv", "run", "timeout", "git", "rm", "tee", "echo", "a.py", "web", "\0", "~\0", "$a"]
WORDS += ["find", "-exec", "xargs", "printf", "patch", "for", "foreach", "in", "do", "done", "ren"]


@examples(600)
@given(
    text=joined([word + gap for word in WORDS for gap in ("", " ", " ")], 2, 10),
    dialect=st.sampled_from(Dialect),
)
def test_any_text_gives_usable_paths(tmp_path, text, dialect):
    line = CommandLine(text, str(tmp_path), dialect)
    script = reading.read(line)
    paths = [touch.path for touch in (*shell.touches(line), *script.files.touches)]
    paths += [path for run in script.runs for path, _ in run.named()]
    for run in script.runs:
        wanted = {word.value for word in run.forms[-1]}
        assert all((*respelling.sure(run), *respelling.guessed(run, wanted, anywhere=True)))
    assert all(os.path.isabs(path) and "\0" not in path for path in paths)


@examples(200)
@given(name=st.text(" ;|&()<>`'\"\\#é=*{,}$~\n", min_size=1, max_size=6).map("a{}".format))
def test_a_quoted_name_is_found_whatever_it_holds(tmp_path, name):
    for form in ("rm -f {}", "echo x > {} && true", "sudo sed -i s/a/b/ {}", 'v={}; rm "$v"'):
        script = reading.read(CommandLine(form.format(shlex.quote(name)), str(tmp_path)))
        assert [touch.path for touch in script.files.touches] == [str(tmp_path / name)], form
