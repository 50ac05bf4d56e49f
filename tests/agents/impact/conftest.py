import pytest

from support import transcripts


@pytest.fixture
def commit(repo, monkeypatch):
    """Commit these files on a day. The sample repository's own commit is moved to 2020."""

    def commit(day, files, *options):
        for name, text in files.items():
            repo.write(name, text)
        with monkeypatch.context() as patch:
            patch.setenv("GIT_COMMITTER_DATE", f"{day}T08:00:00Z")
            repo.git("add", "-A")
            repo.git("commit", "-q", "--allow-empty", "-m", "Work", *options)

    commit("2020-01-01", {}, "--amend")
    return commit


@pytest.fixture
def work(repo):
    """Capture a Claude Code session of some day, which ran on another machine."""

    def work(day, *turns, session="", cwd="/home/sample/shop", **keys):
        name = session or f"on-{day}"
        rows = transcripts.claude("Get on with it", *turns, session=name, cwd=cwd)
        rows = [
            row | keys | {"uuid": f"{name}{keys}{n}", "timestamp": f"{day}T12:00:00Z"}
            for n, row in enumerate(rows)
        ]
        repo.run("capture", transcripts.write(repo.root.parent / f"{name}{len(keys)}.jsonl", rows))

    return work


@pytest.fixture
def counted(repo):
    """Some keys of the report, by each entry's title."""

    def counted(keys, *options):
        rows = repo.json("report", *options)
        return {row["title"]: tuple(row[key] for key in keys.split()) for row in rows}

    return counted
