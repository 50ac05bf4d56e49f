"""How long the copies that `share` and `use` leave behind last, among real clones."""

import json
import random
import subprocess

import pytest

from support.team import Team

MERGES = pytest.mark.parametrize("how", ["merge", "squash", "rebase"])
OLD = "Use helm 3."


@pytest.fixture
def team(repo):
    repo.write("AGENTS.md", "# Shop\n\n## Style\n\nBe brief.\n")
    repo.helm = repo.add(OLD, "--scope", "web")
    return Team(repo)


def told(clone):
    return sorted(e["body"] for e in clone.json("slice", "web") if e["scope"] == "web")


def mine(clone):
    return [entry["body"] for entry in clone.json("list", "--origin", "mine")]


def hooked(clone, session):
    read = {"tool_name": "Read", "tool_input": {"file_path": str(clone.root / "web/x.js")}}
    payload = json.dumps({"session_id": session, "cwd": str(clone.root), **read})
    return clone.spawn("hook", "claude", "PostToolUse", input=payload).stdout


def share(clone, id):
    """Share an entry, and return its branch."""
    return clone.memory().share(id).branch


def pull(clone):
    clone.git("pull", "-qp", "--no-rebase", "--no-edit")


def on_main(team, work):
    team.push("main", work, by=team.forge)


def revert(team):
    last = team.forge.git("log", "-1", "--first-parent", "--format=%H", "origin/main", "--", ".")
    on_main(team, lambda forge: forge.git("revert", "-n", "-m1", last))


def land_with(team, branch, work):
    """Squash a branch with a reviewer's edits, and delete it."""
    team.push(branch, work, by=team.forge)
    team.land(branch)
    team.forge.git("push", "-q", "origin", f":{branch}")


@MERGES
@pytest.mark.parametrize("is_new", [True, False])
def test_what_was_merged_and_reverted_between_two_pulls_has_ended(team, repo, how, is_new):
    id = repo.add("Use helm 4.", "--scope", "web") if is_new else repo.helm
    repo.run("edit", id, "--text", "Use helm 4.")
    branch = share(repo, id)
    team.mate.run("fetch")
    team.mate.run("use", id)
    assert "helm 4" in hooked(repo, "before")
    team.land(branch, how)
    revert(team)
    for clone in (repo, team.mate):
        pull(clone)
        assert OLD in (said := hooked(clone, "after")) and "helm 4" not in said
        assert (told(clone), mine(clone), clone.json("check")) == ([OLD], [], [])
    assert "no longer applies" in hooked(repo, "before")


def test_an_older_branch_gets_what_the_default_branch_says(team, repo):
    id = repo.add("First words.", "--scope", "web")
    branch = share(repo, id)
    repo.git("branch", "feature")
    land_with(team, branch, lambda forge: forge.run("edit", id, "--text", "Reviewed words."))
    repo.run("fetch")
    assert (told(repo), repo.json("check")) == (["Reviewed words.", OLD], [])
    assert "merge origin/main" in repo.refused("edit", id, "--text", "Other words.")
    pull(repo)
    assert (team.offers(), mine(repo)) == ([], [])
    assert "words" not in repo.run("export", "--origin", "mine").stdout
    repo.git("switch", "-q", "feature")
    assert told(repo) == ["Reviewed words.", OLD]
    on_main(team, lambda forge: forge.run("archive", id))
    repo.git("fetch", "-q")
    assert (told(repo), mine(repo), repo.json("check")) == ([OLD], [], [])


def test_a_section_follows_its_review_and_its_revert(team, repo):
    (id,) = (s.id for s in repo.catalog().sections if s.body == "Be brief.")
    repo.run("edit", id, "--text", "Be kind.")
    land_with(team, share(repo, id), lambda forge: forge.run("edit", id, "--text", "Be fair."))
    repo.git("fetch", "-q")
    assert repo.slice() == ["Be fair."]
    revert(team)
    pull(repo)
    assert (repo.slice(), mine(repo)) == (["Be brief."], [])


def test_my_later_edit_of_a_section_outlasts_the_merge_and_can_be_shared(team, repo):
    (id,) = (s.id for s in repo.catalog().sections if s.body == "Be brief.")
    repo.run("edit", id, "--text", "Be kind.")
    branch = share(repo, id)
    repo.run("edit", repo.json("list", "--origin", "mine")[0]["id"], "--text", "Be fair.")
    team.land(branch)
    pull(repo)
    assert repo.slice() == ["Be fair."]
    branch = share(repo, id)
    assert repo.slice() == ["Be fair."]
    team.land(branch)
    pull(repo)
    assert (repo.slice(), mine(repo)) == (["Be fair."], [])


