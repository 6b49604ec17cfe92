"""A statement, or a yes-or-no question, on how one stretch of a take was played: its notes, its pulse or its speed."""

import re

from museagent.agent.language.spelling import tidy
from museagent.agent.language.terms import SIGN_KINDS
from museagent.agent.question import Question
from museagent.agent.restating.plain import Plain
from museagent.agent.restating.polarity import FAULT, asserts_fault, has_word, is_evaluative
from museagent.agent.scope import Scope

_PARTICULARS = (SIGN_KINDS - {"pace"}) | {"pitch", "value", "tonality", "meter", "take", "beat", "category", "subject"}
_OTHER_MATTERS = (
    r"loud\w*|soft\w*|quiet\w*|volume|pedal\w*|repeat\w*|again|hesitat\w+|together|finger\w*|extra|add(?:s|ed)?|"
    r"the rest|other bars|surrounding|average|(?:last|previous|earlier) (?:take|time|attempt|bar|measure)|improv\w+|"
    r"highest|lowest|\w+est bar|most|percent|(?:key|time) signature|(?:first|last|final|opening) (?:note|chord)|"
    r"hands? (?:separately|alone)|key change|changes? (?:of )?key|in the key|clef|(?<!or )more (?:\w+ )?(?:notes|mistakes|errors)"
)
_TIME = (
    r"tempo|tempi|speeds?|pac(?:e|ed|ing)|beats?|pulse|timing|metronom\w+|bpm|rate|velocity|(?:in|keeps?|out of) time"
)
_STEADINESS = (
    r"(?:un)?stead\w+|(?:un|in)?stab\w+|uneven\w*|even(?:ly|ness)|(?:an|is|are|stays?|remains?|\w+ly) even|(?:ir)?regular\w*|"
    r"(?:in)?consisten(?:t|cy)(?! with)|constant|uniform\w*|(?:un)?equal(?:ly)?(?! to| the)|equidistant|metronomic\w*|"
    r"(?:un)?(?:fluctuat|waver|wobbl|chang|vary|falter|settl|broken)\w*|var(?:ies|ied|iable|iations?)|shift\w*|lurch\w*|"
    r"erratic\w*|shak[iy]\w*|jerk\w*|lump\w*|limp\w*|lopsided|ragged|bumpy|wander\w*|sway\w*|swings?|ebbs?|surg\w+|rubato|"
    r"drift\w*(?! (?:\w+ )?from)|push\w* and pull\w*|firm\w*|solid|secure|clockwork|strict\w*|spac(?:ed|ing)|elastic|"
    r"(?:in|keeps?|kept|out of) (?:\w+ )?time|(?:same|one|single) (?:tempo|speed|pace|length|rate|duration)(?! as)|"
    r"(?:stays?|remains?) the same|like a metronome|fits and starts|all over the place|from (?:one )?beat to|"
    r"than (?:the )?others?|dis[rt]\w+|breaks? down|(?:keeps?|holds?|loses?|maintains?) the (?:beat|pulse)"
)
_TREND = r"(?:slow|speed|sped)\w* (?:down|up)|accel\w+|decel\w+|rit(?:ard\w*)?|rall\w*|(?:get|becom|grow)\w* \w+er"
_SLOW = (
    r"slow\w*|drag\w*|lag\w*|sluggish\w*|plod\w*|crawl\w*|dawdl\w+|letharg\w+|leisurely|laboured|ponderous\w*|linger\w*|"
    r"behind|below|beneath|under(?:shoots?)?|short of|lower|less than|longer|too long|(?:more|too much) time|half|"
    r"(?:held|holds?) back|drawn out|trails?|reduced|too (?:low|broad\w*)|broader|stretched out"
)
_FAST = (
    r"fast\w*|quick\w*|rush\w*|hurr\w+|hast\w+|rac(?:es?|ed|ing)|rapid\w*|brisk\w*|swift\w*|speedy|gallop\w*|sprint\w*|"
    r"ahead|above|beyond|exceed\w*|excess\w*|outpac\w+|outr[ua]n\w*|outstrip\w*|overshoot\w*|surpass\w*|higher|greater|"
    r"over(?= (?:tempo|speed|the (?:\w+ )?(?:tempo|speed|pace|mark|metro)))|shorter|(?:less|too little) time|double|"
    r"twice the|too high|tears? through|(?:runs?|ran) away|speeds through"
)
_STANDARD = (
    r"mark\w*|written|printed|scores?|indicat\w+|prescri\w+|requir\w+|specifi\w+|stated|notated|intended|target|"
    r"metronome|composer|should|ought|ask\w*|calls? for|called for|expected|reference|given|proper|correct|right|page"
)
_PLAYING = r"play\w*|perform\w*|pianist\w*|student|pupil|candidate|record\w+|take[sn]?|heard?|actual\w*|i|she|he"
_REMEDY = (
    r"(?:needs?|needed|ought|ha(?:s|ve)) to (?:\w+ ){0,7}?(?:faster|quicker|slow\w*|speed\w*|sped|quickly)|"
    r"(?<!it )(?:should|must) (?:\w+ ){0,7}?(?:faster|quicker|slow\w*|speed\w*|sped|quickly)|needs (?:speeding|slowing)"
)
_TOO_LITTLE = r"(?:fast|quick\w*) enough|up to (?:the )?(?:\w+ )?(?:tempo|speed)|(?:reach\w*|attain\w*|keeps? up)"
_NOTES = r"notes?|notehead\w*|pitch\w*|keys?|tones?|intonation|nothing|anything|something|everything|material|text"
_OMISSION = (
    r"miss(?:es|ed|ing)?|omi[st]\w*|skip\w*|drop\w*|(?:left|leaves?|leaving) (?:\w+ ){0,6}out|un(?:played|heard|sounded|struck)|"
    r"absent|silent|inaudible|los(?:es|t)|forg[eo]t\w*|overlook\w*|swallow\w*|fewer|gaps?|holes?|present|accounted for"
)
_WHOLENESS = r"(?:in)?complete(?:ness)?|(?:in)?completely(?! \w+(?:ate|ct|ght|ng)\b)|in full|entirety|omissions?|intact"
_MISPITCH = (
    r"wrong\w*|false|(?:in)?correct\w*|(?:in)?accura\w+|right(?![- ]hand)|mis-?(?:play|read|hit|str|pitch)\w*|instead|"
    r"other than|in place of|substitut\w+|replac\w+|differ\w*|sour|off-(?:key|pitch)|pitch (?:errors?|mistakes?|slips?)"
)
_SOUNDED = r"play\w*|perform\w*|sound\w*|str[iu]\w*ke?s?|heard?|audible|press\w*|hits?|record\w+|realis\w+|realiz\w+"
_PAGE_ONLY = r"(?:tempo|metronome) (?:mark\w*|indication|direction) (?:in|at|above|over)|(?:has|have|there) an? tempo"


