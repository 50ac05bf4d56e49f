import shutil
import subprocess
import sys

import pytest

TEXT = "one two  \r\n\nab abc a+b (x) a|b\nTime.now $5 ^ [y]\nlast"
EXACT = [
    *("sed s/o/0/", "sed s/O/0/gI", "sed '2d;$s/$/!/'", "sed -e /ab/d -e 's,t,&&,g'", "sed '$d'"),
    *(r"sed 's/\(a\)\(b*\)/\2\1/g'", r"sed -E 's/(Time)\.(now)/\2\n\1/'", "sed 's/b*/-/g'"),
    *("sed 's/a+b (x) a|b/z/'", "sed 's/[[:space:]]*$//'", r"sed 's/\<a\>/\&/g'"),
    *("sed 's/$5 ^/z/'", "sed 's/[][]/z/g'", "sed -E 's/one|two/n/g'", "sed '/none/a more'"),
    *(r"perl -pe 's/(\w+)\.now/$1&/'", r"perl -pe 's/\s+$//'", "perl -pe 's/a.*?c/z/gi'"),
]
INEXACT = [
    *("sed -E 's/ab|abc/z/g'", r"sed 's/o/\U&/'", "sed -n p", "sed y/a/b/", "sed 1,2d", "sed 1!d"),
    *("sed s/o/0/2", "sed 's/(/$x/;N'", "perl -pe 's/o/$x/'", "perl -pe 's/o/1+1/e'", "awk 1"),
]


@pytest.mark.skipif(sys.platform != "linux" or not shutil.which("perl"), reason="needs GNU sed")
def test_a_result_is_that_of_the_real_program(small, bash):
    (small.root / "f").write_bytes(TEXT.encode())
    for command in EXACT:
        real = subprocess.check_output(f"{command} f", shell=True, cwd=small.root).decode()
        assert bash.added(f"{command} f > g") == {"g": real}, command


def test_anything_else_is_unknown(small, bash):
    small.write("f", TEXT)
    assert [command for command in INEXACT if bash.added(f"{command} f > g")["g"]] == []