def test_a_shared_archiving_shows_while_it_holds_and_ends_with_its_merge(team, repo):
    repo.run("archive", repo.helm)
    branch = share(repo, repo.helm)
    (copy,) = repo.json("list", "--origin", "mine")
    assert (told(repo), copy["title"]) == ([], "Retires: Use helm 3")
    assert copy["id"] in repo.run("show", repo.helm).stdout
    repo.run("restore", copy["id"])
    assert told(repo) == [OLD]
    repo.run("undo")
    team.land(branch)
    pull(repo)
    repo.run("restore", repo.helm)
    assert (told(repo), mine(repo)) == ([OLD], [])


@pytest.mark.parametrize("is_new", [True, False])
def test_my_later_edit_outlasts_the_merge_and_can_be_shared(team, repo, is_new):
    id = repo.add("Draft.", "--scope", "web") if is_new else repo.helm
    rest = [OLD] * is_new
    repo.run("edit", id, "--text", "One.")
    branch = share(repo, id)
    repo.run("edit", repo.json("list", "--origin", "mine")[0]["id"], "--text", "Two.")
    team.land(branch)
    pull(repo)
    team.offers()
    assert (told(repo), mine(repo)) == (["Two.", *rest], ["Two."])
    assert "memtui share" in repo.json("check")[0]["message"]
    branch = share(repo, id)
    assert (told(repo), repo.json("check")) == (["Two.", *rest], [])
    team.land(branch)
    pull(repo)
    assert (told(repo), mine(repo)) == (["Two.", *rest], [])


def test_my_edit_of_a_used_copy_is_kept_when_i_use_the_next_version(team, repo):
    id = team.push("fix", lambda mate: mate.add("One.", "--scope", "web"))
    team.offers()
    repo.run("use", id)
    repo.run("edit", id, "--text", "Mine.")
    team.push("fix", lambda mate: mate.run("edit", id, "--text", "Two."))
    team.offers()
    repo.run("use", id)
    assert told(repo) == ["Mine.", "Two.", OLD]


def test_sharing_an_archived_copy_says_how_to_withdraw_it(team, repo):
    branch = share(repo, id := repo.add("Wrong.", "--scope", "web"))
    repo.run("archive", id)
    assert f"git push origin --delete {branch}" in repo.refused("share", id)


@pytest.mark.parametrize("lands_first", [False, True])
def test_what_supersedes_a_shared_entry_takes_its_place(team, repo, lands_first):
    branch = share(repo, old := repo.add("Port 80.", "--scope", "web"))
    new = repo.add("Port 81.", "--supersedes", old)
    if lands_first:
        team.land(branch)
        pull(repo)
    assert told(repo) == ["Port 81.", OLD]
    later = share(repo, new)
    assert (later == branch) != lands_first
    team.land(later)
    pull(repo)
    assert (told(repo), told(team.forge), mine(repo)) == (["Port 81.", OLD],) * 2 + ([],)


@pytest.mark.parametrize("who", ["team", "me"])
def test_a_used_proposal_ends_when_it_is_rejected(team, repo, who):
    id = team.mate.propose("Wrong.", "--scope", "web")
    branch = share(team.mate, id)
    team.offers()
    repo.run("use", id)
    team.land(branch)
    pull(repo)
    assert told(repo) == [OLD, "Wrong."]
    if who == "me":
        repo.run("reject", id)
    else:
        on_main(team, lambda forge: forge.run("reject", id))
        repo.git("fetch", "-q")
    assert (told(repo), mine(repo)) == ([OLD], [])


def test_a_use_outlasts_my_discarded_edit_but_not_a_later_one(team, repo):
    team.push("fix", lambda mate: mate.run("edit", repo.helm, "--text", "Theirs."))
    repo.run("edit", repo.helm, "--text", "Competing.")
    team.offers()
    repo.run("use", repo.helm)
    repo.git("checkout", "-q", ".memory")
    assert (told(repo), mine(repo)) == (["Theirs."], ["Theirs."])
    repo.run("edit", repo.helm, "--text", "Later.")
    assert told(repo) == ["Later."]


def test_a_known_fate_starts_no_process(team, repo, monkeypatch):
    team.land(share(repo, repo.add("Landed.", "--scope", "web")))
    share(repo, repo.add("Waiting.", "--scope", "web"))
    expected = told(repo)
    monkeypatch.setattr(subprocess, "Popen", None)
    assert told(repo) == expected == ["Landed.", OLD, "Waiting."]


