"""Families of phrases. Each is also one feature of the model in `wording`."""

import re


def _any(text: str) -> re.Pattern[str]:
    """A line break is a `|`. The pattern is tried on lower-case text without apostrophes."""
    return re.compile(
        r"(?<!\w)(?:" + "|".join(filter(None, map(str.strip, text.split("\n")))) + r")(?!\w)"
    )


DECISION = _any(r"""
    (?:we|weve|team|product|legal|and i|they)\b(?: \w+){0,5} (?:decided|agreed|chose|chosen
    picked|settled|landed|standardi[sz]ed|opted|voted)
    decided (?:with|at|in|on|that|against)|decision(?: from| is|:)|final (?:call|answer|decision)
    thats final|is the call|signed off
    (?:we|weve|were)\b(?: \w+){0,2} (?:went with|go with|going with|stick(?:ing)? (?:with|to)
    stay(?:ing)?|switch\w* to|mov\w+ (?:to|off|away)|migrat\w+ to|dropp?\w*|adopt\w*|committed to)
    standardi[sz]e on|settled on|the vote|ended up (?:with|on)|where we (?:ended|landed)
    \w+ it is,|\w+ (?:won|wins)[.,]|gets the job|ruled out
""")
LESSON = _any(r"""
    lessons?(?: learned| is|:)|learn\w+ (?:\w+ ){0,2}the hard way|gotcha|root cause
    the (?:fix|trick|workaround|culprit|cure) (?:is|was)|never again
    (?:bit|bitten|bites|biting|burn\w+|cost) (?:us|me)|seen (?:this|that|it) before
    (?:this|it|\w+) again[.,]|last time (?:we|someone|that)|been (?:there|down)
    (?:we |already |dont, )tried (?:that|it|this)|watch out|(?:outage|incident|postmortem)s?
    took (?:\w+ ){1,2}down|broke (?:our|prod\w*)
    for next time|worth remembering|only thing that
    (?:fixes|clears|avoids|solves|ended|cures) (?:it|that|them)|happens (?:on )?(?:each|every)
    always means
""")
STANDING = _any(r"""
    from now on|going forward|in (?:the )?future|from here on|team rule|house rule|as a rule
    (?:our|the) (?:convention|policy|rule|standard) (?:here )?is|by convention
    (?:in|for|across|throughout) (?:this|our|the whole|the entire) (?:repo\w*|project|codebase
    code base|team|app|frontend|backend|monorepo|company|org|product)
    we (?:always|never|only|dont|do not|use|prefer|require|keep|write|put|pin)|(?:this|the) team
    off limits|full stop|no exceptions|or nothing|, (?:ever|always)|how many times
    (?:for|in|on) (?:all|every) (?:\w+ ){0,2}(?:services|packages|apps|repos)
    (?:all|every|any|each) new|new \w+(?: \w+)? (?:go|goes|need|needs|get|gets|are|live)
""")
ORDER = _any(r"""
    al+ways|never|must(?: not| only)?|mustnt|dont ever|(?:should|may|can) only|only ever
    ha(?:s|ve) to (?:be|go|stay|use|run|travel|come)
    (?:^|[,:] )no \w+(?:\W+\w+){0,3}(?:\(\))? (?:in|on|under|anywhere)
    is (?:banned|forbidden|not allowed|mandatory|required)|stays? out of
""")
GENERAL = _any(r"""
    (?:every|each|any|all)(?: \w+){1,5} (?:gets?|goes|go|needs?|has|have|comes?|ships?|lives?
    uses?|is|are|must|should)|any(?:thing|one)|whenever|every(?:thing|where|one)
    (?:lives?|belongs?|go|goes|sits?|ends? up|stay) (?:in|under|on|through|behind)|here[,.]|here$
    in review|on purpose|deliberate\w*|by design
""")
NOTICE = _any(r"""
    fyi|heads up|note that|keep in mind|bear in mind|worth knowing|for (?:future )?reference
    for the record|just so you know|be aware|careful|important:
    ^(?:pls |please )?remember(?: that|:|,)?(?! to| what| when| how)
""")
SYSTEM = _any(r"""
    prod(?:uction)?|staging|upstream|replica|vendor|provider|supplier|legacy|pipeline|ci|our \w+
    (?:another|different|separate) (?:repo|team|service)
    (?:is|are) (?:generated|handled|owned|managed|stored|configured|deployed|mounted|cached|baked
    shared|pinned|capped|a leftover|called|run|built) \w+
    comes? from|means|stands for|source of truth|default branch|read[- ]only|utc|the real \w+
    (?:is|are) only|different things|not unique|caps? us|is the (?:ceiling|limit|deploy)
""")
REASON = _any(r"because|becuase|since|otherwise|so that|which is why|thats why|or (?:it|they|else)")

