"""Random bulk operations with sync on: slices follow a model, and undo restores every byte."""

import random

PLACES = [".", "services", "services/billing", "services/billing/pricing.py", "web/routes/[id].tsx"]
FILES = [*PLACES[3:], "services/billing/schema.sql", "services/billing-export/job.py"]


def everything(repo):
    """The entries, the proposals and the agents' own files."""
    synced = (path for name in ("AGENTS.md", "CLAUDE.md") for path in repo.root.rglob(name))
    return repo.entry_files() | {path: path.read_bytes() for path in synced}


def test_slices_follow_a_model_and_undo_restores_synced_files_too(repo):
    rng = random.Random(1)
    repo.write("AGENTS.md", "# Ours\r\n\r\nNo newline at the end")
    repo.run("sync", "--to", "agents", "--to", "claude")
    pending = {repo.propose(f"p{n}", "--scope", at): (f"p{n}", at) for n, at in enumerate(PLACES)}
    live, archived, states = {}, {}, [everything(repo)]

    def some(entries):
        return rng.sample(list(entries), rng.randint(1, min(3, len(entries))))

    for step in range(30):
        body, place = f"b{step}", rng.choice(PLACES)
        match rng.choice(["add", "merge", "archive", "restore", "rescope", "settle", "sync"]):
            case "merge" if live:
                old = some(live)
                id = repo.add(body, "--scope", place, *(f"--supersedes={id}" for id in old))
                live = {k: v for k, v in live.items() if k not in old} | {id: (body, place)}
            case "archive" if live:
                repo.run("archive", *(ids := some(live)))
                archived |= {id: live.pop(id) for id in ids}
            case "restore" if archived:
                repo.run("restore", *(ids := some(archived)))
                live |= {id: archived.pop(id) for id in ids}
            case "rescope" if live:
                repo.run("rescope", *(ids := some(live)), "--to", place)
                live |= {id: (live[id][0], place) for id in ids}
            case "settle" if pending:
                repo.run(verb := rng.choice(["approve", "reject"]), *(ids := some(pending)))
                settled = {id: pending.pop(id) for id in ids}
                live |= settled if verb == "approve" else {}
            case "sync":
                repo.run("sync")
            case _:
                live[repo.add(body, "--scope", place)] = (body, place)
        if (state := everything(repo)) != states[-1]:  # What changes nothing is no step.
            states.append(state)
        path = rng.choice(FILES)
        assert repo.slice(path) == sorted(
            body for body, at in live.values() if at in (".", path) or path.startswith(at + "/")
        )
    for command, expected in (("undo", states[-2::-1]), ("redo", states[1:])):
        for state in expected:
            repo.run(command)
            assert everything(repo) == state
