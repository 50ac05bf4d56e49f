import pytest

from memtui.store.text.secrets import Redactor

# Put together here, so that no scanner takes this file for a leak.
NOISE = "q7Zr4Lm9Xt2Vb8Nc5Kd3Hs6Wf1Jp0Gy4Ae7U"
PEM = "-----BEGIN RSA " + "PRIVATE KEY-----"


@pytest.mark.parametrize(
    ("text", "secret"),
    [
        *(
            (f"use {prefix}{{}} here", NOISE)
            for prefix in (
                *("ghp_", "github_pat_", "glpat-", "sk-ant-api03-", "sk-proj-", "sk-", "xoxb-12-"),
                *("sk_live_", "AIza", "npm_", "hf_", "pypi-Ag", "Authorization: Bearer "),
            )
        ),
        ("AKIA{}", "Q7ZR4LM9XT2VB8NC"),
        ("eyJhbGciOiJIUzI1.eyJzdWIiOiIxMjM0.{}", NOISE),
        (PEM + "\n{}\n" + PEM.replace("BEGIN", "END"), NOISE),
        (PEM + "\n{}", NOISE),
        ("postgres://app:{}@db.internal:5432/x", "hunter"),
        ("redis://:{}@cache", "p@ss!w0rd"),
        ("DB_PASSWORD={}", "swordfish"),
        ("export AWS_SECRET_ACCESS_KEY={}", NOISE + "/+ab"),
        ('{{"password": "{}"}}', "correct horse"),
        ("apiKey: '{}'", NOISE),
        ("password: {}", "hunter2"),
        ("The password is {}.", "Tr0ub4dor"),
        ("the key sk-lf-{} works", "1a2b3c4d-1111-2222-3333-444455556666"),
        ("curl -s -u admin:{} https://x.test", "Hunter2x9"),
        ("redis-cli -h cache -a {} ping", "opensesame"),
        ("mysql -u root -p{} shop", "swordfish"),
        ("docker login -u ci -p '{}'", "swordfish"),
        ("数据库密码是 {}，别外传", "Qw8rT5yU2iO9"),
        ("パスワード：{}です", "Zx7cV4bN1mL0"),
        ("password：{}", "Qw8rT5yU2iO9"),
        ("mysql --password {}", "s3cr3tpw"),
        ("https://x.test/?token=abc&api_key={}&page=2", NOISE),
        ("a <private>{}\nmore</private> b", "my salary"),
        ("<PRIVATE>x<private>y</private>{}</PRIVATE>", "nested"),
        ("a <private>{}", "never closed"),
    ],
)
def test_secrets_go_and_are_named(text, secret):
    redactor = Redactor()
    clean = redactor.text(text.format(secret))
    assert secret not in clean and "[redacted " in clean
    assert redactor.report().startswith("Redacted: ")
    assert Redactor().text(clean) == clean


@pytest.mark.parametrize(
    "text",
    [
        "Fixed in 3f786850e387550fdab836ed7e6dc881de23001b and 9c1185a.",
        "id 123e4567-e89b-12d3-a456-426614174000",
        "API_KEY=your-api-key-here PASSWORD=<password> TOKEN=${GITHUB_TOKEN} SECRET=$SECRET",
        "postgres://user:password@localhost:5432/db and postgres://u:${PW}@h/db",
        "https://example.com:8080/@scope/pkg and git@example.com:a/b.git",
        "The password is hashed with bcrypt. Password: required. The token is base64-encoded.",
        "Secret: never log it. Token: expires after 15min. max_token=4096",
        'password = os.environ["DB_PASSWORD"]; token = get_token(user2); api_key=settings.key',
        "def login(password: str, token: Token | None = None)",
        "task-runner-with-a-rather-long-name and sk-learn",
        "ghp_" + "x" * 36,
        "curl -u user:$TOKEN x; mysql -p shop; mysql --port=3306; mkdir -p a; sk-my-long-branch-2",
        "docker run --name mongo -p 27017:27017 mongo; sshpass -e ssh -p 2222 h; mysql -proot",
        "For mysql use `mvn -pl db test`. See http://wiki/x then `docker run -u 1000:1000 app`",
        "密码是必填的。パスワードはbcryptでハッシュ化する。令牌：JWT",
        "Wrap it in `<private>` tags.",
        "Send a Bearer authentication-header-value",
        r"password\s*=\s*['\"].+['\"]",
        "secret: config/prod2/secret.yml",
    ],
)
def test_ordinary_text_stays(text):
    assert Redactor().text(text) == text


def test_personal_data_goes_from_text_without_spaces():
    text = "卡号4111111111111111，电话13812345678，メールはada@example.comです"
    assert Redactor(personal=True).text(text) == (
        "卡号[redacted card number]，电话[redacted phone number]，"
        "メールは[redacted e-mail address]です"
    )
