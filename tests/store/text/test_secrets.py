import base64
import json
import random

import pytest
from hypothesis import given

from memtui.store.text.secrets import (
    Redactor,
    has_redactions,
    redactions,
    sure,
    without_private,
    without_sure,
)
from support import secret_forms
from support.strategies import examples, joined

# Put together here, so that no scanner takes this file for a leak.
NOISE = "q7Zr4Lm9Xt2Vb8Nc5Kd3Hs6Wf1Jp0Gy4Ae7U"
PEM = "-----BEGIN RSA " + "PRIVATE KEY-----"
KEY_BODY = base64.b64encode(random.Random(1).randbytes(48)).decode()
HASH = "3f786850e387550fdab836ed7e6dc881de23001b"
PIECES = [
    *("password", "API_KEY", "token", "auth", "密码是", " is ", "=", ": ", " ", " ", "\n", "\0"),
    *("'", '"', "`", "```", "\\", "(", ")", ",", "@db/", "://a:", " -p", "İ", "\ud800", "a@b.cc"),
    *("<private>", "</private>", "[redacted ", "[redacted secret]", "ghp_", PEM, NOISE, HASH),
    *("x9#Kq2!z", "acorn-badger-candle-ember", "4111111111111111"),
]


def web_token(**claims):
    parts = (json.dumps(part).encode() for part in ({"alg": "HS256"}, claims))
    return ".".join([*(base64.urlsafe_b64encode(p).decode().rstrip("=") for p in parts), NOISE])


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
        ("PKey<Private> and <private>{}</private>", "my salary"),
        ("db:\n  password: {}\n", "swordfish"),
        ("DB_PASSWORD=Summer({}", NOISE),
        ("PUBLIC_DB_PASSWORD_ANDROID={}", "swordfish"),
        ("it printed {} and stopped", NOISE),
        ("TOKEN={}", NOISE * 30),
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
        "INSTA_FORCE_PASS=1 cargo test",
        "Helpers take a `PKey<Private>`, a PKey<Private> or a Key<private>. Keys load once.",
        "```\nlog: <private>\n```\nThe system log hides values.",
        "The signing key is Ed25519, not RSA. The private key is secp256k1.",
        "The password is argon2id hashed.",
        "The design token is color-gray-500. The token is ERC-20 compliant.",
        "Call `connect(password=dbPassword)`.",
        "Use `secret: app-secrets-v2` in the Helm chart.",
        "Local DB is postgres://postgres:postgres@localhost/app",
        "Pin `docker://alpine:3.19@sha256:abcdef0123`",
        f"image: vault@sha256:{HASH}{HASH[:24]} # holds the secrets",
        f"uses: actions/create-app-token@{HASH} # v2",
        f"The token refresh was fixed in {HASH}, and the password reset by commit 9c1185a.",
        f"{HASH} Refresh the token",
        f'"integrity": "sha512-{KEY_BODY}"',
        "Pin jsonwebtoken==9.0.2 and keyring>=24.3.1",
        "password: ${{ secrets.DB }}",
        "Add it as a secret, then:\n\n```yaml\non: push\n```",
        "--- PASS: TestLogin_V2 (0.01s)",
    ],
)
def test_ordinary_text_stays(text):
    assert Redactor().text(text) == text
    assert sure(text) == []


def test_random_secrets_go_wholly_in_every_ordinary_form():
    samples = list(secret_forms.samples(secret_forms.TUNED, random.Random(1), 3))
    missed = [
        text
        for form, _, text, secret in samples
        if not secret_forms.is_gone(secret, form, Redactor().text(text))
    ]
    assert len(missed) <= len(samples) * 0.005, missed


@pytest.mark.parametrize(
    "text",
    [
        "Server=db;Password={};Database=shop",
        '{{"user":"app","password":"{}","port":5432}}',
        "<password>{}</password>",
        "postgres://app:{}@db:5432/shop",
        "Run `make PASSWORD={}` first.",
        "connect(password='{}', port=1)",
    ],
)
def test_only_the_value_goes(text):
    assert Redactor().text(text.format("(x9#K;q2@!z")) == text.format("[redacted password]")


@examples(400)
@given(joined(PIECES, 1, 14))
def test_redacting_is_final_and_keeps_lines(text):
    clean = Redactor(keep_lines=True, personal=True).text(text)
    again = Redactor(personal=True)
    assert (again.text(clean), again.removed) == (clean, [])
    assert clean.count("\n") == text.count("\n")
    assert sure(clean) == sure(without_sure(text)) == []


@pytest.mark.parametrize(
    ("form", "secret", "kind"),
    [
        ("Run it with DB_PASSWORD_STAGING={} set.", NOISE, "password"),
        ("AZURE_OPENAI_KEY={}", HASH[:32], "secret"),
        ('NEXTAUTH_SECRET = "{}"', KEY_BODY, "secret"),
        ("The password is {}.", NOISE, "password"),
        ("postgres://app:{}@db/shop", NOISE, "password"),
        ("Authorization: Bearer {}", web_token(sub="ada", exp=1800000001), "secret"),
        ("use {} here", "ghp_" + NOISE, "GitHub token"),
        ("{}", "AKIA" + "Q7ZR4LM9XT2VB8NC", "AWS access key"),
        ("{}", f"{PEM}\n{KEY_BODY}\n{PEM.replace('BEGIN', 'END')}", "private key"),
    ],
)
def test_a_sure_secret_is_placed_and_alone_replaced(form, secret, kind):
    before = "password: hunter2\n\n"
    text = before + form.format(secret)
    [found] = sure(text)
    assert (found.kind, found.line, text[found.start : found.end]) == (kind, 3, secret)
    assert without_sure(text) == before + form.format(f"[redacted {kind}]")


