from support.documents import GUIDE, committed, id_of


def summaries(repo, id):
    lines = repo.run("history", id).stdout.splitlines()
    return [line.split("  ")[-1] for line in lines if "“" in line]


def test_an_uncommitted_step_that_is_undone_leaves_no_line(repo):
    id = repo.propose("Be brief")
    for command in (("approve", id), ("undo",), ("redo",), ("undo",), ("approve", id)):
        repo.run(*command)
    assert summaries(repo, id) == ["Approved “Be brief”"]


def test_undoing_a_committed_step_is_in_the_history_of_each_entry(repo):
    ids = [repo.add(f"Point {n}") for n in range(21)]
    repo.run("archive", *ids)
    repo.commit()
    repo.run("undo")
    assert summaries(repo, ids[0])[0] == "Undid the last change to “Point 0”"
    repo.run("redo")
    assert summaries(repo, ids[20])[0] == "Redid the change to “Point 20”"


def test_a_section_says_that_its_move_or_edit_is_not_committed(repo):
    committed(repo, {"AGENTS.md": GUIDE})

    def history(heading):
        return repo.run("history", id_of(repo, heading)).stdout

    repo.run("rescope", id_of(repo, "Release"), "--to", "web")
    repo.run("edit", id_of(repo, "Style"), "--text", "Use spaces.")
    assert "Not committed yet in web/AGENTS.md." in history("Release")
    assert "Not committed yet in AGENTS.md." in history("Style")
    assert "Not committed" not in history("Never")
    repo.commit()
    assert "Not committed" not in history("Release") + history("Style")
