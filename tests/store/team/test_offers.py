"""What fetched branches offer, and using or dismissing it, among real clones."""

import subprocess

import pytest

from support.documents import committed, id_of
from support.team import Team

MERGES = pytest.mark.parametrize("how", ["merge", "squash", "rebase"])
GUIDE = (
    "# Shop\n\n## Tests\n\nRun pytest.\n\nKeep them quick.\n\nSeed them.\n\n## Style\n\nUse ruff.\n"
)


@pytest.fixture
def team(repo):
    repo.write("AGENTS.md", GUIDE)
    repo.cents = repo.add("Amounts are cents.", "--scope", "services/billing")
    return Team(repo)


def reword(old, new):
    return lambda clone: clone.write("AGENTS.md", clone.read("AGENTS.md").replace(old, new))


def billing(repo):
    return [e["body"] for e in repo.json("slice", "services/billing") if e["type"] != "guide"]


@MERGES
def test_an_entry_is_used_before_its_merge_and_delivered_once_after_it(team, repo, how):
    id = team.push("fix", lambda mate: mate.add("Retry twice.", "--scope", "web"))
    team.push("fix", lambda mate: mate.run("log", "Quokkas were here."))
    (offer,) = team.offers()
    assert (offer["id"], offer["branch"], offer["author"]) == (id, "origin/fix", "Mate Example")
    assert "Retry twice." in repo.run("show", id).stdout
    assert "Retry twice." not in repo.slice("web") + repo.bodies("search", "retry")
    repo.run("use", id)
    assert (repo.slice("web").count("Retry twice."), team.offers()) == (1, [])
    assert (repo.git("status", "--porcelain"), repo.json("search", "quokkas", "--log")) == ("", [])
    team.land("fix", how)
    assert (team.offers(), repo.json("check")) == ([], [])
    team.pull()
    assert [e["origin"] for e in repo.json("slice", "web") if e["id"] == id] == ["store"]
    assert [e["origin"] for e in repo.json("search", "retry twice")] == ["store"]
    assert team.offers() == []
    repo.run("rescope", id, "--to", "services")
    assert "Retry twice." not in repo.slice("web")


@MERGES
def test_an_old_branch_offers_nothing_that_was_since_replaced(team, repo, how):
    def work(mate):
        mate.run("edit", repo.cents, "--text", "Amounts are whole cents.")
        reword("Use ruff.", "Use ruff format.\n\n## Docs\n\nBe brief.")(mate)
        return mate.add("Retry twice."), mate.add("Log in UTC.")

    retry, utc = team.push("old", work)
    team.push("main", reword("Seed them.", "Seed them all."))
    team.land("old", how)
    assert {offer["branch"] for offer in team.offers()} == {"origin/main"}

    def move_on(mate):
        mate.run("edit", repo.cents, "--text", "Amounts are cents.")
        reword("Use ruff format.\n\n## Docs\n\nBe brief.", "Use black.")(mate)
        mate.add("Retry once.", "--supersedes", retry)
        mate.run("withdraw", utc)

    team.push("main", move_on)
    assert [body for _, body in team.offered() if "Seed" not in body] == [
        "Use black.",
        "Retry once.",
    ]
    team.pull()
    assert team.offers() == []


def test_my_squashed_branch_is_not_offered_back_after_i_have_gone_on(team, repo):
    id = team.push("mine", lambda me: me.add("Retry twice."), by=repo)
    team.land("mine")
    repo.run("edit", id, "--text", "Retry once.")
    repo.commit()
    assert team.offers() == []


