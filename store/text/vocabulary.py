"""The words that search ignores, and those it takes to mean the same."""

STOP_WORDS = frozenset(
    """
    a about above after again against all also am an and any anything are aren as at be because
    been before being below between both but by can cannot could couldn d did didn do does doesn
    doing don done down during each either else even ever every few for from further get gets
    getting got had hadn has hasn have haven having he her here hers him his how however i if im in
    into is isn it its itself just let lets ll m many may me might more most much must my myself
    no nor not now of off on once one only onto or other our ours out over own per quite rather re
    really s same shall she should shouldn so some something such t than that thats the their
    theirs them then there these they thing things this those though through to too under until up
    upon us ve very via want wants was wasn we were weren what whats when where whether which while
    who whom whose why will with within without won would wouldn yet you your yours
    hello hey hi ok okay please pls thanks thank cheers sorry yes yeah yep nope hmm oh well sure
    good great nice cool fine bit kind sort like need needs know think tell give make makes way
    two three go going still
    """.split()  # noqa: SIM905
)
# A query with one of these is someone talking, in which one matching word is mostly chance.
CHAT = frozenset(
    "i me my you your thanks thank sorry ok okay hello hey hi lol cheers yes great".split()  # noqa: SIM905
)
# Common in English, and no words of the other languages that share its letters.
ONLY_ENGLISH = frozenset(
    "the and with that this from are not you when which how what should must never always".split()  # noqa: SIM905
)

_GROUPS = """
    auth authentication login signin | authorization permission rbac | db database |
    postgres postgresql pg | config configuration settings | env environment | repo repository |
    dir directory folder | doc docs documentation | dep dependency | lib library package |
    js javascript | ts typescript | py python | k8s kubernetes | ci pipeline | pr mr |
    test spec | mock stub fake | error exception | bug defect | delete remove | func function |
    param parameter argument arg | var variable | endpoint route | deploy deployment |
    release publish ship | lint linter linting | log logger logging | cli commandline |
    ui frontend | perf performance | slow latency | secret credential | i18n translation locale |
    a11y accessibility | async asynchronous | regex regexp | cache memoize | cron schedule |
    upgrade bump | rollback revert | docstring jsdoc | flag toggle | col column | msg message
"""
SYNONYMS = {
    word: tuple(other for other in group.split() if other != word)
    for group in _GROUPS.split("|")
    for word in group.split()
}
