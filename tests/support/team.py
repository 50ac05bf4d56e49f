"""Clones of one bare remote, and what a forge does with their branches."""

from support.remote import Remote


class Team:
    """`repo` is one person's clone, `mate` another's, and `forge` the one that merges."""

    def __init__(self, repo):
        repo.commit()
        self._bare = Remote.of(repo)
        self.remote = self._bare.root
        repo.git("branch", "-qu", "origin/main")
        self.repo, self.mate, self.forge = repo, self.clone("mate"), self.clone("forge")

    def clone(self, name, *options):
        clone = self._bare.clone(name, *options)
        clone.git("config", "user.name", f"{name.capitalize()} Example")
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
        self._bare.land(branch, how, delete=False, by="forge")
        self.forge.git("switch", "-qC", "main")

    def pull(self):
        self.repo.git("pull", "-q", "--no-rebase", "--no-edit")

    def offers(self):
        self.repo.run("fetch")
        return self.repo.json("list", "--status", "shared")

    def offered(self):
        return sorted((offer["kind"], offer["body"]) for offer in self.offers())
