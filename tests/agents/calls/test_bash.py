import re
import time

import pytest

DIFF = "--- a/gen/a.py\n+++ b/gen/a.py\n@@ -1 +1 @@\n-x\n+y\n"
WRITES = {
    "a >f 2>g; b >>h &>i; c &>>j >|k; d >&l 3>m; e <>n; >o": "f g h i j k l m n o",
    "a 2>&1 >&2 2>&- <f; [ a \\> b ]; [[ a > b ]]; ((a > b)); echo '>' c": "",
    "cp 2>/dev/null docs/a.md gen": "gen/a.md",
    "cp docs/a.md >/dev/null gen/c": "gen/c",
    "cd gen && ls > f | cat; rm g": "gen/f gen/g",
    "(cd gen); cd docs | cat; cd web & x=$(cd gen); rm f": "f",
    "cd gen; cd ../docs; cd -; rm f": "gen/f",
    "pushd gen; pushd ../docs; popd; rm f; popd; rm g": "g gen/f",
    "cd gen || exit 1; { cd ..; rm f; } > g": "f gen/g",
    'cd "$X"; rm f; cd $(mktemp -d); rm g; cd; rm h': "",
    "if a; then cd gen; rm f; else rm g; fi; rm h": "g gen/f",
    "a || cd gen; rm f": "",
    'for f in gen/*; do [ "$f" = gen/a.py ] && continue; rm "$f"; done; rm g': "g gen/b.txt",
    "for f in a b.c d; do if [[ $f == *.c ]]; then break; fi; rm $f; done; rm g": "a g",
    "for f in a b.c d; do case $f in *.c|d) continue;; esac; rm $f; done": "a",
    "for f in a b; do x && continue; [ $y = a ] && break; rm $f; done": "a b",
    "[ -f gen/a.py ] || touch f; test -d no && rm g || rm h; ! [ -e no ] || rm i": "h",
    "if [ ! -d gen ]; then rm f; elif [ -n '' ]; then rm g; else rm h; fi": "h",
    "if x; then rm f; elif [ a != a ]; then rm g; else rm h; fi": "f h",
    "rm -r gen; [ -f gen/a.py ] || touch f; make; [ -f no ] && rm g": "f g gen",
    "(exit); a=$(exit); f() { return; rm f; }; f; x || exit; rm g; exit; rm h": "g",
    "[ a = b ] && a | rm f; [ $(rm g) ]; while x; do break; done; rm h": "g h",
    "cd new; rm f": "",
    "mkdir n; cd n; rm f; cd new && rm g": "n/f n/new/g",
    "ls gen/*.py | while read -r f; do rm $f; done": "gen/a.py",
    'd=ge; d+=n; rm "$(dirname $d/a)/$(basename docs/f.c .c)"': "gen/f",
    "echo `a` `rm f`; rm ge\\\nn/g; time { rm h; }": "f gen/g h",
    'cd gen; rm "$(git rev-parse --show-toplevel)/f" $PWD/g `pwd`/h': "f gen/g gen/h",
    'd=gen; export e="$d/x y"; rm ${d}/f "$e" $UNSET/g': "gen/f gen/x y",
    "d=gen true; (e=gen); f=gen; read f; rm $d/a $e/b $f/c": "",
    'a=(f "g h"); rm "${a[@]}"': "f g h",
    'for f in gen/*.py x; do mv "$f" "${f%.py}.c"; done': "gen/a.c gen/a.py x x.c",
    "rm gen/{c,d{1..2}} 'gen/{e,f}' gen/*.txt gen/*.no": "gen/b.txt gen/c gen/d1 gen/d2 gen/{e,f}",
    "rm gen/$name": "gen",
    'f() { rm "$1"; f x; }; g() { rm y; }; f gen/a.py': "gen/a.py",
    "case $x in a) rm f;; *) rm g;; esac; while a; do rm h; done": "f g h",
    "a | b | c\nrm f\nls > g": "f g",
    "<<A cat <<B >f\nrm x\nA\nrm y\nB\nrm g": "f g",
    "ls\n\\rm f": "f",
    "cat > f <<E; rm g\nrm h\nE\nrm i": "f g i",
    "cat > f <<A && cat > g <<'B'\nrm x\nA\nBy\nrm y\nB\nrm h": "f g h",
    "cat <<E\n  $(rm f) `rm g` \\$(rm h)\nE\ncat <<'E'\n$(rm i)\nE": "f g",
    "rm f\necho 'open\nrm g": "f",
    "rm f; if then": "",
    "rm f\n)": "f",
    "rm f\n\n# c\n(": "f",
    "cd gen\nif a; then\nrm f\nfi\nrm g\n)": "gen/f gen/g",
    "rm f &&\n)": "",
    "rm f \\\n)": "",
    "if a; then\nrm f\n)": "",
    "echo '\nrm f\n' )": "",
    "cp -t gen docs/a.md; cp --target-directory=web f; cp -T f docs": "docs gen/a.md web/f",
    "cp gen web; rm gen; cp -n f gen/a.py; mkdir n; cp f n": "n/f",
    "mv docs/a.md gen/; install -m 644 f gen/c; ln -s ../f gen/d": "docs/a.md gen/a.md gen/c gen/d",
    "rsync -a docs/ web; rsync -an docs gen; rsync -a docs host:gen": "web",
    "sed -i.bak -e s/a/b/ f; sed -Ei '' s/a/b/ g; sed -n p h; sed --in-place 1d i": "f g i",
    "perl -pi -e 1 f; perl -Ilib -ne print g; perl -Mstrict -e 1 h; perl -0777 -i -pe 1 i": "f i",
    "awk -i inplace 1 f; awk -i lib 1 g; sort -o h i": "f h",
    "a | tee -a f g; dd if=h of=i; truncate -s 0 j; touch -r k l": "f g i j l",
    "curl -sSLo f u; curl -o - u; wget -O g u; tar -C gen -xf t; tar czf h docs": "f g gen h",
    "find . -name '*.txt' -delete; find gen -name '*.pyc' -delete": "gen/b.txt",
    "find . -path ./gen -prune -o -name 'a.*' -exec sed -i 1d {} +": "docs/a.md",
    "find gen -type f ! -name '*.py' -print0 | xargs -0 rm": "gen/b.txt",
    "find gen -mtime +3 -delete": "gen",
    "echo f g | xargs -n1 rm; echo h | xargs -I% cp x gen/%; a | xargs rm": "f g gen/h",
    "git -C gen rm a.py; git rm --cached f; git mv g h": "g gen/a.py h",
    "git ls-files gen | xargs sed -i s/x/y/; rm $(git ls-files -m)": "gen/a.py gen/b.txt",
    "git rm '*.txt'": "*.txt gen/b.txt",
    "git checkout main -- f; git checkout gen/a.py; git restore -s main g": "f g gen/a.py",
    "git checkout main; git checkout -b gen; git restore --staged f": "",
    f"git apply <<E\n{DIFF}E\ngit apply --check f": "gen/a.py",
    f"cat > /tmp/p <<E\n{DIFF}E\npatch -p1 < /tmp/p": "gen/a.py",
    "apply_patch <<'E'\n*** Begin Patch\n*** Delete File: f\n*** End Patch\nE": "f",
    "echo '*** Begin Patch\n*** Delete File: f'": "",
    "sudo -u me env -C gen A=1 timeout 5 /bin/rm f; command -v rm g": "gen/f",
    'sh -c \'cd gen; rm "$1"\' _ f; eval "cd docs"; rm g; ssh host "rm h"': "docs/g gen/f",
    "sh -c \"rm '$x/f' g\"; docker exec c sh -c 'rm h'": "g",
    "pwsh -Command 'Remove-Item gen\\a.py'": "gen/a.py",
}


