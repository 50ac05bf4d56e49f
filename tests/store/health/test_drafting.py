import re

import pytest
from hypothesis import given
from hypothesis import strategies as st

from memtui.store.entries.entry import Entry
from memtui.store.entries.schema import Fields, validated
from memtui.store.health.drafting import drafts, spelling
from memtui.store.repo import git
from memtui.store.repo.file_tree import Tree
from memtui.store.repo.pathname import RepoPath
from memtui.store.repo.place import NOT_DOCUMENTS
from memtui.store.slices import rules
from support.documents import committed
from support.strategies import examples, joined
from support.transcripts import capture, ran

THREE = "# Rules\n\n- Use pnpm, not npm.\n- Never edit `gen/`.\n- No `console.log` in `src/`.\n"
NPM, EDIT = {"command": r"^npm(?!\S)"}, {"edit": True}
LOG = {"content": r"\bconsole\.log\b"}


@pytest.fixture(autouse=True)
def code(repo):
    files = {"gen/api.ts": "", "src/app.ts": "", "src/notes.md": "", ".gitignore": "dist/\n"}
    committed(repo, files | {"package.json": '{"dependencies": {"dayjs": "1"}}'})


def drafter(repo):
    memory = repo.memory().pinned()
    tree = Tree(git.files(memory.repository))

    def drafted(text):
        entry = Entry("sample", "", "", "", body=text)
        found = drafts.of_proposal(memory.repository, memory.catalog(), tree, entry)
        return [draft.rule for draft in found]

    return drafted


def offered(repo):
    return [f["draft"] for f in repo.json("check") if f["kind"] == "drafted rule"]


def accept_all(repo):
    health = repo.memory().health
    return [health.accept_rule(draft).entries[0].id for draft in health.drafted_rules()]


def test_prohibitions_get_their_forbid_and_place(repo):
    drafted = drafter(repo)
    for text, forbid, place in [
        ("use pnpm, not npm", NPM, "the root"),
        ("**Always** use `pnpm` (never `npm`) for packages.", NPM, "the root"),
        ("Package manager: pnpm, not npm", NPM, "the root"),
        (
            "Package manager: **pnpm** (not npm/yarn)",
            {"command": rf"{NPM['command']}|^yarn(?!\S)"},
            "the root",
        ),
        ("Do not edit `gen/` manually, it's generated.", EDIT, "gen"),
        ("never edit `gen/`", EDIT, "gen"),
        ("Never edit gen/.", EDIT, "gen"),
        ("Do not modify the files\nin `gen/` by hand; run the generator.", EDIT, "gen"),
        ("`gen/api.ts` is generated. Don't edit it.", EDIT, "gen/api.ts"),
        ("| Path | Note |\n|---|---|\n| `gen/` | Do not edit |", EDIT, "gen"),
        ("Never edit these files:\n\n- `gen/api.ts`", EDIT, "gen/api.ts"),
        ("## Don't\n\n1. Edit `gen/`\n2. Worry", EDIT, "gen"),
        ("Files in `gen/` are generated and must not be edited.", EDIT, "gen"),
        ("Do not edit `gen/`, it is generated.", EDIT, "gen"),
        ("Forbidden: `npm`", NPM, "the root"),
        ("Never edit `dist/`.", EDIT, "the root (dist/)"),
        ("no `console.log` in `src/`", LOG, "src (not documents)"),
        ("No console.log in src/.", LOG, "src (not documents)"),
    ]:
        assert [(r.forbid, str(r.place)) for r in drafted(text)] == [(forbid, place)], text


