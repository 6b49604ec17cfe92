"""Which tool a question about a recording is for.

People describe their own playing in freer words than they use for a page, but about fewer subjects. So here the subject
decides, and the tools' examples only where none is named.
"""

import re

from museagent.agent.question import Question

_OF_THE_PAGE = re.compile(
    r"\b(?:marked|marking|mark|written|printed|signs?|signature|clef|score (?:say|ask|give|have|show)s?|in the score|"
    r"on the page|should i|do i (?:have|need) to|(?:supposed|meant) to be|composer)\b",
    re.I,
)
_FAULT = (
    r"(?:\w+n.t|not) (?:in the (?:score|music)|written)|"
    r"clams?|goof\w*|blunder\w*|wrong\w*|mistak\w+|errors?|slips?|slipped|miss(?:es|ed|ing)?|omi\w+|"
    r"(?:le(?:ft|aves?)) (?:\w+ ){0,4}out|extra|stray|"
    r"fluff\w*|flub\w*|fumbl\w+|mess\w* up|botch\w*|cl[ua]n[kg]ers?|bum|dud|sour|misread|misplay\w*|"
    r"mis-?hit|incorrect\w*|"
    r"instead of|clean(?:ly)?|flawless\w*|faultless\w*|note[- ]perfect|\w*accura\w+|problems?|off[- ]key|intru\w+|"
    r"unwritten|added|spurious|superfluous|drop\w*|skip\w*|completeness|absent|unplayed|"
    r"should (?:\w+ ){1,3}(?:been|played)|"
    r"substitut\w+|replac\w+|astray|as written|deviat\w+ from the (?:written|score|notes)"
)
_SPEED = (
    r"tempo|speed\w*|sped|pace|bpm|per minute|s a minute|fast\w*|quick\w*|slow\w*|rush\w*|drag\w*|hurr\w+|"
    r"accel\w+|rit(?:ard\w*)?|"
    r"rall\w*|sag\w*|slacken\w*|lag\w*|metronome|brisk\w*"
)
_TREND = (
    r"(?:slow\w*|speed\w*|sped|pick\w*|wind\w*) (?:down|up|off)|slowing|slowdown|holds? back|held back|"
    r"eas\w+ (?:off|up)|broaden\w*|run\w* away|(?:g[eo]t\w*|bec[oa]m\w+|grow\w*|grew) "
    r"(?:\w+ )?(?:slower|faster|quicker)|accel\w+|rit(?:ard\w*|enuto)?|rall\w*|slowest|fastest|quickest|"
    r"sag\w*|slacken\w*|"
    r"tempo (?:\w+ )?(?:drop|fall|fell|ris|rose|increas|decreas|chang|dip)\w*|"
    r"happen\w* to (?:\w+ ){1,2}(?:tempo|speed|pace|pulse|beat)|"
    r"(?:drop|fall|rise|change|dip|increase) (?:in|of) (?:tempo|speed|pace)"
)
_NOT_NOTES = r"(?!.*\b(?:notes?|pitch\w*|keys?|chord|sharps?|flats?)\b)"
_STRETCH = r"bars?|measures?|sections?|lines?|passages?|part|half|phrase"

