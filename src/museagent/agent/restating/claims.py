"""A statement, or a yes-or-no question, on how one stretch of a take was played: its notes, its pulse or its speed."""

import re

from museagent.agent.language.spelling import tidy
from museagent.agent.language.terms import SIGN_KINDS, Term
from museagent.agent.question import Question
from museagent.agent.restating.plain import Plain
from museagent.agent.restating.polarity import FAULT, asserts_fault, has_word, is_evaluative
from museagent.agent.scoping import scope_of

_PARTICULARS = (SIGN_KINDS - {"pace"}) | {"pitch", "value", "tonality", "meter", "take", "beat", "category"}
_ALSO_PLAIN_WORDS = frozenset(
    {"silent", "silence", "turn", "turns", "fine", "tied", "a", "finger", "fingers", "jump", "alteration"}
)
_ASIDE = re.compile(
    r"(?:start|beginning) to (?:its |the )?(?:finish|end)|"
    r"first (?:\w+ )?to (?:its |the )?last(?: beat| note)?|more or less|"
    r"as far as|(?:give or take|with a little|leaving aside|apart from|ignoring) [\w ]+(?=[,.])",
    re.I,
)
_OTHER_MATTERS = (
    r"loud\w*|soft\w*|quiet\w*|volume|pedal\w*|repeat\w*|again|hesitat(?:e|es|ed)|hands (?:\w+ )?together|fingering|"
    r"(?:right|wrong|correct) fingers?|extra|add(?:s|ed)?|"
    r"the rest|other bars|surrounding|average|(?:last|previous|earlier) (?:take|time|attempt|bar|measure)|improv\w+|"
    r"highest|lowest|\w+est bar|most|percent|(?:key|time) signature|(?:first|last|final|opening) (?:note|chord)|"
    r"chords?|scales?|interval|tonic|lyrics|words?|stems?|melody|hands? (?:separately|alone)|key change|"
    r"changes? (?:of )?key|in the key|clef|(?<!or )more (?:\w+ )?(?:mistakes|errors)"
)
_TIME = (
    r"tempos?|tempi|speeds?|pac(?:e|ed|ing)|beats?|pulse|timing|metronom\w+|bpm|rate|velocity|(?:in|keeps?|out of) time"
)
_STEADINESS = (
    r"(?:un)?stead\w+|(?:un|in)?stab\w+|uneven\w*|even(?:ly|ness)|(?:an|is|are|stays?|remains?|\w+ly) even|"
    r"(?:ir)?regular\w*|"
    r"(?:in)?consisten(?:t|cy)(?! with)|constant|uniform\w*|(?:un)?equal(?:ly)?(?! to| the)|equidistant|metronomic\w*|"
    r"(?:un)?(?:fluctuat|waver|wobbl|chang|vary|falter|settl|broken)\w*|var(?:ies|ied|iable|iations?)|shift\w*|lurch\w*|"
    r"erratic\w*|shak[iy]\w*|jerk\w*|lump\w*|limp\w*|lopsided|ragged|bumpy|wander\w*|sway\w*|swings?|ebbs?|surg\w+|rubato|"
    r"drift\w*(?! (?:\w+ )?from)|push\w* and pull\w*|firm\w*|solid|secure|clockwork|strict\w*|spac(?:ed|ing)|elastic|"
    r"(?:in|keeps?|kept|out of) (?:\w+ )?time|(?:same|one|single) (?:tempo|speed|pace|length|rate|duration)(?! as)|"
    r"(?:stays?|remains?) the same|like a metronome|fits and starts|all over the place|from (?:one )?beat to|"
    r"budg\w+|set (?:a|your) (?:metronome|watch|clock)|(?:than|as) (?:the )?(?:others?|next)|dis[rt]\w+|breaks? down|"
    r"(?:keeps?|holds?|loses?|maintains?) the (?:beat|pulse)"
)
_TREND = r"(?:slow|speed|sped)\w* (?:down|up)|accel\w+|decel\w+|rit(?:ard\w*)?|rall\w*|(?:get|becom|grow)\w* \w+er"
_SLOW = (
    r"slow\w*|drag\w*|lag\w*|sluggish\w*|plod\w*|crawl\w*|dawdl\w+|letharg\w+|leisurely|laboured|ponderous\w*|linger\w*|"
    r"behind|below|beneath|under(?:shoots?)?|short of|lower|less than|longer|too long|(?:more|too much) time|"
    r"half(?= (?:of )?(?:the |its )?(?:\w+ )?(?:speed|tempo|pace))|"
    r"relaxed|sedate|sags?|(?:held|holds?) back|drawn out|trails?|reduced|too (?:low|broad\w*)|broader|stretched out"
)
_FAST = (
    r"fast\w*|quick\w*|rush\w*|hurr\w+|hast\w+|rac(?:es?|ed|ing)|rapid\w*|brisk\w*|swift\w*|speedy|gallop\w*|sprint\w*|"
    r"ahead|above|beyond|past|exceed\w*|excess\w*|outpac\w+|outr[ua]n\w*|outstrip\w*|overshoot\w*|surpass\w*|higher|greater|"
    r"over(?= (?:tempo|speed|the (?:\w+ )?(?:tempo|speed|pace|mark|metro)))|shorter|sooner|(?:less|too little) time|"
    r"double(?= (?:the |its )?(?:\w+ )?(?:speed|tempo|pace))|"
    r"fl(?:ies|ew)|breakneck|frantic\w*|twice the|too high|tears? through|(?:runs?|ran) away|speeds through"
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
_FITTING = r"(?:in|at|on|up to|off) (?:tempo|speed|pace)|appropriate|suitable|wrong|enough|fine|ok(?:ay)?|spot on"
_NOTES = (
    r"notes?|fingers?|clunkers?|whatever|part of(?=.* out\b)|notehead\w*|pitch\w*|keys?|tones?|intonation|nothing|"
    r"anything|something|everything|material|text"
)
_OMISSION = (
    r"miss(?:es|ed|ing)?|omi[st]\w*|skip\w*|drop\w*|(?:left|leaves?|leaving) (?:\w+ ){0,6}out|"
    r"un(?:played|heard|sounded|struck)|"
    r"absent|silent|inaudible|los(?:es|t)|forg[eo]t\w*|overlook\w*|swallow\w*|fewer|gaps?|holes?|present|accounted for"
)
_WHOLENESS = r"(?:in)?complete(?:ness)?|(?:in)?completely(?! \w+(?:ate|ct|ght|ng)\b)|in full|entirety|omissions?|intact"
_MISPITCH = (
    r"wrong\w*|false|(?:in)?correct\w*|(?:in)?accura\w+|right(?![- ]hand)|mis-?(?:play|read|hit|str|pitch)\w*|instead|"
    r"other than|in place of|substitut\w+|replac\w+|differ\w*|sour|off-(?:key|pitch)|pitch (?:errors?|mistakes?|slips?)"
)
_SOUNDED = (
    r"audio|play\w*|perform\w*|sound\w*|str[iu]\w*ke?s?|heard?|audible|press\w*|hits?|record\w+|realis\w+|realiz\w+"
)
_FAITHFUL = (
    r"match\w*|agree\w*|faithful\w*|correspond\w*|identical|perfect\w*|spotless|flawless\w*|faultless\w*|impeccabl\w+|"
    r"clean\w*|as (?:printed|written|notated)|proper|exact\w*|precise\w*|intended|belongs?|speaks?|true to|spot on"
)
_COMPARES = re.compile(r"\bbetween (?:bar|measure|m\.)|\bthan (?:the )?(?:\w+ hand|[lr]h|left|right)\b|\bshould i\b")
_PAGE_ONLY = (
    r"(?<=\d )marked|cadence|(?:has|have|there|is) (?:an?|no) (?:new )?(?:tempo|metronome) (?:mark\w*|"
    r"indication|direction)"
)


def claim_restated(question: Question) -> Plain | None:
    """None for whatever names a particular note, sign or figure, or compares two stretches."""
    text = tidy(question.text).lower().replace("n't", " not")
    text = _ASIDE.sub("", text)
    terms = Question(_ASIDE.sub("", tidy(question.text))).terms
    scope = scope_of([term for term in terms if term.kind != "relative"])
    if not question.is_polar or question.offers_alternatives or len(scope.bars) != 1 or _COMPARES.search(text):
        return None
    if has_word(f"{_OTHER_MATTERS}|{_PAGE_ONLY}", text) or any(map(_is_particular, terms)):
        return None
    if not (found := _of_time(text) or _of_notes(text)):
        return None
    tool, statement = found
    statement += " against the reference" * has_word("reference", text)
    return Plain(tool, statement + ("?" if question.is_inverted or text.endswith("?") else "."), scope)


def _is_particular(term: Term) -> bool:
    if term.kind == "number":
        return term.value not in (0, 1, 100)
    return term.kind in _PARTICULARS and term.value != "pace" and term.text.lower() not in _ALSO_PLAIN_WORDS


def _of_time(text: str) -> tuple[str, str] | None:
    text = re.sub(r",? (?:and|but|though) (?:no|not|never) (?:\w+ )?(?:\w+er|rush\w*|drag\w*|hurr\w+)\W*$", "", text)
    text = re.sub(r"\bleav\w+ (?:\w+ ){1,3}behind", "outruns the marked tempo", text)
    text = re.sub(r"\bas (?:fast|quick\w*|slow\w*) as\b", "at the same speed as", text)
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
        subject, standard, *_ = *re.split(" (?:than|ahead of|behind) ", text), ""
        swapped = has_word(_STANDARD, subject) and has_word(_PLAYING, standard) and not has_word(_STANDARD, standard)
        return _off_speed(text, slow=slow ^ swapped ^ has_word(r"less (?!time|than)\w+", text))
    if has_word(_TOO_LITTLE, text) and asserts_fault(text):
        return "played_tempo", "The playing is too slow"
    if not (measured or has_word(_FITTING, text)):
        if has_word(f"{_NOTES}|half|end(?! of)|start(?! of)", text) or text.endswith("?"):
            return None
        return "steadiness", f"The beat is {'unsteady' if asserts_fault(text) else 'steady'}"
    off = asserts_fault(text, faults=f"{FAULT}|{_SLOW}|{_FAST}" if swerves else FAULT)
    return "played_tempo", f"The tempo is {'wrong' if off else 'correct'}"


def _off_speed(text: str, *, slow: bool) -> tuple[str, str]:
    so = asserts_fault(text, faults=f"{_SLOW}|{_FAST}|speed(?:ed|ing)?(?= up| \\w+ \\d)|sped")
    return "played_tempo", f"The playing is {'' if so else 'not '}too {'slow' if slow else 'fast'}"


def _of_notes(text: str) -> tuple[str, str] | None:
    if not (has_word(f"{_NOTES}|{_WHOLENESS}", text) and not has_word(r"rhythm\w*", text)):
        return None
    omitted, mispitched = has_word(f"{_OMISSION}|{_WHOLENESS}", text), has_word(_MISPITCH, text)
    as_written = has_word(_SOUNDED, text) and (has_word(f"{_STANDARD}|notation|notated", text) or is_evaluative(text))
    if not (omitted or mispitched or as_written or has_word(f"{FAULT}|{_FAITHFUL}", text)):
        return None
    noun = "note mistake" if omitted == mispitched else "missing note" if omitted else "wrong note"
    return "mistakes", f"There is {'a' if asserts_fault(text) else 'no'} {noun}"
