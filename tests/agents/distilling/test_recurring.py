import pytest

from support.transcripts import capture, ran

EDIT = ("Edit", {"file_path": "services/billing/pricing.py", "new_string": "x"}, "")


def sessions(repo, turns, numbers=range(3)):
    for n in numbers:
        capture(repo, f"task {n}", *turns(n), session=f"s{n}")
    return repo.json("distill")


def without_uv(n):
    error = f"ModuleNotFoundError: No module named 'yaml' (pid {n})"
    return [
        ran(f"pytest tests/t{n}.py | tail", error),
        ran("ls"),
        ran(f"uv run pytest tests/t{n}.py"),
    ]


def test_a_failure_is_filed_at_the_third_session_with_its_count_and_cure(repo):
    assert sessions(repo, without_uv, range(2)) == []
    (lesson,) = sessions(repo, without_uv, [2])
    assert lesson["type"] == "lesson" and "in 3 sessions" in lesson["why"]
    assert "If `pytest` fails with `ModuleNotFoundError" in lesson["body"]
    assert "add `uv run`, as in `uv run pytest tests/t" in lesson["body"]
    assert sessions(repo, without_uv, [3]) == []
    assert ["in 4 sessions" in proposal["why"] for proposal in repo.inbox()] == [True]


@pytest.mark.parametrize("fate", ["approve", "reject"])
def test_a_settled_failure_does_not_come_back_as_its_count_grows(repo, fate):
    repo.run(fate, sessions(repo, without_uv)[0]["id"])
    assert sessions(repo, without_uv, [3, 4]) == repo.inbox() == []


def test_a_step_that_cures_it(repo):
    test = "pnpm --filter worker test"
    turns = [ran(test, "Error: Cannot find module dist"), ran("git status")]
    turns += [ran("pnpm --filter worker gen"), ran("sleep 1; pnpm build"), ran(test)]
    (lesson,) = sessions(repo, lambda n: turns)
    assert lesson["body"].endswith("`pnpm --filter worker gen`, then `pnpm build` and try again.")


@pytest.mark.parametrize(
    "turns",
    [
        lambda n: [ran("make check", "Error: 1 failed"), EDIT, ran("make check -j2")],
        lambda n: [ran("make check", "Error: 1 failed"), ran("make check")],
        lambda n: [ran("make check", "Error: 1 failed"), ran(f"make check -j{n}")],
        lambda n: [ran("make check", "Error: 1 failed"), ran("ls"), ran("make check | tail")],
        lambda n: without_uv(0) * 3 if n == 0 else [],
    ],
)
def test_an_edit_luck_a_hidden_status_or_one_session_teach_nothing(repo, turns):
    assert sessions(repo, turns) == []


def test_a_wrapper_that_is_left_out(repo):
    turns = [ran("timeout 9 make test", "sh: timeout: command not found"), ran("make test")]
    (lesson,) = sessions(repo, lambda n: turns)
    assert lesson["body"].endswith("leave out `timeout 9`, as in `make test`.")


def test_sub_agents_are_no_further_sessions(repo):
    for n in range(3):
        capture(repo, *["a task"] * (n == 0), *without_uv(n), session=f"s{n}")
    assert repo.json("distill") == []


def test_a_cure_that_lowers_a_safeguard_is_flagged(repo):
    turns = [ran("git push", "error: could not push some refs"), ran("git push --force")]
    sessions(repo, lambda n: turns)
    assert "lower a safeguard" in repo.inbox()[0]["flags"][0]


def test_it_is_for_the_folder_that_each_failed_command_named(repo):
    test = "go test ./services/billing/..."
    turns = [ran(test, "Error: setup failed"), ran(f"{test} -tags=db")]
    assert sessions(repo, lambda n: turns)[0]["scope"] == "services/billing"
