import json

import pytest

from support.documents import committed, id_of


def test_an_accepted_rule_speaks_only_when_it_is_broken(repo, agent):
    committed(repo, {"AGENTS.md": "# Rules\n\nNever edit `web/`.\n"})
    repo.add("Use pnpm, not npm.")
    repo.run("sync", "--to", "agents")
    health = repo.memory().health
    web, npm = (health.accept_rule(draft).entries[0].id for draft in health.drafted_rules())
    assert repo.json("check") == []
    for text in (repo.run("slice", "web").stdout, repo.read("AGENTS.md")):
        assert text.count("Use pnpm") == text.count("Never edit") == 1
    assert not (repo.root / "web/AGENTS.md").exists()
    assert not agent.denial("Bash", command="npm install")
    for id in (web, npm):
        repo.run("edit", id, "--enforce", "block")
    assert "Use pnpm, not npm." in agent.denial("Bash", command="npm install")
    assert "Never edit" in agent.denial("Bash", command="rm -r web")


def blocking(repo, *sentences):
    files = {"gradlew": "", "bin/deploy.sh": "", "a.py": "", "a.ts": ""}
    text = "# Rules\n\n" + "".join(f"- {sentence}\n" for sentence in sentences)
    committed(repo, files | {"AGENTS.md": text})
    health = repo.memory().health
    ids = [health.accept_rule(draft).entries[0].id for draft in health.drafted_rules()]
    assert len(ids) == len(sentences)
    for id in ids:
        repo.run("edit", id, "--enforce", "block")


def verdict(agent, tool="Bash", **arguments):
    said = json.dumps(agent.raw("PreToolUse", tool_name=tool, tool_input=arguments))
    return "denied" if '"deny"' in said else "warned" if "Warning" in said else "passed"


def holds(agent, **expected):
    wanted = {command: name for name, commands in expected.items() for command in commands}
    assert {command: verdict(agent, command=command) for command in wanted} == wanted


def test_a_drafted_command_is_denied_however_it_is_spelled(repo, agent):
    commands = (
        *("./gradlew clean", "docker compose down", "gh release create", "git push --force"),
        *("rm -rf", "git add -A", "bin/deploy.sh", "tool db reset", "make clean"),
        *("npx kit push", "git tag -a", "npm install", "tool wipe -f", "./ship.ps1 now"),
    )
    blocking(repo, "Never use `git commit --no-verify`.", *(f"Never run `{c}`." for c in commands))
    holds(
        agent,
        denied=(
            *("./gradlew --no-daemon clean", "bash gradlew clean", "sh -e ./gradlew -q clean"),
            *("docker compose -f a.yml down", "sudo docker -H h compose --profile=a -p b down -v"),
            *("gh -R o/r release create v1", "gh release --repo o/r create", "make -j4 clean"),
            *("git push -fu origin x", "git -C . push origin x -uf", "git add --all"),
            *("git commit -n -m x", "git commit -anm 'a b'", "git commit -n -m --help"),
            *("rm -fr a", "rm -R -v --force a", "rm -rf -- --help", "bash bin/deploy.sh"),
            *("pwsh -NoProfile -File './ship.ps1' now", "powershell -ep Bypass '.\\ship.ps1' now"),
            "gh release create --help; gh release create",
            *("npx -y kit push", "npx --yes kit@latest push", "npm i zod"),
            *("git tag -am 'Release 1' v1", "git tag --annotate v1"),
        ),
        warned=(
            *("tool --env test db reset", "tool db -q reset", "bin/deploy.sh --help"),
            *("tool wipe -qf", "docker compose run web down", "tool db seed reset"),
            *("npx kit --env a push", "bash gradlew test clean", "lando rm -rf a"),
            "npx -p kit other push",
        ),
        passed=(
            *("npx -y kit pull", "git tag -sm -a v1", "npm init"),
            *("./gradlew -x clean build", "./gradlew -m clean", "bash -n gradlew clean"),
            *("docker run img down", "docker compose -p down up", "docker compose --dry-run down"),
            *("docker compose -f a.yml", "make -sn clean"),
            *("gh release create --help", "gh -R o/r release create --help", "gh release list"),
            *("git push --no-verify", "git push --force --help", "git push -nf", "git push -of"),
            *("git push -u --force-with-lease", "git log -n 5", "git commit -m -n", "git add -nA"),
            *("git commit -mn", "git commit -uno", "git commit -- -n", "git commit -F -n"),
            *(
                "rm -r a",
                "rm -f -- -r",
                "cat bin/deploy.sh",
                "make -C a clean",
            ),
        ),
    )


