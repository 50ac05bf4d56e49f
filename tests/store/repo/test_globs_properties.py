import subprocess
from itertools import product

from hypothesis import given
from hypothesis import strategies as st

from memtui.store.repo import globs
from support.strategies import examples, joined

PARTS = ["a", "b", "*", "**", "a*", "*.py", "?", "[ab]", "[!a]", r"\[x\]", "b.py"]
NAMES = ["a", "b", "ab", "b.py", "[x]"]
SHALLOW = ["/".join(names) for depth in (1, 2) for names in product(NAMES, repeat=depth)]
DEEP = ["/".join(names) for depth in (3, 4) for names in product(NAMES, repeat=depth)]


@st.composite
def any_glob(draw):
    glob = draw(st.sampled_from(["", "/"])) + draw(joined(PARTS, 1, 3, "/"))
    return glob if glob.endswith("**") else glob + draw(st.sampled_from(["", "/"]))


@examples(70)
@given(glob=any_glob(), start=st.integers(0, 16))
def test_globs_agree_with_git(repo, glob, start):
    paths = SHALLOW + DEEP[start::17]
    repo.write(".gitignore", glob + "\n")
    listed = subprocess.run(
        ["git", "check-ignore", "--stdin"],
        cwd=repo.root,
        input="\n".join(paths),
        capture_output=True,
        text=True,
    )
    matched = [path for path in paths if globs.fits([glob], path)]
    assert matched == listed.stdout.split()
    assert all(globs.fits([glob], path.rpartition("/")[0], is_folder=True) for path in matched)