@pytest.mark.parametrize(
    ("command", "kind", "here", "there"),
    [
        (("edit", "ID", "--text", "Use Decimal."), "change", ["Use Decimal."], []),
        (("add", "Use Decimal.", "--supersedes", "ID"), "change", ["Use Decimal."], []),
        (("archive", "ID"), "retirement", [], []),
        (("rescope", "ID", "--to", "web"), "change", [], ["Amounts are cents."]),
        (
            ("propose", "Use Decimal.", "--supersedes", "ID", "--shared"),
            "proposal",
            ["Use Decimal."],
            [],
        ),
    ],
)
def test_a_used_change_shadows_its_target_until_undone_or_merged(
    team, repo, command, kind, here, there
):
    def seen():
        within = ("--scope", "services/billing")
        found = repo.bodies("search", "cents", *within) + repo.bodies("search", "decimal", *within)
        assert set(found) == set(billing(repo))
        return billing(repo), [e["body"] for e in repo.json("slice", "web") if e["type"] != "guide"]

    team.push("fix", lambda mate: mate.run(*(repo.cents if w == "ID" else w for w in command)))
    (offer,) = team.offers()
    assert (offer["kind"], offer["over"]) == (kind, [repo.cents])
    assert offer["name"] in repo.run("show", offer["id"], "--shared").stdout
    repo.run("use", offer["id"])
    assert (seen(), team.offers(), repo.json("check")) == ((here, there), [], [])
    repo.run("undo")
    assert (seen(), team.offers()) == ((["Amounts are cents."], []), [offer])
    repo.run("redo")
    team.land("fix")
    team.pull()
    if kind == "proposal":
        repo.run("approve", offer["id"])
    assert (seen(), team.offers(), repo.json("check")) == ((here, there), [], [])


@pytest.mark.parametrize(("action", "there"), [("archive", 0), ("rescope\nscope: web", 1)])
def test_a_proposal_to_retire_or_move_an_entry_can_be_used(team, repo, action, there):
    text = f"---\nid: pppppppp\naction: {action}\ntarget: {repo.cents}\n---\n"
    team.push("cloud", lambda mate: mate.write(".memory/proposals/p.md", text))
    assert [offer["kind"] for offer in team.offers()] == ["proposal"]
    repo.run("use", "pppppppp")
    assert (billing(repo), repo.slice("web").count("Amounts are cents.")) == ([], there)
    assert team.offers() == []


def test_a_section_is_changed_added_and_retired(team, repo):
    team.push("fix", reword("Run pytest.", "Run nox."))
    team.push("fix", reword("## Style\n\nUse ruff.", "## Docs\n\nBe brief."))
    offers = team.offers()
    assert sorted(offer["kind"] for offer in offers) == ["change", "new", "retirement"]
    repo.run("use", *(offer["id"] for offer in offers))
    used = repo.slice()
    assert (used, repo.read("AGENTS.md")) == (team.mate.slice(), GUIDE)
    assert repo.bodies("search", "pytest ruff") == []
    team.land("fix")
    team.pull()
    assert (repo.slice(), repo.json("list", "--origin", "mine"), team.offers()) == (used, [], [])


def test_a_section_that_has_moved_on_in_other_lines_is_offered_with_both(team, repo):
    team.push("slow", reword("Run pytest.", "Run nox."))
    team.push("clash", reword("Seed them.", "Never seed them."))
    team.push("main", reword("Seed them.", "Seed them all."))
    team.pull()
    assert team.offered() == [("change", "Run nox.\n\nKeep them quick.\n\nSeed them all.")]


def test_a_branch_that_merged_main_offers_only_its_own(team, repo):
    team.push("long", lambda mate: mate.add("Retry twice."))
    team.push("main", reword("Use ruff.", "Use black."))
    team.push("long", lambda mate: mate.git("merge", "-q", "--no-edit", "origin/main"))
    team.push("main", reword("Use black.", "Use yapf."))
    team.pull()
    assert team.offered() == [("new", "Retry twice.")]


def test_renaming_a_file_or_its_title_offers_nothing(team):
    team.push("title", reword("# Shop", "# The shop"))
    team.push("rename", lambda mate: mate.git("mv", "AGENTS.md", "CLAUDE.md"))
    assert team.offers() == []


def test_other_words_need_the_key_again_whether_used_or_dismissed(team, repo):
    id = team.push("fix", lambda mate: mate.add("Retry twice."))
    team.offers()
    repo.run("dismiss", id)
    assert team.offers() == []
    team.push("fix", lambda mate: mate.run("edit", id, "--text", "Retry once."))
    (seen,) = team.offers()
    repo.run("use", seen["name"])
    team.push("fix", lambda mate: mate.run("edit", id, "--text", "Never retry."))
    assert team.offered() == [("new", "Never retry.")]
    assert [body for body in repo.slice() if "etry" in body] == ["Retry once."]
    assert "no fetched branch offers" in repo.refused("use", seen["name"])
    repo.run("use", id)
    assert [body for body in repo.slice() if "etry" in body] == ["Never retry."]
    repo.run("dismiss", id)
    assert ([body for body in repo.slice() if "etry" in body], team.offers()) == ([], [])


