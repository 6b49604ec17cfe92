"""Follow-up questions, written out in full from the question before them."""

import re
from dataclasses import replace

from museagent.agent.language.reader import read_terms
from museagent.agent.language.spelling import digits, tidy
from museagent.agent.language.terms import SCOPE_KINDS, SIGN_KINDS, Term
from museagent.agent.query.parsing import parse
from museagent.agent.question import Question
from museagent.agent.reply import Focus

OPENING = re.compile(
    r"^\W*(?:(?:ok(?:ay)?|so|thanks|thank you|great|good|right|fine|cool|got it)[,.!]? )*"
    r"(?:(?:and |now )?(?:what|how) about|(?:(?:and|now|then|do),? )+(?:the )?same(?: question| thing| again)?"
    r"(?= (?:for|in|with|but)\b)|and|"
    r"(?:the )?same(?: (?:question|thing|again|deal|bar|measure|place))?|now|then)\b(?: about\b)?",
    re.I,
)
OF_THE_PIECE = ("difficulty", "composer", "credit", "genre", "form", "instruments", "summary")  # tools
_THAT_BEAT = re.compile(r"\b(?:that|this|the same) beat\b", re.I)
_MEANWHILE = re.compile(
    r"\b(?:(?:under(?:neath)?|beneath|below|above|over|against) (?:it|that|this|them|those)|underneath|meanwhile|"
    r"at the same time)\b",
    re.I,
)
_PRONOUN = re.compile(r"\b(?:(?:that|this|the same) (?:note|chord|one|rest)|it|that(?! (?:bar|measure)))\b", re.I)
_ONWARD = re.compile(r"\b(?:the )?(?:(next|following)|previous) (?:note|chord)\b|\bnext\W*$", re.I)

_BARE_NUMBER = re.compile(r"^(\W*(?:and|what about|how about|now|ok)(?: in| at)? )(\d{1,3})(?=\W*$)", re.I)
_THAT_COMPARED = re.compile(
    r"(?<=^is )(?:that|it|this)(?= (?:the same|different|like|higher|lower|louder|softer))", re.I
)
_OF_A_CHORD = r"inversion|position|numeral|function|root|quality|major|minor|figured|voic\w+|spell\w*"

_QUALITIES = "major|minor|perfect|augmented|diminished"
_IDLE_CUES = {"note", "key", "chord", "scale", "root", "equal", "sharp", "flat"}
_AKIN = ({"note", "named"}, {"named", "kind"})
_SHORT = 4  # words, below which a question leans on the last
_OF_MARKINGS = ("tempo", "printed_words", "markings", "all_markings", "loudness")
_WITHOUT_MUSIC = ("music_theory", "look_up_term")

# Terms that can stand in for one another.
_KINDS = {
    **dict.fromkeys(("bars", "relative", "page", "line", "piece"), "place"),
    **dict.fromkeys(("hand", "staff", "part", "voice", "clef"), "staves"),
    **dict.fromkeys(("ordinal", "edge", "several"), "position"),
    **dict.fromkeys((*SIGN_KINDS, "category", "value"), "thing"),
    **dict.fromkeys(("pitch", "tonality"), "name"),
}
_WORDS = {
    word: group
    for group in (
        "highest lowest longest shortest",
        "loudest softest",
        "most least",
        "wrong missing extra",
        "fast slow speedup slowdown fastest slowest",
        "higher lower ascending descending",
        "major minor",
        "composer poet arranger title",
        "meter keysignature key tempo clef",
    )
    for word in group.split()
}
_ENDS = {"edge": {1: "start", -1: "end"}, "ordinal": {1: "first", -1: "last"}}


def is_follow_up(question: Question) -> bool:
    """Whether it leans on the question before it."""
    steps = [term for term in question.terms if term.kind == "relative" and term.text.lower() != "there"]
    return bool(OPENING.match(question.text) or steps)


