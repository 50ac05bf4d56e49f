"""With a search index, a command reads only the scopes that a proposal is about."""


def test_a_proposals_target_is_found_in_another_scope(repo):
    old, changed = (repo.add(text, "--scope", "web") for text in ("Use npm.", "Tabs."))
    repo.add("Far away.", "--scope", "services")
    new = repo.propose("Use pnpm.", "--supersedes", old, "--scope", ".")
    late = repo.propose("Spaces.", "--supersedes", changed)
    repo.run("edit", changed, "--text", "Wide tabs.")
    repo.run("search", "npm")
    assert {entry.scope for entry in repo.memory().pinned(new).catalog().entries} == {"web"}
    assert "has changed" in repo.refused("approve", late)
    repo.run("approve", new[:-1])
    assert (repo.entry(old)["status"], repo.entry(new)["status"]) == ("archived", "live")