def test_a_copy_that_has_ended_on_every_branch_is_deleted(team, repo):
    team.land(share(repo, repo.add("Landed.", "--scope", "web")))
    pull(repo)
    team.offers()
    assert not [*(repo.root / ".git/memtui/mine").rglob("*.md")]


@pytest.mark.parametrize("seed", range(4))
def test_agents_get_only_what_main_or_my_own_unsettled_key_press_says(team, repo, seed):
    """One change is under way at a time. Its sharer may edit it further, and a teammate use it."""
    chance, mate = random.Random(seed), team.mate
    main = {repo.helm: OLD}  # None for what is archived.

    def holds(clone, *pressed):
        expected = main | dict(pressed)
        assert told(clone) == sorted(filter(None, expected.values()))
        assert len(mine(clone)) == len(pressed)

    for turn in range(5):
        id, words = chance.choice(sorted(main)), f"Words {turn}."
        kind = chance.choice(["add", "propose", "edit", "edit", "archive"])
        if kind in ("add", "propose"):
            id = getattr(repo, kind)(words, "--scope", "web")
        elif not main[id]:
            kind, words = "restore", repo.entry(id)["body"]
            repo.run("restore", id)
        else:
            repo.run(kind, id, *(("--text", words) if kind == "edit" else ()))
            words = words if kind == "edit" else None
        branch = share(repo, id)
        holds(repo, *[(id, words)] * (kind != "propose"))
        mate.run("fetch")
        holds(mate)
        if chance.random() < 0.8:
            mate.run("use", id)
            holds(mate, (id, words))
        is_edited = kind in ("add", "edit") and chance.random() < 0.4
        if is_edited:
            repo.run("edit", repo.json("list", "--origin", "mine")[0]["id"], "--text", "Later.")
        team.land(branch, chance.choice(["merge", "squash", "rebase"]))
        team.forge.git("push", "-q", "origin", f":{branch}")
        if chance.random() < 0.3:
            pull(mate)
            told(mate)
        if chance.random() < 0.4:
            revert(team)
        elif kind == "propose":
            verdict = chance.choice(["approve", "reject"])
            on_main(team, lambda forge, verdict=verdict, id=id: forge.run(verdict, id))
            main |= {id: words} if verdict == "approve" else {}
        else:
            main[id] = words
        for clone in (repo, mate):
            pull(clone)
        holds(mate)
        if is_edited:
            holds(repo, (id, "Later."))
            branch = share(repo, repo.json("list", "--origin", "mine")[0]["id"])
            repo.run("edit", repo.json("list", "--origin", "mine")[0]["id"], "--text", f"{turn}.")
            assert share(repo, repo.json("list", "--origin", "mine")[0]["id"]) == branch
            team.land(branch)
            team.forge.git("push", "-q", "origin", f":{branch}")
            main[id] = f"{turn}."
            pull(repo)
            pull(mate)
        holds(repo)


def style(repo):
    return next(s.id for s in repo.catalog().sections if s.body == "Be brief.")


def test_lessons_that_are_shared_one_by_one_add_up(team, repo):
    id = style(repo)
    repo.run("approve", repo.propose("Tag first."), "--under", id)
    branch = share(repo, id)
    repo.run("approve", repo.propose("Watch it."), repo.propose("Go home."), "--under", id)
    repo.run("share", id)
    team.land(branch)
    assert team.forge.slice() == ["Be brief.\n\nTag first.\n\nWatch it.\n\nGo home."]


@pytest.mark.parametrize("has_landed", [False, True])
def test_a_second_change_starts_from_my_shared_version(team, repo, has_landed):
    section = style(repo)
    for id in (section, repo.helm):
        repo.run("edit", id, "--text", "Use helm 4.")
        branch = share(repo, id)
    if has_landed:
        team.land(branch)
        repo.run("fetch")
    copies = {e.borrowed["id"]: e.id for e in repo.catalog().live if e.borrowed}
    for id, copy in copies.items():
        for action in (
            ("confirm", id),
            ("rescope", id, "--to", "services"),
            ("archive", id),
            ("add", "Other.", "--supersedes", id),
        ):
            assert f"memtui edit {copy}" in repo.refused(*action)
        repo.propose(f"Instead of {id}.", "--supersedes", id)
    repo.run("edit", repo.helm, "--why", "It is faster.")
    repo.run("share", repo.helm)
    team.land(next(e.borrowed["branch"][7:] for e in repo.catalog().live if e.why))
    entry = team.forge.entry(repo.helm)
    assert (entry["body"], entry["why"]) == ("Use helm 4.", "It is faster.")