def written_out(question: Question, focus: Focus) -> Question:
    """ "And the lowest?" after "What is the highest note?"; "how long is it?" after an answer that names a note."""
    if focus.scope.hand and question.says("other hand"):
        other = "left hand" if focus.scope.hand == "right" else "right hand"
        question = replace(question, text=re.sub("(?i)other hand", other, question.text))
    if beats := [term.text for term in read_terms(focus.question) if term.kind == "beat"]:
        question = replace(question, text=_THAT_BEAT.sub(beats[0], question.text))
    if focus.scope.bars and focus.scope.hand and _is_of_all_notes(focus) and (hand := _hand_meanwhile(question)):
        return replace(question, text=f"and what are the notes in the {hand} hand?")
    if focus.scope.bars or focus.bars:
        bar = (focus.bars or focus.scope.bars)[0]
        named = _BARE_NUMBER.sub(r"\1bar \2", question.text)
        if question.values("bars") and bar.first >= 0 and _THAT_COMPARED.search(named):
            that = f"bar {bar.first}" if bar.first == bar.last else f"bars {bar.first}-{bar.last}"
            named = f"and {_THAT_COMPARED.sub(that, named)}"
        question = replace(question, text=named)
    if focus.tool in _OF_MARKINGS and question.has("mean") and question.says("that|it|this"):
        return replace(question, text=f"and what does the {'tempo ' * (focus.tool == 'tempo')}marking mean?")
    if focus.tool == "key" and question.says(r"its (?:relative|parallel|dominant|subdominant|tonic|leading)"):
        return replace(question, text=re.sub(r"(?i)\bits ([\w ]+)", r"the \1 of the key of this piece", question.text))
    if (
        focus.tool == "chords"
        and focus.scope.bars
        and not question.values("bars")
        and question.says(rf"its (?:{_OF_A_CHORD})")
    ):
        return replace(question, text="and " + re.sub(r"(?i)\bits\b", "the chord", OPENING.sub("", question.text)))
    if focus.tool == "look_up_term" and focus.subject and question.says("it") and OPENING.match(question.text):
        return replace(question, text=_PRONOUN.sub(focus.subject, OPENING.sub("", question.text).strip(), count=1))
    if focus.tool in _WITHOUT_MUSIC and (text := _computed_again(question, focus)):
        return replace(question, text=text)
    if text := focus.question and _substituted(question, focus.question):
        return replace(question, text=f"and {text}")
    if not focus.question or question.values("bars", "piece") or question.abc:
        return question
    if focus.bars and (one := re.search(r"(?i)\bthe (first|last) one\b", question.text)) and not question.has("where"):
        return replace(question, text=question.text.replace(one[0], f"bar {focus.bars[-(one[1] == 'last')].first}"))
    if focus.subject:
        text = _ONWARD.sub(lambda found: f"the note {'before' if 'prev' in found[0] else 'after'} it", question.text)
        rest = OPENING.sub("", _PRONOUN.sub(focus.subject, text, count=1)).strip(" ,")
        rest = f"what is {rest}" if rest.startswith("the note") else rest
        own = parse(Question(question.text))
        leans = focus.subject in rest and not (own and (own.subject.tests or own.subject.is_singled_out))
        if leans and (parse(Question(rest)) or (question.says(_OF_A_CHORD) and "chord" in focus.subject)):
            return replace(question, text=rest)
    if (
        focus.scope.bars
        and question.says("those|them|they|these|that|it|there|its")
        and (parse(question) or question.says("they|them|those|that chord"))
    ):
        return replace(question, text=question.text if OPENING.match(question.text) else f"and {question.text}")
    if _is_bare(question):
        counts = question.has("count")
        kept = [t for t in read_terms(focus.question) if _is_topic(t) and not (counts and t.kind == "ordinal")]
        topic = " ".join(term.text for term in kept) + " in the key signature" * (focus.tool == "key_signature")
        return replace(question, text=f"and {OPENING.sub('', question.text).rstrip('?. ')} {topic}?")
    if (
        focus.scope.bars
        and len(question.text.split()) < _SHORT
        and question.has("what")
        and not OPENING.match(question.text)
    ):
        return (
            question if question.says("it|this") else replace(question, text=f"and {question.text}")
        )  # "in which key?"
    return question


