import pytest

from memtui.agents.transcripts import outcomes
from memtui.store.storage.sessions import Result
from support.transcripts import claude, write


@pytest.mark.parametrize(
    "command",
    [
        *("make 2>&1", "cd a && make > log", "export A=1; make", "grep 'a|b;' c", "(cd a && make)"),
        *("set -o pipefail; make | tail", "set -e\nmake\nls", "cat <<E > f\na | b\nE"),
    ],
)
def test_a_status_that_shows(command):
    assert outcomes.known(command, Result.PASSED, "error: expected") == (Result.PASSED, False)


@pytest.mark.parametrize(
    "command",
    [
        *("make | tail", "make || true", "make; echo $?", "make\nls", "make &", "! make"),
        *("make 2>&1 | tail && ls", "bash -c 'make | tail'", "for a in b; do make; done", "a; ("),
    ],
)
def test_a_status_that_is_hidden(command):
    assert outcomes.known(command, Result.PASSED, "0 errors") == (Result.UNKNOWN, False)
    assert outcomes.known(command, Result.PASSED, "a\nerror: no") == (Result.UNKNOWN, True)


def test_a_filter_that_matched_nothing_is_no_failure():
    assert outcomes.known("make | grep FAIL", Result.FAILED, "Exit code 1") == (
        Result.UNKNOWN,
        False,
    )


@pytest.mark.parametrize(
    ("output", "failure"),
    [
        ("Exit code 1", ""),
        ("Exit code 2\nit went wrong", "it went wrong"),
        ("Traceback:\n  raise KeyError(a)\nKeyError: 'a'\n1 failed", "KeyError: 'a'"),
        ("[lint] \x1b[31ma.go:1:2: unused\n[lint] ERROR task failed", "a.go:1:2: unused"),
        ("--- FAIL: TestA\n    a_test.go:3: got 1\nFAIL", "--- FAIL: TestA\na_test.go:3: got 1"),
    ],
)
def test_the_lines_that_name_the_error(output, failure):
    assert outcomes.failure_in(output) == failure


def test_a_note_says_only_what_is_known(repo, tmp_path):
    runs = {
        "go test ./...": "",
        "uv run pytest | tail": "",
        "npm run test:unit": "Exit code 1\n1 failed",
        "cat a_test.go": "",
        "make test": "Permission to use Bash with command make test has been denied.",
    }
    rows = claude(*(("Bash", {"command": run}, error) for run, error in runs.items()))
    (note,) = repo.json("capture", write(tmp_path / "t.jsonl", rows))
    assert note.keys().isdisjoint({"cursor", "size", "edits_size", "marks"})
    assert note["tests"] == [
        "go test ./...: passed",
        "uv run pytest | tail: unknown",
        "npm run test:unit: failed",
    ]
    assert note["blockers"] == ["npm run test:unit → 1 failed"]