def test_an_update_that_takes_back_my_words_shows_them_and_asks(team, repo):
    id = style(repo)
    repo.run("edit", id, "--text", "Be brief.\nTag first.")
    branch = f"origin/{share(repo, id)}"
    repo.write("AGENTS.md", "# Shop\n\n## Style\n\nBe brief.\nWatch it.\n")
    assert "- Tag first." in repo.run("share", id, "--dry-run").stdout
    assert "- Tag first." in repo.refused("share", id)
    assert "Tag first." in repo.git("show", f"{branch}:AGENTS.md")
    repo.run("share", id, "--yes")
    assert "Watch it." in repo.git("show", f"{branch}:AGENTS.md")


def reword(clone, old, new):
    clone.write("AGENTS.md", (clone.root / "AGENTS.md").read_text().replace(old, new))


def share_lint(repo):
    reword(repo, "brief.\n", "brief.\n\n## Lint\n\nRun oxlint.\n")
    (id,) = (s.id for s in repo.catalog().sections if "oxlint" in s.body)
    repo.run("confirm", id)
    return id, share(repo, id)


@pytest.mark.parametrize("is_deleted", [True, False])
def test_a_new_section_that_review_renames_and_corrects_ends(team, repo, is_deleted):
    id, branch = share_lint(repo)
    team.mate.run("fetch")
    team.mate.run("use", id)
    team.push(branch, lambda f: reword(f, "Lint\n\nRun ox", "Linting\n\nRun es"), by=team.forge)
    team.land(branch)
    if is_deleted:
        team.forge.git("push", "-q", "origin", f":{branch}")
    for clone in (repo, team.mate):
        clone.run("fetch")
        assert sorted(clone.slice()) == ["Be brief.", "Run eslint."]
        pull(clone)
        assert (mine(clone), clone.json("check")) == ([], [])


def test_another_section_in_its_place_leaves_a_waiting_copy(team, repo):
    share_lint(repo)
    on_main(team, lambda forge: reword(forge, "brief.\n", "brief.\n\n## Docs\n\nWrite them.\n"))
    pull(repo)
    assert mine(repo) == ["Run oxlint."]
    assert "“Docs” in its place" in repo.json("check")[0]["message"]


@pytest.mark.parametrize("words", ["Be kind.", "Be fair."])
def test_a_changed_section_follows_its_renamed_heading(team, repo, words):
    repo.run("edit", id := style(repo), "--text", "Be kind.")
    land_with(team, share(repo, id), lambda f: reword(f, "Style\n\nBe kind.", f"Tone\n\n{words}"))
    repo.run("fetch")
    assert repo.slice() == [words]
    pull(repo)
    assert (repo.slice(), mine(repo)) == ([words], [])


def test_a_copy_follows_what_supersedes_it_in_review(team, repo):
    id = repo.add("Use helm 4.", "--supersedes", repo.helm)
    land_with(team, share(repo, id), lambda forge: forge.add("Use helm 5.", "--supersedes", id))
    repo.run("fetch")
    assert told(repo) == ["Use helm 5."]
    pull(repo)
    assert (told(repo), mine(repo)) == (["Use helm 5."], [])


def test_an_approval_into_a_section_is_lost_only_once_its_words_are(team, repo):
    id = style(repo)
    repo.run("approve", repo.propose("Tag first.\nThen push."), "--under", id)
    assert repo.json("check") == []
    branch = share(repo, id)
    assert repo.json("check") == []
    team.land(branch)
    on_main(team, lambda forge: forge.run("edit", id, "--text", "Be calm."))
    pull(repo)
    assert repo.json("check") == []
    repo.run("approve", repo.propose("Watch it."), "--under", id)
    repo.git("checkout", "-q", "AGENTS.md")
    assert [finding["kind"] for finding in repo.json("check")] == ["lost"]


def test_a_hand_edit_after_my_change_has_landed_is_told_whose_that_is(team, repo):
    repo.run("edit", id := style(repo), "--text", "Be kind.")
    team.land(share(repo, id))
    reword(repo, "brief", "fair")
    assert "your earlier change" in repo.refused("share", id)


RULES = "- One.\n- Two.\n- Three.\n- Four."


