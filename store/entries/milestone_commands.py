"""The table of commands that commit, open a pull request or release. Hooks look words up in it."""

_DRY = "--dry-run"
_PACKAGES = "-w --workspace --tag --registry --access --otp --manifest-path --config -Z"
_LISTING = "-l --list -n --contains --no-contains --merged --no-merged --points-at"


def _each(
    commands: str, milestone: str, valued: str = "", idle: str = _DRY
) -> dict[str, tuple[str, str, str]]:
    return dict.fromkeys(commands.split(", "), (milestone, valued, idle))


# fmt: off
COMMANDS = {
    **_each(
        "git commit", "commit", "-m --message -F --file -t --template --author --date --trailer",
        f"{_DRY} --short --porcelain --long --version"),
    **_each("jj commit", "commit", "-m --message -R --repository"),
    **_each(
        "gh pr create, gh pr new, glab mr create, glab mr new, hub pull-request, "
        "tea pr create, tea pulls create, az repos pr create", "pr",
        "-R --repo -t --title -b --body --description --message"),
    **_each(
        "gh release create, gh release new, glab release create, hub release create, "
        "tea release create, tea releases create", "release", "-R --repo -t --title -n --notes"),
    **_each(
        "git tag *", "release", "-m --message -F --file -u --local-user --sort --format",
        f"{_LISTING} -d --delete -v --verify --version"),
    **_each(
        "npm publish, pnpm publish, yarn publish, yarn npm publish, bun publish, deno publish, "
        "npm version *, lerna publish, changeset publish, uv publish, poetry publish, "
        "pdm publish, hatch publish, flit publish, twine upload, gem push, dotnet nuget push, "
        "pod trunk push", "release", _PACKAGES),
    **_each(
        "cargo publish, dart pub publish, flutter pub publish", "release", _PACKAGES, f"-n {_DRY}"),
    **_each("goreleaser release", "release", idle="--snapshot"),
}
"""By a command's words, where `*` is any: its milestone, the options that take a value, and those
with which it does nothing of the kind."""
# fmt: on