FOR_NOW = _any(r"""
    (?:for|on|in) this (?:one|run|time|pr|rebase|test|demo|file|task|session|branch|commit|ticket
    case)|this (?:time|once|afternoon|morning|week)|just this|for now|right now|for today
    today|tonight|tomorrow|for a (?:sec|second|minute|moment|bit)|in (?:an hour|\d+ ?min\w*)
    next (?:half )?hour|temporar\w+|throwaway|one[- ]off|standup|the meeting|lunch
    while (?:i|im|we)|until (?:i|im|about)|till?\b|keep going|never mind|nevermind
    my (?:bad|laptop|vpn|wifi|editor|phone|machine)|i forgot|changed my mind
    remember to (?:attach|link|send)
""")
UNREAL = _any(r"""
    what if|suppose|imagine|hypothetical\w*|lets say|if we (?:had|were|ever)|in a perfect world
    some ?day|one day|maybe|perhaps|tempted|thinking out loud|wonder\w*|i wish|not sure|no idea
    old (?:job|team|company|place)|(?:previous|last) (?:job|company)|a friend
    my (?:friend|brother|sister)|they never|i (?:read|heard)|would be nice
""")
ABOUT_TALK = _any(r"""
    (?:your|the|every|each) (?:repl\w+|answers?|responses?|messages?|summar\w+)|answer me|tell me
    talk\w* to me|explain|apologi\w+|emojis?|in chat|blunt|tone|call me|ask me|to me
    you (?:always|never) (?:make|know|find|do|seem|forget)
    i (?:always|never|can never|must say|must have)|never (?:seen|have|knew)|would never
    best decision|glad i|thank you|cheers
""")
SYMPTOM = _any(r"""
    (?:it|this|now it|he|she) (?:always|never|keeps|still|doesnt|just)
    never (?:finishes|goes away|loads|shows|fires|arrives|stops|returns|gets|appears|updates|ends)
    still (?:wrong|broken|fail\w*)|keeps (?:fail|crash)\w*|must be (?:something|a bug|wrong)
    since your|^now
""")
QUESTION = re.compile(
    r"^(?:\W*(?:so|and|but|ok|okay|hmm|wait|huh|also)\W+)*(?:is|are|was|were|do|does|did|can"
    r"|could|should|would|will|have|has)"
    r" (?:you|u|we|i|it|that|this|there|the|they|any\w*)\b"
    r"|^(?:why|how|what|whats|which|who|wheres?|when (?:is|do|did)|any idea|remind me)\b|\?$"
)
REQUEST = re.compile(
    r"^(?:(?:ok|okay|so|and|also|now|then|just|pls|please|anyway|can you|could you|lets)\W+)*"
    r"(?:add|fix|make (?!sure)|change|delete|remove|rename|run|show|try|put|move|port|write"
    r"|update|redo|undo|revert|go|carry|continue|"
    r"check|look|plot|sketch|do|start|split|convert|create|generate|draft|review|read|rerun"
    r"|schedule|help|next|after that|you can)\b"
)
FILLER = re.compile(
    r"(?i)^(?:(?:no+(?=[,.!:]| no\b| we\b| al+ways| never)|nope|yes|yeah|yep|ok|okay|ugh|ah|oh"
    r"|ha|hmm+|wow|whoa|nice|great|cool|right|sorry|thanks|btw|also|and|so|well|fyi|"
    r"pls|please|careful|heads up|note that|keep in mind"
    r"|remember(?: that|(?=[:,]))|found it|sold|wait|stop"
    r"|actually|again)\b[\s,.!:]*)+"
)


_WEIGHTS = {
    DECISION: 2.5,
    LESSON: 2,
    STANDING: 2.5,
    ORDER: 2,
    NOTICE: 1.5,
    GENERAL: 1,
    SYSTEM: 1,
    REASON: 0.5,
    FOR_NOW: -2,
    UNREAL: -4,
    ABOUT_TALK: -4,
    SYMPTOM: -2.5,
}


def weight(text: str) -> float:
    """Above 0 for what sounds lasting, and below for what sounds passing, unreal or personal."""
    return min(sum(value for cue, value in _WEIGHTS.items() if cue.search(text)), 4)
