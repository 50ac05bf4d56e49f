"""A bare remote and its clones."""

from support.repo import Repo


class Remote(Repo):
    @classmethod
    def of(cls, repo):
        """Make a remote of what the repository has committed, and its `origin`."""
        remote = cls(repo.root.with_name("remote.git"))
        repo.git("clone", "-q", "--bare", ".", str(remote.root))
        repo.git("remote", "add", "origin", str(remote.root))
        repo.git("fetch", "-q")
        return remote

    def clone(self, name, *options):
        clone = Repo(self.root.with_name(name))
        self.git("clone", "-q", *options, self.root.as_uri(), str(clone.root))
        clone.git("config", "user.name", f"Sample {name}")
        return clone

    def branches(self):
        return self.git("for-each-ref", "--format=%(refname:short)", "refs/heads/memtui").split()

    def changes(self, branch):
        """What a branch's commit does to each file, less the log's."""
        listed = self.git("diff", "--name-status", "--no-renames", f"{branch}^", branch)
        pairs = (line.split("\t") for line in listed.splitlines())
        return {path: how for how, path in pairs if not path.startswith(".memory/log/")}

    def checked_out(self, branch="main", by="reviewer"):
        """A reviewer's clone, at this branch."""
        reviewer = Repo(self.root.with_name(by))
        if not reviewer.root.exists():
            self.clone(by)
        reviewer.git("fetch", "-q")
        reviewer.git("switch", "-q", "--detach", f"origin/{branch}")
        return reviewer

    def land(self, branch, how="squash", *, delete=True, by="reviewer"):
        """Merge a branch as a forge would."""
        reviewer = self.checked_out(branch if how == "rebase" else "main", by)
        if how == "rebase":
            reviewer.git("rebase", "-q", "--force-rebase", "origin/main")
        elif how == "merge":
            reviewer.git("merge", "-q", "--no-ff", "--no-edit", f"origin/{branch}")
        else:
            reviewer.git("merge", "-q", "--squash", f"origin/{branch}")
            reviewer.commit("Squash")
        reviewer.git("push", "-q", "origin", "HEAD:refs/heads/main", *[f":{branch}"] * delete)