def test_a_plain_breach_never_passes_in_silence(repo, agent):
    blocking(
        repo,
        "Never run `git checkout .` or `git restore .`.",
        "Never invoke `phpunit` / `phpstan` directly.",
        "Never run `bin/deploy.sh`; use `ship --via bin/deploy.sh`.",
        *(f"Never run `{c}`." for c in ("git push", "pip install", "manage.py flush", "rm -rf")),
        "Never run `git checkout main`.",
    )
    holds(
        agent,
        denied=(
            *("git checkout -- .", "git restore -- .", "php vendor/bin/phpunit"),
            *("php -d x=1 vendor/bin/phpstan analyse", "composer exec phpunit"),
            *("composer exec -- phpunit -v", "python3 -W ignore manage.py flush"),
            *("node -r a bin/deploy.sh", "ruby -I lib bin/deploy.sh", "perl -w bin/deploy.sh"),
        ),
        warned=(
            *("git checkout HEAD -- .", "git checkout -f .", "git restore --staged --worktree ."),
            *("ddev exec vendor/bin/phpunit", "strace -f git -C a push", "git checkout -- main"),
            *("docker compose run web python manage.py --no-input flush", "lando pip install a"),
        ),
        passed=(
            *("grep -r phpunit .", "cat vendor/bin/phpunit", "man phpunit", "echo git push"),
            *("git log -- bin/deploy.sh", "git add bin/deploy.sh", "git stash push", "ls phpunit"),
            *("git commit -m phpunit", "git checkout -- a.py", "git rm -rf a", "uv pip install a"),
            *("php -l vendor/bin/phpunit", "php vendor/bin/phpunit --help", "head bin/deploy.sh"),
            *("ship --via bin/deploy.sh", "tool --title 'run phpunit'", "git checkout -b a"),
            "git -C . stash push",
            *("cp phpunit.xml a", "sed -n 1p bin/deploy.sh", "which phpunit", "git diff ."),
            *("python manage.py migrate", "gh pr create -t phpunit", "composer install"),
            *("cd phpunit", "find . -name phpunit", "test -f bin/deploy.sh", "git status"),
        ),
    )


def test_a_spelling_that_the_instructions_prefer_is_not_denied(repo, agent):
    blocking(
        repo,
        "Never run `docker compose up`. Use `docker compose -f dev.yml up`.",
        "Never run `bin/deploy.sh`. Use `bash bin/deploy.sh`.",
        "Never run `phpstan`. Use `php -d x=1 vendor/bin/phpstan`.",
    )
    holds(
        agent,
        denied=("docker compose up", "bin/deploy.sh", "phpstan"),
        passed=("docker compose -f dev.yml up", "bash bin/deploy.sh", "php -d x=1 bin/phpstan"),
    )


def test_a_written_pattern_denies_another_spelling_only_if_it_asks_to(repo, agent):
    for pattern in ("^gh pr merge", "^kubectl (?!-n)", "^npx", "^git push --force(?#any spelling)"):
        repo.add(f"Not {pattern}", "--forbid-command", pattern)
    holds(
        agent,
        denied=("gh pr merge", "kubectl get a", "git push -fu a", "npx gh --help"),
        warned=("gh -R o/r pr merge",),
        passed=("kubectl -n a get b", "sudo /bin/gh pr merge --help"),
    )


def test_a_comment_breaks_only_a_rule_that_is_about_comments(repo, agent):
    python = ("shell=True", "# type: ignore", "os.system()")
    script = ("console.log", "@ts-ignore", "// TODO", "eslint-disable")
    blocking(
        repo,
        *(f"Never use `{name}` in Python." for name in python),
        *(f"Never use `{name}` in TypeScript." for name in script),
    )
    wanted = {
        ("a.py", "a = 1\n    # never shell=True\n"): "passed",
        ("a.py", "# os.system(a)"): "passed",
        ("a.py", "# never shell=True\nrun(a, shell=True)"): "denied",
        ("a.py", "run(a, shell=True)  # needed"): "denied",
        ("a.py", "run('a')  # not shell=True"): "passed",
        ("a.py", "run('a # b', shell=True)"): "denied",
        ("a.py", "a = b  # type: ignore"): "denied",
        ("a.ts", "log(a) // not console.log"): "passed",
        ("a.ts", "get('a // b', console.log)"): "denied",
        ("a.ts", "log(a) // @ts-ignore"): "denied",
        ("a.py", "# type: ignore"): "denied",
        ("a.ts", "// no console.log\n/* console.log */\n/**\n * console.log\n */"): "passed",
        ("a.ts", "/* debug */ console.log(a)"): "denied",
        ("a.ts", "  #log = console.log"): "denied",
        ("a.ts", "// @ts-ignore"): "denied",
        ("a.ts", "  // TODO: later"): "denied",
        ("a.ts", "/* eslint-disable */"): "denied",
    }
    assert {k: verdict(agent, "Write", file_path=k[0], content=k[1]) for k in wanted} == wanted


def test_the_agent_gets_the_sentence_and_not_the_maintainers_caveat(repo, agent):
    blocking(repo, sentence := "Never use `os.getcwd()` for git paths.")
    said = agent.denial("Write", file_path="a.py", content="os.getcwd()")
    assert "may break" in said and "pattern" not in said
    assert said.endswith(f"{sentence}\nIt holds only in the case that it names.")