def test_two_versions_of_one_id_must_be_told_apart(team, repo):
    for branch in ("one", "two"):
        team.push(branch, lambda mate, b=branch: mate.run("edit", repo.cents, "--text", b))
    names = [offer["name"] for offer in team.offers()]
    assert all(name in repo.refused("use", repo.cents) for name in names)
    assert all(name in repo.run("list", "--status", "shared").stdout for name in names)
    assert "only one of them" in repo.refused("use", *names)


def test_health_says_when_the_branch_has_gone_unmerged(team, repo):
    id = team.push("fix", lambda mate: mate.add("Retry twice."))
    team.offers()
    repo.run("use", id)
    team.mate.git("push", "-q", "origin", ":fix")
    team.offers()
    (finding,) = (memory := repo.memory()).health.findings()
    assert "origin/fix, which is gone, and the default branch" in finding.message
    memory.health.fix(finding.fixes[0])
    assert "Retry twice." not in repo.slice()


def test_an_idle_branch_is_counted_and_listed_on_request(team, repo, monkeypatch):
    with monkeypatch.context() as past:
        past.setenv("GIT_COMMITTER_DATE", "2020-01-01T00:00:00Z")
        id = team.push("old", lambda mate: mate.add("Retry twice."))
    done = repo.run("fetch")
    assert (done.stdout, "1 offer on branches idle" in done.stderr) == ("", True)
    assert id in repo.run("list", "--status", "shared", "--idle").stdout


def test_what_cannot_be_read_is_neither_offered_nor_a_retirement(team, repo):
    def spoil(mate):
        mate.write(mate.entry(repo.cents)["file"], "---\ntype: [\n---\nBroken")
        mate.write(".memory/scopes/huge.md", "word " * 300_000)
        mate.write(".memory/proposals/out.md", "---\nscope: ../..\n---\nOutside.")
        mate.write(".memory/scopes/loud.md", "Loud \x1b[2J words.")
        (mate.root / ".memory/scopes/link.md").symlink_to("../../README.md")
        mate.write("AGENTS.md", b"\xff\x00\xfe\x00\x80")

    team.push("bad", spoil)
    team.mate.git("push", "-q", "origin", "HEAD:refs/heads/--upload-pack=x")
    team.mate.git("switch", "-q", "--orphan", "pages")
    team.mate.write("AGENTS.md", "Unrelated.")
    team.mate.commit()
    team.mate.git("push", "-q", "origin", "pages")
    (offer,) = team.offers()
    assert (offer["body"], len(offer["branches"])) == ("Loud \x1b[2J words.", 2)
    assert "\x1b" not in repo.run("fetch").stdout + repo.run("show", offer["id"]).stdout


def test_a_proposal_cannot_pass_for_a_used_change(team, repo):
    version = repo.memory().get(repo.cents).version
    tie = f"{{id: aaaaaaaa, over: {{{repo.cents}: '{version}'}}}}"
    text = f"---\nid: pppppppp\nscope: services/billing\nborrowed: {tie}\n---\nBe kind."
    repo.write(".memory/proposals/p.md", text)
    repo.run("approve", "pppppppp", "--mine")
    assert billing(repo) == ["Amounts are cents.", "Be kind."]


def test_offline_it_says_why_and_still_lists_what_was_fetched(team, repo):
    id = team.push("fix", lambda mate: mate.add("Retry twice."))
    team.offers()
    team.remote.rename(team.remote.with_name("away"))
    assert "could not fetch" in repo.refused("fetch")
    repo.run("use", id)
    assert "Retry twice." in repo.slice()


def test_a_shallow_clone_of_one_branch_gets_what_is_shared(team):
    shallow = team.clone("shallow", "--depth=1")
    id = team.push("memtui/lesson", lambda mate: mate.add("Retry twice."))
    assert id in shallow.run("fetch").stdout


