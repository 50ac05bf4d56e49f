"""Clones of one bare remote, and what a forge does with their branches."""

from support.repo import Repo


class Team:
    """`repo` is one person's clone, `mate` another's, and `forge` the one that merges."""

    def __init__(self, repo):
        self.remote = repo.root.with_name("remote.git")
        repo.commit()
        repo.git("clone", "-q", "--bare", ".", str(self.remote))
        repo.git("remote", "add", "origin", str(self.remote))
        repo.git("fetch", "-q")
        repo.git("branch", "-qu", "origin/main")
        self.repo, self.mate, self.forge = repo, self.clone("mate"), self.clone("forge")

    def clone(self, name, *options):
        root = self.remote.with_name(name)
        Repo(self.remote).git("clone", "-q", *options, self.remote.as_uri(), str(root))
        (clone := Repo(root)).git("config", "user.name", f"{name.capitalize()} Example")
        return clone

    def push(self, branch, work, by=None):
        """Do some work on a new or existing branch, push it, and return what the work did."""
        clone = by or self.mate
        clone.git("fetch", "-qp")
        is_there = clone.git("branch", "-r", "--list", f"origin/{branch}")
        clone.git("switch", "-qC", branch, f"origin/{branch if is_there else 'main'}")
        result = work(clone)
        clone.commit(f"Work on {branch}")
        clone.git("push", "-q", "origin", branch)
        return result

    def land(self, branch, how="squash"):
        """Bring a branch into main, and leave it on the remote."""
        forge, theirs = self.forge, f"origin/{branch}"
        forge.git("fetch", "-q")
        forge.git("switch", "-qC", "main", "origin/main")
        if how == "rebase":
            forge.git("switch", "-q", "--detach", theirs)
            forge.git("rebase", "-q", "--force-rebase", "main")
            forge.git("switch", "-qC", "main")
        else:
            forge.git("merge", "-q", "--squash" if how == "squash" else "--no-ff", theirs)
            forge.commit(f"Land {branch}")
        forge.git("push", "-q", "origin", "main")

    def pull(self):
        self.repo.git("pull", "-q", "--no-rebase", "--no-edit")

    def offers(self):
        self.repo.run("fetch")
        return self.repo.json("list", "--status", "shared")

    def offered(self):
        return sorted((offer["kind"], offer["body"]) for offer in self.offers())
