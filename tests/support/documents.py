"""A small instruction file, and ways to get at its sections."""

GUIDE = """\
# Shop

Read this first.

## Style

- Use tabs.
- See [the plan](docs/plan.md).

## Never

Never do any of these.

- Force-push to main.

## Release

1. Tag it.
2. Push the tag.
"""


def committed(repo, files):
    for name, text in files.items():
        repo.write(name, text)
    repo.commit("Write the guide")


def sections(repo, *arguments):
    return repo.json("list", "--origin", "files", *arguments)


def id_of(repo, heading):
    (id,) = (s["id"] for s in sections(repo) if s["title"].split(" › ")[-1] == heading)
    return id