def _is_of_all_notes(focus: Focus) -> bool:
    """Whether the last question singled out no note of its bars or beat."""
    return not Question(focus.question).says(r"\w+est|top|bottom|(?:first|second|third|last|\d\w\w)(?! beat)")


def _hand_meanwhile(question: Question) -> str | None:
    """The hand in "and underneath it in the left hand?", where nothing else is asked."""
    rest, found = _MEANWHILE.subn("", OPENING.sub("", question.text))
    terms = [term for term in Question(rest).terms if term.value not in ("what", "play", "exist", "note")]
    return terms[0].value if found and [term.kind for term in terms] == ["hand"] else None


def _computed_again(question: Question, focus: Focus) -> str | None:
    """After theory: "and its mediant?" changes a part of the question; "and if we invert it?" takes up its answer."""
    from museagent.agent.theory_tools.calculator.mentions import read
    from museagent.agent.theory_tools.calculator.solving import solve

    rest = OPENING.sub("", question.text)
    if not (rest != question.text or _PRONOUN.search(rest) or question.says("its|^(?:in|what if)")):
        return None
    old = read(focus.question)
    if text := _varied(rest, old.text):
        return text if solve(text) else None
    if solve(rest) and not _PRONOUN.search(rest):
        return rest
    new = read(re.sub(r"(?i)\b(treble|bass|alto|tenor)\W*$", r"\1 clef", rest), context=focus.question)
    texts = []
    if new.mentions and not new.cues - old.cues - _IDLE_CUES:
        text = old.text
        spans: dict[tuple[int, int], str] = {}
        for mention in new.mentions:
            words = new.text[mention.start : mention.end]
            free = [m for m in old.mentions if (m.start, m.end) not in spans]
            rivals = [m for m in free if m.kind == mention.kind] or [m for m in free if {m.kind, mention.kind} in _AKIN]
            rivals = rivals[::-1] if re.match(r" *(?:in|of|to|above|below|from) ", rest) else rivals
            if mention.kind == "note" and len(new.mentions) == 1:  # "and if I make the C natural?"
                rivals = [m for m in rivals if m.value.tone.step == mention.value.tone.step] or rivals
            if rivals and (rivals[0].kind, mention.kind) == ("named", "kind"):
                words = f"{rivals[0].value.tone} {words}"
            spans |= {(m.start, m.end): words for m in rivals[:1]}
        for (start, end), words in sorted(spans.items(), reverse=True):
            text = f"{text[:start]}{words}{text[end:]}"
        texts += [text] * (len(spans) == len(new.mentions))
    named = [old.text[m.start : m.end] for m in old.mentions if m.kind in ("named", "note", "meter", "interval")]
    referents = [*filter(None, [focus.subject]), *named[-1:]]
    for referent in referents[:: -1 if focus.question.lower().startswith(("spell", "what notes")) else 1]:
        own = re.sub(r"(?i)\bits ([\w ]+)", r"the \1 of " + referent.replace("\\", ""), rest)
        texts.append(
            _PRONOUN.sub(referent, own, count=1) if own != rest or _PRONOUN.search(rest) else f"{rest} of {referent}"
        )
    return next((text for text in texts if solve(text) or solve(text, polar=True)), None)


def _varied(rest: str, earlier: str) -> str | None:
    """The earlier question with another quality ("a minor one?"), direction, inversion or accidental."""
    rest = rest.strip(" ?.,")
    if found := re.fullmatch(rf"(?i)(?:an?|the) ({_QUALITIES})(?: one)?", rest):
        return re.sub(rf"(?i)\b(?:{_QUALITIES})\b", found[1], earlier, count=1)
    if re.fullmatch(r"(?i)(?:\w+ ){0,3}(?:descending|down)", rest) and re.search(r"(?i)scale|melodic", earlier):
        return re.sub(r"(?i) ?\b(?:ascending|going up)|[?.]", "", earlier) + " descending?"
    if re.fullmatch(r"(?i)in (?:\w+ inversion|root position)", rest):
        return re.sub(r"(?i) in (?:\w+ inversion|root position)|[?.]", "", earlier) + f" chord {rest}?"
    if found := re.search(r"\b([A-G]) (?:is|was|were) (sharp|flat|natural)$", rest):
        return re.sub(rf"\b{found[1]}(?:[#b]|[- ](?:sharp|flat))?(?![\w#])", f"{found[1]} {found[2]}", earlier, count=1)
    return None