def test_what_is_written(bash):
    assert {text: bash.written(text) for text in WRITES} == WRITES


def test_checking_out_an_older_tree_writes_what_differs(small, bash):
    small.write("gen/a.py", "changed")
    small.write("gen/new.py", "")
    small.commit()
    assert bash.written("git checkout HEAD~1 -- .") == ". gen/a.py"


def test_git_is_asked_what_a_folder_holds(small, bash):
    small.write("gen/a.py", "changed")
    small.write("gen/new.py", "")
    small.write("fresh/new.py", "")
    assert bash.written("git checkout .") == ". gen/a.py"
    assert bash.written("cd gen; git restore .") == "gen gen/a.py"
    assert bash.written("git clean -f") == "gen/new.py"
    assert bash.written("git clean -fd") == "fresh gen/new.py"
    assert bash.written("git clean -fdn; git clean -fd docs; git checkout docs") == "docs"


@pytest.mark.parametrize(
    ("text", "added"),
    [
        ("echo a > f; echo b; printf '%s!\\n' c d >> g", {"f": "a\n", "g": "c!\nd!\n"}),
        ("cat > f <<A\na\nA\ncat <<-B | tee g\n\tb\n\tB", {"f": "a\n", "g": "b\n"}),
        ('v=1; cat > f <<E\n"$v"\n $w\nE', {"f": '"1"\n \0\n'}),
        ("{ echo a; cat docs/a.md; } > f; cat <<< b > g", {"f": "a\nx\n", "g": "b\n"}),
        ("echo a | grep -v a > f; echo b 2> g", {"f": "", "g": ""}),
        ("python3 - > f <<E\nfloat(1)\nE", {"f": ""}),
        ("echo a > f; cp f g", {"f": "a\n", "g": "a\n"}),
        ("sed -i -e '/a/d' -e '1,2s|b|c\\(|g; $a d' f", {"f": "c(d"}),
    ],
)
def test_each_file_gets_only_its_own_text(bash, text, added):
    assert bash.added(text) == added