def test_a_pattern_matches_the_breach_and_not_its_neighbour(repo):
    drafted = drafter(repo)
    for text, breaks, keeps in [
        ("Never run `git push --force`.", "git push origin --force", "git push --force-with-lease"),
        ("Never use git add .", "git add .", "git add .gitignore"),
        ("Never push directly to `main`.", "git push origin main", "git push origin main-fix"),
        ("Never push to `main` or `develop`.", "git push origin develop", "git push origin a"),
        ("Never force push.", "git push -f origin a", "git push origin a"),
        ("Never use --no-verify.", "git commit -a --no-verify", "git commit -a"),
        ("Do not bypass hooks with `--no-verify`.", "git push --no-verify", "git push"),
        ("Never commit `.env` or secrets.", "git add web/.env", "git add .env.example"),
        ("Do not use curl `-v`.\n\n```sh\ncurl a\n```", "curl a -v", "curl a"),
        ("Use `bun` not `node`, `bun add` not `npm install`.", "npm install a", "bun add a"),
        ("Never commit `it.only()`.", "it.only(a)", "git add it"),
        ("Strict mode, no `any`.", "a as any;", "a as b;"),
        ("Use `list[str]`, not `List[str]`.", "a: List[int]", "a: list[int]"),
        ("Never use `bg-purple-*`.", 'class="bg-purple-500"', 'class="bg-red-500"'),
        ("Never use `text-*-500`.", "text-red-500", "text-red-600"),
        ("Never use `\\RuntimeError`.", "new \\RuntimeError()", "use App\\RuntimeError;"),
        ("Use `is null` over `== null`.", "a == null", "a === null || b !== null"),
        ("Never use `SELECT *`.", "SELECT * FROM a", "SELECT a FROM b"),
        ("Avoid `fmt.Print*`.", "fmt.Println(a)", "fmt.Sprint(a)"),
        ("Never call `time.sleep(n)`; use `wait_for()`.", "time.sleep(5)", "wait_for(5)"),
        ("Use `config('a.b')`, not `env('A_B')`.", "env('C')", "config('c')"),
        ("Never import `old.io/api/...`.", '\t"old.io/api/user"', '\t"old.io/apis"'),
        ("| Use | Avoid |\n|---|---|\n| `a.next()` | `a.last()` |", "a.last()", "a.next()"),
        ("❌ Call `a.last()`", "a.last()", "a.next()"),
        ("Use uv instead of pip.", "pip3 install a", "pipx run a"),
        ("Never use `any`.", "type A = Record<string, any>;", "// one, any, or all"),
        ("Never use `any`.", "type A = () => any;", "const a = anyOf(b);"),
        ("Never use `T.must`; use RBS comments.", "T.must(a)", "# Avoid T.must here"),
        ("No `any` types.", "let a: any[]", "// note: any value"),
        ("Use `dayjs`, not `moment`.", "import a from 'moment'", "// wait a moment"),
        ("Prefer `log.info()` over `print()`.", "print(1)", "pprint(1)"),
    ]:
        (rule,) = drafted(text)
        for sample, is_broken in ((breaks, True), (keeps, False)):
            found = rules.broken_by_command(rule, [(sample, 99)]) or rules.broken_by_text(
                rule, "", sample
            )
            assert bool(found) == is_broken, (text, sample)


def test_a_dot_name_is_an_ending_only_if_git_ignores_that_ending(repo):
    committed(repo, {".gitignore": ".env\n*.pem\n"})
    drafted = drafter(repo)
    for name, denied, passed in [(".env", "a/.env", "version.env"), (".pem", "a.pem", "a.pem.md")]:
        (rule,) = drafted(f"Never commit `{name}` files.")
        assert rules.broken_by_command(rule, [(f"git add {denied}", 99)])
        assert not rules.broken_by_command(rule, [(f"git add {passed}", 99)])


def test_a_heading_about_style_sheets_keeps_no_rule_from_templates(repo):
    committed(repo, {"a.css": "a {}", "helper.rb": "raw_icon(a)", "page.html.erb": ""})
    (rule,) = drafter(repo)("## CSS\n\nNever use `raw_icon` directly.")
    assert rule.place.reaches(RepoPath("page.html.erb", False))


def test_a_package_script_is_not_code(repo):
    committed(repo, {"web/package.json": '{"scripts": {"db:push": "orm push"}}'})
    drafted = drafter(repo)
    assert drafted("Use `pnpm db:migrate` instead of `db:push`.") == []
    assert [*drafted("Never use `pnpm db:push`.")[0].forbid] == ["command"]


def test_a_rule_from_a_table_row_reads_as_a_sentence(repo):
    drafted = drafter(repo)
    for table, title in [
        ("| Use | Avoid |\n|-|-|\n| `a.next()` | `a.last()` |", "Use: a.next(); Avoid: a.last()"),
        ("| Path | Note |\n|-|-|\n| `gen/` | Do not edit |", "gen/: Do not edit"),
        ("| A | B |\n|-|-|\n| Time | It drifts. Never use `a.now()` |", "Never use a.now()"),
    ]:
        (rule,) = drafted(table)
        assert rule.label == title and rule.drafted_words in table