@pytest.fixture
def rules(team, repo):
    """The branch on which the last line of a longer section is changed."""
    on_main(team, lambda forge: reword(forge, "Be brief.", RULES))
    pull(repo)
    (repo.rules,) = (section.id for section in repo.catalog().sections)
    repo.run("edit", repo.rules, "--text", RULES.replace("Four", "Last"))
    return share(repo, repo.rules)


@MERGES
def test_a_copy_takes_in_a_teammates_change_to_another_line(team, repo, rules, how):
    team.mate.run("fetch")
    pull(team.mate)
    team.mate.run("use", repo.rules)
    assert "- Last." in hooked(repo, "running")
    on_main(team, lambda forge: reword(forge, "One", "First"))
    both = "- First.\n- Two.\n- Three.\n- Last."
    for clone in (repo, team.mate):
        for step in (lambda clone: clone.run("fetch"), pull):
            step(clone)
            assert (clone.slice(), mine(clone), clone.json("check")) == ([both], [both], [])
    assert "- First." in (said := hooked(repo, "running")) and "- Last." in said
    assert team.offers() == []
    team.land(rules, how)
    pull(repo)
    assert (repo.slice(), mine(repo), repo.json("check")) == ([both], [], [])


@pytest.mark.parametrize("then", ["push", "dismiss", "merge"])
def test_health_says_when_a_local_merge_sets_a_copy_aside(team, repo, rules, then):
    repo.git("switch", "-qc", "side")
    reword(repo, "One", "First")
    repo.commit()
    repo.git("switch", "-q", "main")
    assert repo.json("check") == []
    repo.git("merge", "-q", "side")
    (finding,) = repo.json("check")
    assert f"do not get your copy from origin/{rules}" in finding["message"]
    if then == "dismiss":
        repo.run("dismiss", repo.rules)
    else:
        repo.git(*(["push", "-q"] if then == "push" else ["merge", "--no-edit", f"origin/{rules}"]))
    assert repo.json("check") == []
    assert ("- Last." in repo.slice()[0]) == (then != "dismiss")


@pytest.mark.parametrize("more", ["", "Tag first."])
def test_a_copy_that_took_in_a_change_can_be_added_to_and_shared_again(team, repo, rules, more):
    on_main(team, lambda forge: reword(forge, "One", "First"))
    pull(repo)
    if more:
        repo.run("approve", repo.propose(more), "--under", repo.rules)
    (said,) = repo.slice()
    assert said.startswith("- First.\n- Two.\n- Three.\n- Last.") and more in said
    assert share(repo, repo.rules) == rules
    assert (repo.slice(), repo.json("check")) == ([said], [])
    team.land(rules)
    pull(repo)
    assert (repo.slice(), mine(repo), repo.json("check")) == ([said], [], [])


@pytest.mark.parametrize("is_section", [True, False])
def test_health_says_when_a_clashing_change_ends_a_copy(team, repo, is_section):
    id = style(repo) if is_section else repo.helm
    repo.run("edit", id, "--text", "My words.")
    branch = share(repo, id)
    on_main(team, lambda forge: forge.run("edit", id, "--text", "Their words."))
    pull(repo)
    repo.run("list", "--status", "shared")
    assert mine(repo) == []
    (finding,) = repo.json("check")
    assert branch in finding["message"] and "changed the same text" in finding["message"]
    repo.run("dismiss", id)
    assert repo.json("check") == []


def test_a_sections_copy_is_for_a_host_that_is_sent_to_its_file_in_words(repo):
    repo.write("AGENTS.md", "# Shop\n\n## Style\n\nBe brief.\n")
    repo.write("CLAUDE.md", "See AGENTS.md.\n")
    team, id = Team(repo), style(repo)
    repo.run("edit", id, "--text", "Be kind.")
    share(repo, id)
    team.mate.run("fetch")
    team.mate.run("use", id)
    for clone in (repo, team.mate):
        assert "Be kind." in clone.run("slice", ".", "--for", "claude").stdout


@pytest.mark.parametrize("end", ["\n", "\r\n"])
def test_sharing_leaves_no_blank_line_out_of_place(repo, end):
    text = "# Shop\n\nOpen.\n\n\n\n## Style\n\nBe brief.\n\n## More\n\nYes.\n"
    repo.write("AGENTS.md", text.replace("\n", end))
    team, id = Team(repo), style(repo)
    repo.run("archive", id)
    team.land(share(repo, id))
    assert not repo.git("status", "--porcelain")
    team.pull()