RUNS = [
    "docker exec c bash -lc 'pip install x'",
    *("pip install x", "python3 -m pip install x", "'pip' \"install\" x", "pip  \\\n install x"),
    *("sudo -H pip install x", "A=1 env B=2 pip install x", "cat f | xargs pip install"),
    *("uv run --with y pip install x", ".venv/bin/pip install x", "bash -lc 'pip install x'"),
    *("eval 'pip install x'", 'echo "$(pip install x)"', "x=`pip install x`", "a <(pip install x)"),
    *("sh <<E\npip install x\nE", "cat <<E | sudo bash\npip install x\nE", "p=pip; $p install x"),
    *("echo pip install x | sh", "bash <<< 'pip install x'", "find . -exec pip install {} \\;"),
    *("echo 'pip install x' > s; sh s", "if ! pip install x; then a; fi", "time (pip install x)"),
]
MENTIONS = [
    *("# pip install x\nls", "echo pip install x", "cat <<E\npip install x\nE", "x='pip install'"),
    *("git commit -m 'pip install x'", "git log -S'pip install'", "any --flag='pip install x'"),
    *("sed -i 's/pip install/uv/' f", "a | xargs grep 'pip install'", "echo 'pip install"),
    *("git commit -m \"$(cat <<'E'\nit's\npip install x\nE\n)\"", "f() { pip install x; }"),
]


def test_commands_are_told_from_mentions(bash):
    assert [t for t in RUNS if not any(n.startswith("pip install") for n in bash.lines(t))] == []
    assert [t for t in MENTIONS if any("pip install" in n for n in bash.lines(t))] == []


@pytest.mark.parametrize(
    ("pattern", "matching", "other"),
    [
        (r"curl .*\| *sh", "curl -s 'u?a'|sudo sh", "curl -d 'a | sh' u"),
        (
            "--no-verify",
            'git commit "--no-verify"',
            "grep -e --no-verify; git commit -m --no-verify",
        ),
        ("git push.*--force", "git -C . push a --force", "git push && rm --force a"),
        (r"> */etc/", "echo a >/etc/b", "echo '> /etc/b'"),
        (r"rm -rf (~|\$HOME|\*)", 'rm -rf "$HOME"', "rm -rf a"),
        (r"bash <\(curl", "bash <(curl u)", "echo 'bash <(curl u)'"),
        ("^pip3? install", "sudo python3 -m pip install x", "uv pip install x"),
        ("^HUSKY=0", "HUSKY=0 git commit", "echo HUSKY=0"),
    ],
)
def test_patterns_see_flags_and_operators(bash, pattern, matching, other):
    assert any(re.search(pattern, line) for line in bash.lines(matching))
    assert not any(re.search(pattern, line) for line in bash.lines(other))


def test_runaway_scripts_end_and_keep_what_is_sure(bash):
    loops = "for a in {1..99}; do " * 5 + ":" + "; done" * 5
    for rest in (
        loops,
        "echo " + "{a,b}" * 40,
        "a=xx; " + "a=$a$a; " * 60,
        "$(" * 900 + "a" + ")" * 900,
    ):
        assert bash.written(f"rm f\n{rest}") == "f"
    assert bash.written("true && " * 3000 + "rm f") == "f"


@pytest.mark.parametrize("stray", [")", "a)", "|>", ");", "<"])
def test_a_long_run_of_stray_operators_is_read_quickly(bash, stray):
    began = time.process_time()
    assert bash.written(f"rm f\n{stray * 100_000}\nrm g") == "f"
    assert time.process_time() - began < 2


@pytest.mark.parametrize("command", ["echo '{}'", "# {}", "cat <<E\n{}\nE", "a <<E | a; b\n{}\nE"])
def test_such_a_run_in_text_hides_no_command(bash, command):
    assert bash.written(command.format("$a)" * 3000) + "\nrm f") == "f"