def test_conditions_descriptions_and_unknown_names_give_nothing(repo):
    drafted = drafter(repo)
    for text in [
        "Never edit `gen/` unless asked.",
        "Never edit `gen/` without asking.",
        "Never edit `gen/`. Exception: its README.",
        "No `console.log` in tests.",
        "Never use `a.b()` without asking.",
        "Never pass secrets to `console.log`.",
        "Do not add comments to `a.b()`.",
        "Never commit secrets such as `API_KEY`.",
        "Avoid breaking `a.b()`.",
        "Never edit the version in `package.json`.",
        "Never read `gen/`.",
        "Never run `git push`.\n\n```sh\ngit push origin HEAD\n```",
        "Use `git push origin HEAD`, not `git push`.",
        "Use `items[0]`, not `items.[0]`.",
        "## Testing\n\nNo `console.log`.",
        "## Before a release\n\nNever run `git push`.",
        "When you review:\n\n- Never edit `gen/`.",
        "In CI, use pnpm, not npm.",
        "Never run `git push` before the tests pass.",
        "Use `uv run pytest`, not `pytest`.",
        "The build does not edit `gen/`.",
        "The frontend uses Bun, not npm.",
        "Editing `gen/` is not forbidden.",
        "Never:\n\n- Use npm instead of pnpm",
        "❌ Use npm instead of pnpm",
        "Never:\n\n- Guess\n\nRun `git status`.",
        "Never forget to edit `gen/`.",
        "Do not avoid `console.log`.",
        "Quick check (no `console.log`).",
        "Prefer `interface` over `type`.",
        "Use `snake_case`, not `camelCase`.",
        "Never edit `nowhere/`.",
        "```\nNever edit `gen/`.\n```",
    ]:
        assert not drafted(text), text


def test_what_the_pattern_cannot_check_is_said_and_stays_with_the_rule(repo):
    committed(repo, {"AGENTS.md": "# A\n\nNEVER use `os.getcwd()` for git paths - it breaks.\n"})
    (finding,) = repo.json("check")
    assert "cannot check “for git paths”" in finding["evidence"][-1]
    (id,) = accept_all(repo)
    assert repo.entry(id)["why"] == finding["evidence"][-1]


def test_a_name_that_the_code_uses_is_not_forbidden_for_one_purpose(repo):
    text = "Never use `fs.readFile()` for settings."
    assert drafter(repo)(text)
    committed(repo, {"src/a.ts": "fs.readFile(a)\n"})
    assert not drafter(repo)(text)


@pytest.mark.parametrize("heading", ["Files to NEVER Modify", "Built files (DO NOT EDIT)"])
def test_a_heading_can_forbid_the_paths_under_it(repo, heading):
    (rule,) = drafter(repo)(f"## {heading}\n\n- `gen/`: the client\n")
    assert (rule.forbid, rule.scope) == (EDIT, "gen")


def test_the_tree_shows_the_language_and_the_tests(repo):
    committed(repo, {f"core/{n}.fs": "Seq.toList a\n" for n in "ABCDE"} | {"src/app.test.ts": ""})
    drafted = drafter(repo)
    for text, match in [
        ("Use `Seq.toList` instead of `ResizeArray`.", NOT_DOCUMENTS),
        ("In F#, avoid `ResizeArray`.", ("*.fs",)),
        ("## TypeScript\n\nNo `console.log` in tests.", ("*.test.ts",)),
    ]:
        assert [rule.match for rule in drafted(text)] == [match], text


def test_an_entry_with_when_gives_only_its_commands(repo):
    repo.add("Never use --no-verify. No `console.log`. Never edit `gen/`.", "--when", "commit")
    assert [[*draft["forbid"]] for draft in offered(repo)] == [["command"]]


