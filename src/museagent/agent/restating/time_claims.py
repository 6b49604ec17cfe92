"""What a statement says of the pulse or the speed of the playing."""

import re

from museagent.agent.restating.playing_words import FAULT, NOTES, STANDARD, UNSTEADY, has_word
from museagent.agent.restating.polarity import asserts_fault, signed

_TIME = (
    r"tempos?|tempi|speeds?|pac(?:e|ed|ing)|beats?|pulse|timing|metronom\w+|bpm|rate|velocity|(?:in|keeps?|out of) time"
)
_STEADINESS = (
    rf"{UNSTEADY}|(?:un)?stead\w+|(?:un|in)?stab\w+|uneven\w*|even(?:ly|ness)|(?:an|is|are|stays?|remains?|\w+ly) even|"
    r"(?:ir)?regular\w*|(?:in)?consisten(?:t|cy)(?! with)|constant|uniform\w*|(?:un)?equal(?:ly)?(?! to| the)|"
    r"(?:un)?(?:fluctuat|waver|wobbl|chang|vary|falter|settl|broken)\w*|var(?:ies|ied|iable|iations?)|equidistant|"
    r"drift\w*(?! (?:\w+ )?from)|firm\w*|solid|secure|clockwork|strict\w*|spac(?:ed|ing)|metronomic\w*|"
    r"(?:in|keeps?|kept|out of) (?:\w+ )?time|(?:same|one|single) (?:tempo|speed|pace|length|rate|duration)(?! as)|"
    r"(?:stays?|remains?) the same|like a metronome|from (?:one )?beat to|"
    r"(?:keeps?|holds?|loses?|maintains?) the (?:beat|pulse)|"
    r"set (?:a|your) (?:metronome|watch|clock)|(?:than|as) (?:the )?(?:others?|next)|dis[rt]\w+"
)
_TREND = r"(?:slow|speed|sped)\w* (?:down|up)|accel\w+|decel\w+|rit(?:ard\w*)?|rall\w*|(?:get|becom|grow)\w* \w+er"
_SLOW = (
    r"snail\w*|tortoise|glacial\w*|funereal|molasses|treacle|trudg\w+|creep\w*|slow\w*|drag\w*|lag\w*|sluggish\w*|plod\w*|crawl\w*|dawdl\w+|letharg\w+|leisurely|laboured|ponderous\w*|linger\w*|"
    r"behind|below|beneath|under(?:shoots?)?|short of|lower|less than|longer|too long|(?:more|too much) time|"
    r"half(?= (?:of )?(?:the |its )?(?:\w+ )?(?:speed|tempo|pace))|"
    r"relaxed|sedate|sags?|(?:held|holds?) back|drawn out|trails?|reduced|too (?:low|broad\w*)|broader|stretched out"
)
_FAST = (
    r"lightning|hurtl\w+|dash\w*|zoom\w*|whi[zp]+\w* through|bolt\w*|headlong|fast\w*|quick\w*|rush\w*|hurr\w+|"
    r"hast\w+|rac(?:es?|ed|ing)|rapid\w*|brisk\w*|swift\w*|speedy|gallop\w*|sprint\w*|"
    r"ahead|above|beyond|past|exceed\w*|excess\w*|outpac\w+|outr[ua]n\w*|outstrip\w*|overshoot\w*|surpass\w*|higher|greater|"
    r"over(?= (?:tempo|speed|the (?:\w+ )?(?:tempo|speed|pace|mark|metro)))|shorter|sooner|(?:less|too little) time|"
    r"double(?= (?:the |its )?(?:\w+ )?(?:speed|tempo|pace))|"
    r"fl(?:ies|ew)|breakneck|frantic\w*|twice the|too high|tears? through|(?:runs?|ran) away|speeds through"
)
_PLAYING = r"play\w*|perform\w*|pianist\w*|student|pupil|candidate|record\w+|take[sn]?|heard?|actual\w*|i|she|he"
_REMEDY = (
    r"(?:needs?|needed|ought|ha(?:s|ve)) to (?:\w+ ){0,7}?(?:faster|quicker|slow\w*|speed\w*|sped|quickly)|"
    r"(?<!it )(?:should|must) (?:\w+ ){0,7}?(?:faster|quicker|slow\w*|speed\w*|sped|quickly)|needs (?:speeding|slowing)"
)
_TOO_LITTLE = r"(?:fast|quick\w*) enough|up to (?:the )?(?:\w+ )?(?:tempo|speed)|(?:reach\w*|attain\w*|keeps? up)"
_FITTING = r"(?:in|at|on|up to|off) (?:tempo|speed|pace)|appropriate|suitable|wrong|enough|fine|ok(?:ay)?|spot on"


def time_claim(text: str) -> str | None:
    """Its label, as in `claims`."""
    text = re.sub(r",? (?:and|but|though) (?:no|not|never) (?:\w+ )?(?:\w+er|rush\w*|drag\w*|hurr\w+)\W*$", "", text)
    text = re.sub(r"\bleav\w+ (?:\w+ ){1,3}behind", "outruns the marked tempo", text)
    text = re.sub(r"\bas (?:fast|quick\w*|slow\w*) as\b", "at the same speed as", text)
    timed = has_word(_TIME, text)
    slow, fast = (has_word(words, text) for words in (_SLOW, _FAST))
    if not timed and (has_word(NOTES, text) or not has_word(f"{_STEADINESS}|{_SLOW}|{_FAST}|{_TREND}", text)):
        return None
    if has_word(_REMEDY, text) and not has_word(f"than (?:{STANDARD}|it)(?: should)", text):
        return _off_speed(text, slow=not has_word(r"slow\w*|less", text))
    measured = has_word(STANDARD + "|too", text)
    swerves = (slow and fast) or len(re.findall(rf"\b(?:{_TREND})\b", text)) > 1
    if (has_word(_STEADINESS, text) and not (measured and slow != fast)) or (swerves and not measured):
        unsteady = asserts_fault(text, faults=f"{FAULT}|{_TREND}|{_SLOW}|{_FAST}" if swerves else FAULT)
        return signed("unsteady", unsteady)
    if has_word(_TREND, text) and not measured:
        return None  # against the bars before it
    if slow != fast and not has_word(_TOO_LITTLE, text):
        subject, standard, *_ = *re.split(" (?:than|ahead of|behind) ", text), ""
        swapped = has_word(STANDARD, subject) and has_word(_PLAYING, standard) and not has_word(STANDARD, standard)
        return _off_speed(text, slow=slow ^ swapped ^ has_word(r"less (?!time|than)\w+", text))
    if has_word(_TOO_LITTLE, text) and asserts_fault(text):
        return "slow+"
    if not (measured or has_word(_FITTING, text)):
        if has_word(f"{NOTES}|half|end(?! of)|start(?! of)", text) or text.endswith("?"):
            return None
        return signed("unsteady", asserts_fault(text))
    off = asserts_fault(text, faults=f"{FAULT}|{_SLOW}|{_FAST}" if swerves else FAULT)
    return signed("speed", off)


def _off_speed(text: str, *, slow: bool) -> str:
    so = asserts_fault(text, faults=f"{_SLOW}|{_FAST}|speed(?:ed|ing)?(?= up| \\w+ \\d)|sped")
    return signed("slow" if slow else "fast", so)
