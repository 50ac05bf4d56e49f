"""Finds the passwords that have no name, by their place in a URL, a command or a login."""

import re
from collections.abc import Iterator

from memtui.store.text.secrets.noise import is_commit
from memtui.store.text.secrets.spans import SecretKind, SecretSpan
from memtui.store.text.secrets.values import is_generated, is_passphrase, is_stand_in, value_at

_NOISE = 5
_USER_INFO = r"://(?P<user>[^\s:/@]{0,200}+)(?::(?!\d{2,5}[/?#][a-z]{2}|\d{2,5}/\W)|(?=@))"
_HOST = r"@(?!sha\d+:)(?=[\w\[$<{])"
# Options and commands that take a password, and say nothing of it in their names.
_OPTION = (
    r"(?<![^\s\"'])(?:(?:-u|--user|--proxy-user|-U)[ =]?(?P<quote>[\"']?)[\w.@-]{0,100}[:%](?!//)"
    r"|-[pPaw] ?(?![ -])|-[kK] (?![ -]))"
)
_TAKES_PASSWORD = (
    r"(?:\bcurl\b[^\n|;`]* (?:-u|--user)[ =]?[\"']?[^\s:]*:|\bredis-cli\b[^\n|;`&]* -a "
    r"|\b(?:login|mongo\w*)\b[^\n|;`&]* -p |\bsshpass -p ?|\bopenssl\b[^\n|;`&]* -[kK] "
    r"|\b(?:mysql|mysqldump|mariadb)(?: +-\S+(?: +\w\S*)?){0,8} -p)$"
)
_AFTER_USER = r" (?:-[uU]|--user(?:name)?)[ =]?\S+ +-[pPw] ?$"
_LOGIN = r"(?a)(?<![^\s\"'`=(])[a-z_][\w-]{1,30}+[:/](?!//)([!-~]{8,100})@[a-z][\w-]+[(:/.\s]"
# A line of PostgreSQL's password file: host, port, database, user and password.
_PGPASS = r"(?<![^\s\"'`])[\w.*/-]++:(?:\d{4,5}|\*):[A-Za-z_*][\w-]*+:[A-Za-z_*][\w.@-]*+:(?=\S)"
# A user and then a password, in a sentence. With no spaces and no capital, it is rather a path.
_AFTER_A_USER = (
    r"\b(?i:as|with|user(?:name)?:?|account:?) `?[\w.@-]{2,60}+`?(?: / |/(?=\S{0,40}[A-Z]))"
)
# A call that logs in, and a quoted name among its arguments, which a password may follow.
_LOGIN_CALL = r"(?i:connect|login|auth|credential)\w{0,20}\("
_NAME_ARGUMENT = r"[\"'][\w.@-]{1,60}[\"'], ?(?=[\"'])"


def url_secrets(text: str) -> Iterator[SecretSpan]:
    """Yield the password of `scheme://user:password@host`, and a token in the user's place."""
    for found in re.finditer(_USER_INFO, text):
        rest = value_at(text, found.end()).text
        hosts = [host.start() for host in re.finditer(_HOST, rest)]
        if not hosts:
            continue
        if len(found["user"]) >= 12 and is_generated(found["user"], _NOISE):
            yield SecretSpan(*found.span("user"), SecretKind.TOKEN)
        password = rest[: hosts[-1]]
        if found[0].endswith(":") and password != found["user"] and not is_stand_in(password):
            yield SecretSpan(found.end(), found.end() + len(password), SecretKind.PASSWORD)


def login_passwords(text: str) -> Iterator[SecretSpan]:
    """Yield the password of `user:password@host` and `user/password@host`, which have no scheme."""
    if "@" in text:
        for found in re.finditer(_LOGIN, text + " "):
            if is_generated(found[1], _NOISE) or is_passphrase(found[1]):
                yield SecretSpan(*found.span(1), SecretKind.PASSWORD)


def paired_passwords(text: str) -> Iterator[SecretSpan]:
    """Yield the password that follows a user's name in a `.pgpass` line, a sentence or a call."""
    for found in re.finditer(_PGPASS, text):
        if not is_stand_in((value := value_at(text, found.end())).text):
            yield SecretSpan(value.start, value.end, SecretKind.PASSWORD)
    starts = {found.end() for found in re.finditer(_AFTER_A_USER, text)}
    argument = re.compile(_NAME_ARGUMENT)
    for call in re.finditer(_LOGIN_CALL, text):
        length = len(re.split(r"[)\n]", text[call.end() : call.end() + 200], maxsplit=1)[0])
        starts.update(f.end() for f in argument.finditer(text, call.end(), call.end() + length))
    for at in starts:
        name = argument.match(text, at)
        value = (
            value_at(text[at : name.end()], 0)._replace(start=at + 1)
            if name
            else value_at(text, at)
        )
        if len(value.text) >= 8 and is_generated(value.text, _NOISE):
            yield SecretSpan(value.start, value.end, SecretKind.PASSWORD)


def option_passwords(text: str) -> Iterator[SecretSpan]:
    """Yield the password after a one-letter option. Only known programs may take a plain word."""
    for found in re.finditer(_OPTION, text):
        value = value_at(text, found.start("quote") if found["quote"] else found.end())
        word = text[found.end() : value.end] if found["quote"] else value.text
        command = text[max(found.start() - 200, 0) : found.end()]
        if re.search(_TAKES_PASSWORD, command):
            # Not a port, or what a development database is known to have.
            is_known = re.fullmatch(r"[\d:]{,11}|root|admin|guest|test", word)
            is_secret = not is_known and not is_stand_in(word)
        elif re.search(_AFTER_USER, command):
            is_secret = is_passphrase(word) or is_generated(word, _NOISE)
        else:
            is_secret = not is_commit(word) and is_generated(word, _NOISE)
        if is_secret:
            yield SecretSpan(value.end - len(word), value.end, SecretKind.PASSWORD)