def test_any_words_give_rules_that_can_be_saved(repo):
    drafted = drafter(repo)
    words = [
        "Never",
        "use",
        "edit",
        "run",
        "no",
        ", not",
        "in",
        "npm",
        "`gen/`",
        "`a.b()`",
        "``",
        "` `",
    ]
    words += [
        '""',
        "(",
        ")",
        "\n- ",
        "\n# ",
        ":",
        "`(`",
        "`../x`",
        "`*`",
        "§0",
        "|",
        ".",
        "`[`",
        "/",
    ]

    @examples(300)
    @given(st.sampled_from(["", "Never use ", "Never edit ", "Use "]), joined(words, 1, 8, " "))
    def holds(opening, text):
        for rule in drafted(opening + text):
            assert validated(Fields, {"type": "rule", "forbid": rule.forbid, "match": rule.match})

    holds()


def test_check_shows_what_each_would_have_caught_and_no_session_text(repo):
    committed(repo, {"AGENTS.md": THREE})
    repo.write("src/app.ts", "\nconsole.log(1)\n")
    repo.write("src/notes.md", "console.log\n")
    repo.commit("Debug")
    capture(repo, "go", ran("npm install left-pad"), ran("pnpm install"))
    npm, gen, log = (draft["caught"] for draft in offered(repo))
    assert (len(npm["calls"]), len(gen["commits"]), log["files"]) == (1, 1, ["src/app.ts:2"])
    said = repo.run("check").stdout
    assert "Would have caught 1 call, in 1 of 1 session" in said and "left-pad" not in said
    assert "Debug: adding `console.log` in src/app.ts" in said
    assert "drafted" not in repo.run("check", "--staged").stdout
    assert not repo.entry_files()


def test_health_says_when_the_words_change_but_not_when_they_move(repo):
    committed(repo, {"AGENTS.md": "# A\n\n- Never edit `gen/`\n"})
    (id,) = accept_all(repo)
    committed(repo, {"AGENTS.md": "# B\n\n- Never edit\n  `gen/`\n- Be brief\n"})
    assert repo.json("check") == []
    committed(repo, {"AGENTS.md": "# B\n\n- Never edit `gen/` unless asked\n"})
    health = repo.memory().health
    (finding,) = health.findings()
    assert (finding.kind, finding.entries[0].id) == ("outdated rule", id)
    health.fix(finding.fixes[1])
    assert "Never edit `gen/`" in repo.slice("gen") and repo.json("check") == []


def test_fix_files_warnings_once_and_what_is_settled_is_not_drafted(repo):
    repo.add(THREE)
    assert "Filed 3 proposals" in repo.run("check", "--fix").stderr
    assert [proposal["enforce"] for proposal in repo.inbox()] == ["warn"] * 3
    one, other, _ = (proposal["id"] for proposal in repo.inbox())
    repo.run("approve", one)
    repo.run("reject", other)
    assert "Filed 0 proposals" in repo.run("check", "--fix").stderr
    assert repo.json("check") == []


def test_a_rule_written_by_hand_covers_only_its_own_place(repo):
    repo.add(THREE)
    repo.add("No npm.", "--forbid-command", r"\bnpm\b")
    repo.add("No logs.", "--forbid-content", "console", "--scope", "web")
    assert [draft["forbid"] for draft in offered(repo)] == [EDIT, LOG]


def test_mine_stays_mine_and_each_step_is_undone(repo):
    repo.add("Use pnpm, not npm.", "--mine")
    health = repo.memory().health
    health.dismiss_rule(*health.drafted_rules())
    assert not offered(repo)
    repo.run("undo")
    (id,) = accept_all(repo)
    assert repo.entry(id)["origin"] == "mine" and repo.git("status", "--porcelain") == ""
    repo.run("undo")
    repo.run("check", "--fix")
    repo.run("approve", repo.inbox()[0]["id"])
    assert repo.git("status", "--porcelain") == ""


def test_words_that_nobody_approved_give_check_nothing(repo):
    committed(repo, {"AGENTS.md": "# A\n\nBe brief.\n"})
    repo.write("AGENTS.md", THREE)
    repo.propose("Never run `git stash`.")
    assert not offered(repo)


def test_a_pronoun_is_not_given_another_sentences_path(repo):
    text = "`src/app.ts` is the source. The files under `gen/` are synced — never edit them."
    assert drafter(repo)(text) == []