def _is_bare(question: Question) -> bool:
    """Whether it names no subject: "where were they?", "which note?", "how many?"."""
    asks = {"what", "where", "count", "note", "hand", "beat", "bar", "exist", "play", "recording"}
    asks -= {"bar", "note", "beat"} if question.has("count") else set()
    return not question.is_polar and all(term.kind == "word" and term.value in asks for term in question.terms)


def _is_topic(term: Term) -> bool:
    return term.kind != "filler" and term.value not in ("what", "where", "count", "exist")


def remembered(question: Question) -> str:
    """The wording for the next question to build on, less any "next bar", which must not be stepped to twice."""
    text = OPENING.sub("", digits(tidy(question.text)))
    for term in question.terms:
        text = text.replace(term.text, "") if term.kind == "relative" else text
    return " ".join(text.split())


def _group(term: Term) -> str:
    if term.value in ("note", "chord") and term.kind == "word":
        return "thing"
    return _WORDS.get(term.value, "") if term.kind == "word" else _KINDS.get(term.kind, term.kind)


def _in_full(term: Term) -> str:
    """ "The left" and "the bar before" are clear at the end of a sentence, but not inside one."""
    if term.kind == "hand" and term.value:
        return f"{term.value} hand"
    return (
        {1: "the next bar", -1: "the previous bar"}.get(term.value, term.text) if term.kind == "relative" else term.text
    )


def _substituted(question: Question, earlier: str) -> str | None:
    """The earlier question with what this fragment changes; None if this is a question by itself."""
    rest = Question(OPENING.sub("", question.text))
    old = [term for term in read_terms(earlier) if term.kind != "filler"]
    said = {term.value for term in old if term.kind == "word"} | {"exist", "play"}
    news = [term for term in rest.terms if not (term.kind == "word" and term.value in said)]
    only_places = all(term.kind in (*SCOPE_KINDS, "clef") for term in news)
    asks = rest.is_inverted or any(term.value in ("what", "count", "where") for term in rest.terms)
    words_used = {term.value for term in rest.terms if term.kind == "word"} - {"exist", "play"}
    asks = asks and not (only_places and words_used == {"count"} <= said)  # "how many in the next one?"
    if not news or asks or not (only_places or OPENING.match(question.text) or len(rest.terms) == 1):
        return None
    text = earlier
    for term in news:
        rivals = [each for each in old if _group(term) and _group(each) == _group(term)]
        rivals = [each for each in rivals if each.kind == term.kind] or rivals
        places = [each for each in old if each.kind == "bars"]
        if term.kind == "edge" and places and not rivals and question.says("at the"):
            text = re.sub(
                rf"(?:in |at )?{re.escape(places[0].text)}", f"at the {term.text} of the piece", text, count=1
            )
        elif rivals:
            rival = rivals[-1] if term.kind in SCOPE_KINDS else rivals[0]
            words = _ENDS.get(rival.kind, {}).get(term.value, term.text) if term.kind in _ENDS else _in_full(term)
            text = re.sub(rf"(?<!\w){re.escape(rival.text)}(?!\w)", words.replace("\\", ""), text, count=1)
        elif term.kind in (*SCOPE_KINDS, "clef", "edge", "aside"):
            joint = "at the " if term.kind == "edge" else "" if term.kind == "aside" else "in the "
            text = f"{text.rstrip('?. ')} {joint}{term.text}{'?' * text.endswith('?')}"
        else:
            return None
    return text