def claim_restated(question: Question, scope: Scope) -> Plain | None:
    """None for whatever names a particular note, sign or figure, or compares two stretches."""
    text = tidy(question.text).lower().replace("can't", "cannot")
    text = re.sub(r"(?:start|beginning) to (?:its |the )?(?:finish|end)|first (?:\w+ )?to (?:its |the )?last", "", text)
    if not question.is_polar or question.offers_alternatives or len(scope.bars) != 1:
        return None
    terms = Question(text).terms
    if has_word(f"{_OTHER_MATTERS}|{_PAGE_ONLY}", text) or any(term.kind in _PARTICULARS for term in question.terms):
        return None
    if any(term.kind == "number" and term.value not in (0, 1, 100) for term in terms):
        return None
    if not (found := _of_time(text) or _of_notes(text)):
        return None
    tool, statement = found
    statement += " against the reference" * has_word("reference", text)
    return Plain(tool, statement + ("?" if question.is_inverted or text.endswith("?") else "."), scope)


def _of_time(text: str) -> tuple[str, str] | None:
    timed = has_word(_TIME, text)
    slow, fast = (has_word(words, text) for words in (_SLOW, _FAST))
    if not timed and (has_word(_NOTES, text) or not has_word(f"{_STEADINESS}|{_SLOW}|{_FAST}|{_TREND}", text)):
        return None
    if has_word(_REMEDY, text) and not has_word(f"than (?:{_STANDARD}|it)(?: should)", text):
        return _off_speed(text, slow=not has_word(r"slow\w*|less", text))
    measured = has_word(_STANDARD + "|too", text)
    swerves = (slow and fast) or len(re.findall(rf"\b(?:{_TREND})\b", text)) > 1
    if (has_word(_STEADINESS, text) and not (measured and slow != fast)) or (swerves and not measured):
        unsteady = asserts_fault(text, faults=f"{FAULT}|{_TREND}|{_SLOW}|{_FAST}" if swerves else FAULT)
        return "steadiness", f"The beat is {'unsteady' if unsteady else 'steady'}"
    if has_word(_TREND, text) and not measured:
        return None  # against the bars before it
    if slow != fast and not has_word(_TOO_LITTLE, text):
        subject, than, standard = text.partition(" than ")
        reversed_ = has_word(_STANDARD, subject) and has_word(_PLAYING, standard) and not has_word(_STANDARD, standard)
        return _off_speed(text, slow=slow ^ bool(than and reversed_) ^ has_word(r"less (?!time|than)\w+", text))
    if has_word(_TOO_LITTLE, text) and asserts_fault(text):
        return "played_tempo", "The playing is too slow"
    if not (measured or has_word("(?:in|at|on|up to) (?:tempo|speed)|appropriate|suitable|wrong|enough", text)):
        return None
    off = asserts_fault(text, faults=f"{FAULT}|{_SLOW}|{_FAST}" if swerves else FAULT)
    return "played_tempo", f"The tempo is {'wrong' if off else 'correct'}"


def _off_speed(text: str, *, slow: bool) -> tuple[str, str]:
    so = asserts_fault(text, faults=f"{_SLOW}|{_FAST}|speed(?:ed|ing)?(?= up| \\w+ \\d)|sped")
    return "played_tempo", f"The playing is {'' if so else 'not '}too {'slow' if slow else 'fast'}"


def _of_notes(text: str) -> tuple[str, str] | None:
    if not (has_word(f"{_NOTES}|{_WHOLENESS}", text) and (is_evaluative(text) or has_word("only", text))):
        return None
    omitted, mispitched = has_word(f"{_OMISSION}|{_WHOLENESS}", text), has_word(_MISPITCH, text)
    if not (omitted or mispitched or has_word(f"{FAULT}|{_SOUNDED}|match\\w*|faithful\\w*|agree\\w*", text)):
        return None
    if has_word(r"rhythm\w*", text) or not (omitted or mispitched or has_word(f"{FAULT}|{_STANDARD}|every|each|all", text)):
        return None
    noun = "note mistake" if omitted == mispitched else "missing note" if omitted else "wrong note"
    return "mistakes", f"There is {'a' if asserts_fault(text) else 'no'} {noun}"