def test_advice_for_one_purpose_forbids_nothing(repo):
    drafted = drafter(repo)
    assert drafted("For large collections, use `Set.has()` instead of `list.includes()`.") == []
    assert drafted("Use `log.fatal()` instead of `log.error()` when catching exceptions.") == []
    assert drafted("Use `log.fatal()` instead of `log.error()`.")


def test_a_git_command_may_lack_its_git(repo):
    (rule,) = drafter(repo)("Don't use `rebase --autosquash`.")
    assert rule.forbid == {"command": r"^git rebase(?: .*)? --autosquash(?!\S)(?#any spelling)"}


def test_a_rule_reaches_the_main_language_though_it_is_unlisted_or_another_mentions_the_name(repo):
    files = {f"lib/{n}.zork": "" for n in range(20)}
    committed(repo, files | {"tool.rb": "Vector::size()\n"})
    (rule,) = drafter(repo)("Never call `Vector::size()`.")
    assert rule.place.reaches(RepoPath("lib/1.zork", False))
    (rule,) = drafter(repo)("Never use `eval`.")
    assert "*.zork" in rule.match


def test_a_name_that_one_language_is_full_of_gets_no_draft_among_others(repo):
    files = {f"lib/{n}.go": "" for n in range(30)}
    committed(repo, files | {f"bin/{n}.ps1": "$a = $null\n" for n in range(5)})
    assert not drafter(repo)("Do not use `$null`.")


def test_an_empty_value_stands_for_any_and_a_branch_needs_no_preposition(repo):
    (rule,) = drafter(repo)('Never use `onclick=""`.')
    assert re.search(rule.forbid["content"], '<a onclick="go()">')
    (rule,) = drafter(repo)("Never force-push `main`.")
    assert "main" in rule.forbid["command"]


def test_a_headings_language_limits_a_name_only_if_another_language_uses_it(repo):
    committed(repo, {"a.py": "", "b.ex": "", "page.heex": ""})
    text = "## Elixir\n\nNever use `live_patch`."
    assert drafter(repo)(text)[0].place.reaches(RepoPath("page.heex", False))
    committed(repo, {"a.py": "live_patch = 1\n"})
    assert drafter(repo)(text)[0].match == ("*.ex",)


@pytest.mark.parametrize(
    "code", ["COUNT(col XOR ?)", "record[:field]", "<% List.each %>", "state = next", "load 'a:b'"]
)
def test_code_with_something_filled_in_is_an_example(repo, code):
    assert not drafter(repo)(f"Never use `{code}`.")


def test_any_is_matched_only_where_a_type_stands():
    pattern = re.compile(spelling.KEYWORDS["any"].pattern, re.MULTILINE)
    code = ("f(a: any)", "a: any[]", "x as any\r\n", "x as any as B", "Set<any>", "(): any {")
    prose = ("// the same as any `fetch` call", '"accepts: any"', "// as any other", "to: any-host")
    assert tuple(filter(pattern.search, code + prose)) == code


def test_no_verify_is_forbidden_for_the_commands_that_are_named(repo):
    drafted = drafter(repo)
    for text, verbs in [
        ("Never use `git commit --no-verify`.", "commit"),
        ("Never use `git push --no-verify`.", "push"),
        ("Never use `--no-verify` when committing.", "commit"),
        ("Never use `git commit --no-verify` or `git push --no-verify`.", "commit push"),
        ("Never use `--no-verify` to skip pre-commit hooks.", "commit push"),
    ]:
        (rule,) = drafted(text)
        lines = {verb: [(f"git {verb} --no-verify", 99)] for verb in ("commit", "push")}
        assert [v for v in lines if rules.broken_by_command(rule, lines[v])] == verbs.split(), text


def test_an_imported_path_may_have_any_folders_before_it(repo):
    drafted = drafter(repo)
    (rule,) = drafted("Do not import `gen/api.ts`.")
    paths = ("gen/api.ts", "package:a/gen/api.ts", "../../gen/api.ts")
    tried = (*paths, "regen/api.ts")
    assert tuple(p for p in tried if rules.broken_by_text(rule, "", f"import '{p}';")) == paths
    (rule,) = drafted("Do not import `next/router`.")
    assert not rules.broken_by_text(rule, "", "import '@compat/next/router';")