# The first topic that is named wins. True: it is about playing even if no player is named.
_TOPICS = (
    (
        "progress",
        r"(?:last|previous|earlier|other) (?:take|attempt|recording|time(?! bar))|improv\w+|"
        r"(?:better|worse) than|getting better|which (?:take|recording|performance)|two (?:takes|recordings)",
        True,
    ),
    (
        "hands_played",
        r"hands? (?:separately|alone|only|apart)|(?:one|single) hand|both hands\W*$|which hand (?:is|was) (?:this|it|"
        r"play\w+|recorded|practis\w+|heard)|only (?:the |my )?(?:left|right)",
        True,
    ),
    ("matches_score", r"(?:right|same|wrong|different) (?:piece|file|work)|(?:recording|performance) of this", True),
    (
        "bars_played",
        r"seconds in(?:to)?\b|"
        r"(?:start|begin)s? (?:from|at) the (?:beginning|start|top)",
        True,
    ),
    ("bars_played", r"complete (?:performance|recording|take)|(?:bars?|measures?) (?:\w+ ){0,4}absent|two times", True),
    (
        "heard",
        r"playing time|running time|how long is (?:the playing|this|it)|duration(?! of (?:the )?(?:\w+ )?note)",
        True,
    ),
    ("tempo_drift", r"(?:time|tempo|pulse|beat) holds?(?: up)?(?=.* (?:bars|end))|percent (?:faster|slower)", True),
    ("played_tempo", r"(?:to the|per) (?:crotchet|quarter|quaver|eighth|minim)", True),
    (
        "bars_played",
        r"includ\w+ in|(?:make|made) it|carr(?:y|ied) on|part of (?:the|this|my) (?:take|recording)|in (?:the|this) "
        r"(?:take|recording) at all",
        True,
    ),
    (
        "pauses",
        r"hesitat\w+|paus\w+|stall\w*|falter\w*|gaps?|silence|fr(?:ee|o)ze|broke? down|held up|stuck|"
        r"stumbl\w+|stop\w* (?:and|"
        r"anywhere|for a|in the middle|to think)",
        False,
    ),
    (
        "bars_played",
        rf"^{_NOT_NOTES}.*\b(?:(?:skip\w*|jump\w*|cut|cuts|omit\w*|miss\w*|le(?:ft|aves?))\b(?: (?:out|over|"
        rf"any|a|an|whole|entire|complete|the|some))* (?:{_STRETCH})|(?:which|what|many|any|"
        rf"a)(?: \w+){{0,2}} (?:{_STRETCH})\b"
        r"(?: (?!in\b)\w+){0,4} (?:skip\w*|jump\w*|cut|omit\w*|le(?:ft|aves?) out|miss\w* out|missing)|jump\w*|skip\w* "
        r"(?:from|ahead|forward|to))",
        True,
    ),
    (
        "bars_played",
        r"repeat\w*|twice|again|re-?play\w*|re-?start\w*|(?:go(?:es)?|went|gone) back|more than once|redo|redid",
        False,
    ),
    (
        "played_loudness",
        r"loud(?:er|est|ly)?|soft(?:er|est|ly)?|quiet\w*|volume|velocit\w+|balance\w*|drown\w*|br(?:ings?|ought) out",
        False,
    ),
    (
        "take_summary",
        r"percent\w*|how (?:well|accurate\w*|good)|(?:should|to|must|needs?) (?:\w+ )?practi[sc]\w+|"
        r"(?:most|more) (?:work|attention)|work on|"
        r"feedback|weakest|out of (?:10|ten|100)",
        True,
    ),
    (
        "steadiness",
        r"(?:un)?stead\w+|(?:un|in)?stab\w+|uneven\w*|even(?:ly|ness)|(?:in)?consistent\w*|constant|fluctuat\w+|"
        r"wobbl\w+|waver\w*|(?:ir)?regular\w*|lump\w*|limp\w*|erratic\w*|shak\w+|in time|"
        r"keep (?:time|the beat)|metronomic\w*|"
        r"even (?:tempo|pace|beat|pulse)|same (?:tempo|speed|pace) (?:through|all|the whole)\w*",
        True,
    ),
    ("tempo_drift", _TREND, True),
    ("played_tempo", _SPEED, True),
    ("mistakes", _FAULT, True),
    (
        "heard",
        r"how long|longer than|shorter than|seconds|minutes?|length|pedal\w*|highest|lowest|top note|"
        r"how many (?:notes|keys|key ?(?:presses|strokes))|(?:first|last|final|opening) (?:note|pitch|key)",
        False,
    ),
    (
        "bars_played",
        r"stop\w*|start\w*|beg[iau]n\w*|finish\w*|end(?:ed)?|reach\w*|how far|cover\w*|whole|all the way|entire|"
        r"g[eo]t (?:up )?to|broke? off|break off|how much of|(?:which|what|many) (?:bars|measures|part|"
        r"section)|last bar",
        False,
    ),
    (
        "mistakes",
        r"right|correct\w*|ok(?:ay)?|fine|complete\w*|all the notes|every note|sound(?:ed)?|remember\w*|forg[eo]t|"
        r"drop|skip\w*|add|lose|lost|catch|hit|match\w*|rhythm\w*|timing|together|staccato|legato|dynamics?|even",
        False,
    ),
)
_PAST = re.compile(r"\b(?:did|was|were|got|went|played|heard|my|take|recording|performance|midi|audio|clip)\b", re.I)


def topic_of(question: Question) -> str | None:
    """The name of the tool, given that a recording is attached."""
    text = question.text
    if _OF_THE_PAGE.search(text) and not (question.is_about_playing or question.says(f"{_FAULT}|than|stability")):
        return None
    for name, words, of_playing in _TOPICS:
        if re.search(rf"(?:\b|^)(?:{words})\b", text, re.I) and (
            of_playing or question.is_about_playing or _PAST.search(text)
        ):
            return name
    return None