def test_the_number_of_git_processes_does_not_grow_with_the_branches(team, repo, monkeypatch):
    def processes():
        repo.git("fetch", "-q")
        memory, started, start = repo.memory().pinned(), [], subprocess.Popen
        with monkeypatch.context() as counting:
            counting.setattr(
                subprocess, "Popen", lambda *a, **k: started.append(a) or start(*a, **k)
            )
            return len(memory.team.offers()), len(started)

    team.push("0", lambda mate: mate.add("Point 0."))
    _, few = processes()
    for number in range(1, 5):
        team.push(str(number), lambda mate, number=number: mate.add(f"Point {number}."))
    assert processes() == (5, few)
    assert processes() == (5, 2)


@pytest.mark.parametrize("heading", ["Checks", "TESTS"])
def test_a_renamed_heading_is_offered_until_it_arrives(team, repo, heading):
    team.push("rename", reword("## Tests", f"## {heading}"))
    team.push("main", reword("Use ruff.", "Use black."))
    team.pull()
    before, (offer,) = repo.slice(), team.offers()
    assert (offer["kind"], heading in repo.run("show", offer["name"]).stdout) == ("change", True)
    repo.run("use", offer["name"])
    assert (repo.slice(), heading in repo.run("slice", ".").stdout) == (before, True)
    team.land("rename")
    assert team.offers() == []
    team.pull()
    assert (repo.slice(), repo.json("list", "--origin", "mine"), team.offers()) == (before, [], [])


def test_several_offers_are_used_until_they_are_merged(team, repo):
    ids = team.push("fix", lambda mate: [mate.add("Retry twice."), mate.add("Log in UTC.")])
    team.offers()
    assert "2 offers as mine, until they are merged" in repo.run("use", *ids).stderr


@pytest.mark.parametrize("action", ["under", "edit", "archive"])
def test_a_change_that_ends_a_used_copy_says_so(repo, action):
    committed(repo, {"AGENTS.md": GUIDE})
    repo.add("Be brief.")
    team, id = Team(repo), id_of(repo, "Style")
    team.push("fix", lambda mate: mate.write("AGENTS.md", GUIDE.replace("ruff", "spaces")))
    team.offers()
    repo.run("use", id)
    assert "ends your copy" not in repo.run("edit", id_of(repo, "Tests"), "--text", "No.").stderr
    words = {
        "under": ("approve", repo.propose("Wrap at 80."), "--under", id),
        "edit": ("edit", id, "--text", "Use both."),
        "archive": ("archive", id),
    }
    assert "ends your copy of “Style” from origin/fix" in repo.run(*words[action]).stderr
    assert "Use spaces." not in repo.slice()
    repo.run("undo")
    assert "Use spaces." in repo.slice()


@pytest.mark.parametrize("to", ["web", "web/package.json"])
@pytest.mark.parametrize("text", ["Use the table.", "Use [the table](./README.md)."])
def test_a_shared_move_is_one_offer_and_none_to_its_author(repo, text, to):
    committed(repo, dict.fromkeys(("AGENTS.md", "CLAUDE.md"), f"{GUIDE}\n## Web\n\n{text}\n"))
    team = Team(repo)
    (moved,) = repo.memory().rescope(id_of(repo, "Web"), to=to, into_store="." in to).entries
    repo.run("share", moved.id, "--yes")
    assert team.offers() == []
    mate = team.mate
    mate.run("fetch")
    (offer,) = mate.json("list", "--status", "shared")
    assert offer["kind"] == "change"
    assert "Moves:" in mate.run("show", offer["id"], "--shared").stdout
    mate.run("use", offer["id"])
    assert mate.json("list", "--status", "shared") == []
    assert (moved.body in mate.slice(to), text in mate.slice("services")) == (True, False)


def test_my_own_move_is_no_offer_to_me_though_i_reworded_it(team, repo):
    repo.run("rescope", id_of(repo, "Style"), "--to", "web")
    repo.run("edit", id_of(repo, "Style"), "--text", "Use biome.")
    repo.run("share", id_of(repo, "Style"), "--yes")
    assert "Use ruff." not in repo.slice()
    assert team.offers() == []