def test_the_agent_is_not_told_which_names_a_rule_leaves_out(repo, agent):
    blocking(repo, "Do not use `pip` or `pytest`.")
    assert "leaves out" in repo.memory().entries()[0].why
    assert "leaves out" not in agent.denial("Bash", command="pip install a")


def test_a_marker_is_forbidden_in_the_comments_where_it_is_written(repo, agent):
    blocking(repo, "Never use `+mergeKey`.", "Never use `SkipCheck`.", "Never use `.unwrap()`.")
    wanted = {
        "\t// +mergeKey=type": "denied",
        "//+mergeKey": "denied",
        "/* +listed +mergeKey */": "denied",
        "// +gen:SkipCheck": "denied",
        "//gen:SkipCheck": "denied",
        "// SkipCheck is not for us": "passed",
        "/// `SkipCheck`, (SkipCheck), *SkipCheck*, Flag::SkipCheck": "passed",
        "//   .unwrap()": "passed",
    }
    assert {k: verdict(agent, "Write", file_path="a.ts", content=k) for k in wanted} == wanted


def test_a_command_holds_from_the_folder_that_its_files_globs_start_from(repo, agent):
    rule = "---\napplyTo: '{}'\n---\n\n# Build\n\n- Never run `{}`.\n".format
    files = {
        ".github/instructions/a.instructions.md": rule("**/*.java", "mvn deploy"),
        ".github/instructions/b.instructions.md": rule("api/src/**", "mvn release"),
        "api/.github/instructions/c.instructions.md": rule("src/*.java", "mvn clean"),
        ".github/instructions/d.instructions.md": rule("ui/src/**", "vite preview"),
        "ui/package.json": "{}",
        "ui/src/a.ts": "",
    }
    committed(repo, files | {"api/src/A.java": "class A {}\n"})
    health = repo.memory().health
    for draft in health.drafted_rules():
        repo.run("edit", health.accept_rule(draft).entries[0].id, "--enforce", "block")
    holds(
        agent,
        denied=("mvn deploy", "cd api && mvn deploy", "mvn release", "cd api && mvn clean"),
        passed=("mvn clean",),
    )
    holds(agent, denied=("cd ui && vite preview",), passed=("vite preview",))


def test_the_agent_gets_the_whole_item_that_the_words_came_from(repo, agent):
    item = "`gen/` is built by `make client`. Never edit it by hand. Change the schema."
    long = "It is slow. " * 70 + "Never run `tool wipe`. Run `tool tidy`. " + "It is old. " * 70
    committed(repo, {"gen/a.ts": "", "AGENTS.md": f"# A\n\n- {item}\n- Be brief.\n\n{long}\n"})
    repo.run("check", "--fix")
    repo.run("approve", "--all")
    for rule in repo.memory().entries():
        assert rule.label in ("Never edit it by hand", "Never run tool wipe")
        repo.run("edit", rule.id, "--enforce", "block")
    assert agent.denial("Write", file_path="gen/a.ts", content="a").endswith(f".\n{item}")
    said = agent.denial("Bash", command="tool wipe")
    assert "slow. Never run `tool wipe`. Run `tool tidy`." in said and len(said) < 1200
    assert repo.json("check") == []


@pytest.mark.parametrize("is_section", [False, True])
def test_a_drafted_rule_moves_with_its_words(repo, agent, is_section):
    words = "Never use `console.log`. Never edit `gen/`."
    files = {"web/a.ts": "", "services/a.ts": "", "web/gen/a.ts": ""}
    committed(repo, files | ({"web/AGENTS.md": f"## Code\n\n{words}\n"} if is_section else {}))
    id = id_of(repo, "Code") if is_section else repo.add(words, "--scope", "web")
    health = repo.memory().health
    for draft in health.drafted_rules():
        repo.run("edit", health.accept_rule(draft).entries[0].id, "--enforce", "block")
    assert "moved with its words" in repo.run("rescope", id, "--to", "services").output

    def denied():
        paths = ("web/a.ts", "services/a.ts", "web/gen/a.ts")
        return [p for p in paths if agent.denial("Write", file_path=p, content="console.log(1)")]

    assert denied() == ["services/a.ts", "web/gen/a.ts"]
    repo.run("undo")
    assert denied() == ["web/a.ts", "web/gen/a.ts"]


def test_a_scoped_command_rule_sees_a_path_that_is_yet_to_be_made(repo, agent):
    repo.add("Copy an example.", "--scope", "web", "--forbid-command", "^cargo new")
    holds(
        agent,
        denied=("cargo new ./web/a", f"cargo new {repo.root.as_posix()}/web/a/"),
        warned=("cargo new web/a",),
        passed=("cargo new a", "cargo new services/a", "cargo new webs/a"),
    )