@pytest.mark.parametrize(
    "text",
    [
        "DB_PASSWORD=hunter2 and password: Tr0ub4dor&3",
        "AKIA" + "IOSFODNN7EXAMPLE",
        f"AWS_SECRET_ACCESS_KEY={NOISE[:30]}EXAMPLEKEY",
        "ghp_" + "abcdefghijklmnopqrstuvwxyz0123456789",
        "ghp_" + "aB3x" * 9,
        "sk-ant-" + "put-the-real-one-in-the-vault",
        "STRIPE_SECRET=sk_" + "test_" + NOISE,
        "API_KEY=a1b2c3d4e5f6g7h8i9j0k1l2",
        f"{PEM}\n...\n{PEM.replace('BEGIN', 'END')}",
        f"NEXT_PUBLIC_API_KEY={NOISE} pageToken={NOISE} cache_key={HASH} token_id={HASH}",
        f"token: 0x{HASH}",
        f"Authorization: Bearer {NOISE}...",
        f'curl -H "Authorization: Bearer {NOISE}..." and API_KEY={NOISE}…',
        f"Use `ghp_{NOISE[:36]}...`.",
        f"{PEM}\n{KEY_BODY[:44].rstrip('=')}...\n{PEM.replace('BEGIN', 'END')}",
        f"The first bad token is {HASH}.",
        f"It prints {web_token(some='thing')} or {NOISE}.",
        f"Bearer {web_token(sub='1234567890', name='A Name')}",
        "secret_key = settings.SECURITY.load_signing_material(rotation_v2)",
    ],
)
def test_a_doubtful_secret_is_not_sure(text):
    assert sure(text) == [] and without_sure(text) == text


@pytest.mark.parametrize(
    ("text", "left"),
    [
        ("a <private>b\n`c`</private> d", "a [redacted private text] d"),
        ("<private>a<private>b</private>c</private>d", "[redacted private text]d"),
        ("<private> a <private>b</private>", "<private> a [redacted private text]"),
        ("a <private>never closed", None),
        ("<Private>a</Private> <PRIVATE>b</PRIVATE>", None),
        ("Write `<private>a</private>`, or `<private>` and `</private>`.", None),
        ("```xml\n<private>true</private>\n```", None),
    ],
)
def test_typed_text_loses_only_closed_private_spans(text, left):
    assert without_private(text) == (left or text)


def test_stand_ins_are_found_again():
    clean = Redactor().text(f"ghp_{NOISE} [redacted by Ada] PASSWORD=swordfish")
    found = [clean[start:end] for start, end in redactions(clean)]
    assert found == ["[redacted GitHub token]", "[redacted password]"]
    assert has_redactions(clean) and not has_redactions("[redacted by Ada]")


def test_capture_redacts_before_it_cuts(repo):
    # Each would be cut inside its secret, where what is left no longer looks like one.
    lead = "word " * 1594
    said = [f'{lead}password="acorn badger candle ember"', f"{lead[:-40]}{PEM}\n{KEY_BODY}"]
    said.append(f"{lead}pay with the card 4111 1111 1111 1111")
    rows = (
        {"type": "user", "sessionId": "s", "cwd": str(repo.root), "message": {"content": text}}
        for text in said
    )
    transcript = repo.root.parent / "s.jsonl"
    transcript.write_text("".join(json.dumps(row) + "\n" for row in rows))
    repo.run("capture", str(transcript))
    stored = repo.everything_stored()
    assert "pay with the card" in stored
    assert not [part for part in ("acorn", KEY_BODY[:8], "4111 1111") if part in stored]


def test_personal_data_goes_from_text_without_spaces():
    text = "卡号4111111111111111，电话13812345678，メールはada@example.comです"
    assert Redactor(personal=True).text(text) == (
        "卡号[redacted card number]，电话[redacted phone number]，"
        "メールは[redacted e-mail address]です"
    )


@pytest.mark.parametrize("form", secret_forms.LAID_OUT.strip().splitlines())
@pytest.mark.parametrize("secret", ["Wa4A91KUhJhr", "x9#Kq2!zT7", HASH[:32]])
def test_layout_or_place_names_a_value(form, secret):
    clean = Redactor().text(form.replace("⏎", "\n").replace("§", secret))
    assert secret_forms.is_gone(secret, form, clean) and has_redactions(clean)


@pytest.mark.parametrize(
    "text",
    [
        "## Password\n\nAsk Ada.\n\n```sh\nmake reset-db\n```",
        f"## API key\n\n$API_KEY\n\n## Release\n\n{HASH}",
        f"| Commit | Password |\n|---|---|\n| {HASH} | required |",
        f"- Password:\n  - in the vault\n- {HASH}",
        "Call toBeInTheDOM, getElementsByTagNS and X509Certificate2.",
    ],
)
def test_layout_leaves_what_it_does_not_name(text):
    assert Redactor().text(text) == text


def test_only_the_password_goes_from_a_list_or_a_call():
    form = "- Passwords:\n  - staging: {0}\n  - demo: {0}\n\nconnect('db','root','{1}','shop')"
    clean = Redactor().text(form.format("Summer2024!", "VFCmyAsmcHS6xj"))
    assert clean == form.format(*["[redacted password]"] * 2)