@pytest.mark.parametrize(
    ("other", "count"),
    [
        ("**Tests MAY use `.unwrap()`** for simplicity", 0),
        ("`.unwrap()` is fine in tests.", 0),
        ("No `.unwrap()` except in tests.", 0),
        ("`.unwrap()` may panic.", 1),
        ("`.unwrap()` is slow; `.expect()` is fine.", 1),
        ("Tests may use `.unwrap_or()`.", 1),
    ],
)
def test_leave_in_another_section_stops_a_draft(repo, other, count):
    text = f"# A\n\n## One\n\n- {other}\n\n## Two\n\nUse `safe_lock` (never `.unwrap()`).\n"
    committed(repo, {"AGENTS.md": text})
    assert len(offered(repo)) == count


def test_a_file_that_must_not_be_committed_is_never_content(repo):
    text = "NEVER commit `composer.lock`."
    assert not drafter(repo)(text)
    committed(repo, {".gitignore": "composer.lock\n*.log\n"})
    (rule,) = drafter(repo)(text)
    assert re.search(rule.forbid["command"], "git add -f composer.lock")
    assert not drafter(repo)("Never commit `console.log`.")
    assert drafter(repo)("Never commit `console.log` statements.")[0].forbid == LOG


@pytest.mark.parametrize(
    "text",
    [
        "Never use untyped parameters like `$value` or `{value}`.",
        "Do not call `MockXxx()`.",
        "Never use `const double myConstant = ...`.",
    ],
)
def test_a_placeholder_gets_no_draft(repo, text):
    assert not drafter(repo)(text)


def test_a_narrowed_prohibition_is_drafted_whole_or_not_at_all(repo):
    text = "Do not use `Query.of(context)` or `Query.maybeOf(context)` to read one field."
    assert drafter(repo)(text)[0].forbid["content"].count("Query") == 2
    committed(repo, {"src/app.ts": "Query.of(context)"})
    assert not drafter(repo)(text)


def test_a_dot_in_code_does_not_end_a_title(repo):
    for text, title in [
        ("Never run `git checkout .` or `git restore .`. It loses work.", "or git restore ."),
        ("**NEVER run `git checkout .`** here.", "git checkout . here"),
    ]:
        assert drafter(repo)(text)[0].headline.endswith(title)


def test_a_plain_word_and_an_option_that_goes_in_a_file_get_no_draft(repo):
    drafted = drafter(repo)
    assert not drafted("Never use `latest`, or a floating branch.")
    assert not drafted("Never add `--allow-unsigned` to the service's wiring.")
    assert drafted("Never use `--allow-unsigned`.")


def test_a_draft_names_what_it_leaves_out(repo):
    drafted = drafter(repo)
    (rule,) = drafted("Do not use `python`, `pip`, `pytest`.")
    assert rule.why == "The pattern leaves out `python`, `pytest`."
    (rule,) = drafted("Never use `console.log` or `alert`.")
    assert rule.why == "The pattern leaves out `alert`."
    assert not drafted("Never use `console.log` or `console.dir`.")[0].why


def test_a_star_is_a_wildcard_or_gives_no_draft(repo):
    drafted = drafter(repo)
    for name, code in [
        ("use*Store", "useCartStore()"),
        ("Must*()", "MustParse(a)"),
        ("api.*.raw", "api.users.raw"),
        ("*_unsafe", "read_unsafe(a)"),
        ("**kwargs", "def a(**kwargs):"),
    ]:
        (rule,) = drafted(f"Never use `{name}`.")
        assert rules.broken_by_text(rule, "", code), name
    assert not drafted("No `*ForSetup` functions.")


def test_a_draft_says_what_passing_over_comments_leaves_out(repo):
    committed(repo, {"AGENTS.md": "# A\n\nNever use `console.log`.\n"})
    assert "only mention it, which leaves out nothing here" in repo.run("check").stdout
    committed(repo, {"src/app.ts": "// console.log(a)\n"})
    said = repo.run("check").stdout
    assert "caught 0 of" in said and "leaves out 1 commit and 1 file." in said
    (id,) = accept_all(repo)
    assert repo.json("check", "--diff", "HEAD~1..HEAD") == []
    repo.run("edit", id, "--forbid-content", LOG["content"] + rules.COMMENTS_TOO)
    assert [f["kind"] for f in repo.json("check", "--diff", "HEAD~1..HEAD")] == ["warning"]
