def summaries(repo, id):
    lines = repo.run("history", id).stdout.splitlines()
    return [line.split("  ")[-1] for line in lines if "“" in line]


def test_an_undo_stands_between_two_approvals(repo):
    id = repo.propose("Be brief")
    for command in (("approve", id), ("undo",), ("approve", id)):
        repo.run(*command)
    approved = "Approved “Be brief”"
    assert summaries(repo, id) == [approved, f"Undid: {approved}", approved]


def test_a_step_for_many_entries_is_in_the_history_of_each(repo):
    ids = [repo.add(f"Point {n}") for n in range(21)]
    repo.run("archive", *ids)
    repo.run("undo")
    assert summaries(repo, ids[0])[0] == "Undid: Archived 21 entries, among them “Point 0”"
