"""Whether a statement about playing says that there is a fault, or that there is none.

A statement either names a fault ("a slip") or describes good playing ("every note sounds"), and each negation that
bears on that turns it round: "not one note goes unplayed".
"""

import re

from museagent.agent.restating.playing_words import FAULT, has_word

_WELL = (
    r"(?:accurate|correct|faithful|proper|complete|even|regular|consistent|constant|clean|perfect|exact)(?:ly)?|right|"
    r"steady|steadily|stable|full|fully|match\w*|agree\w*|every\w*|each|all"
)
_NEGATION = (
    r"no|not|never|none|nothing|nowhere|neither|nor|without|cannot|free|devoid|clear of|zero|nil|hardly|"
    r"scarcely|barely|"
    r"negligible|minimal|(?<!\ba )little|fail\w*|unable|struggl\w+|avoid\w*|refrain\w*|resists?|lack\w*|absen\w+|"
    r"los(?:es?|t|ing|s)|(?:hard|difficult|impossible) to|abandons?|far from|anything but|less than(?= [a-z])|short of"
)
_IDLE = re.compile(
    r"\b(?:true or false|yes or no|or not|not only|no doubt|little (?:or|to|if)(?= no| any)|no (?:fewer|less) than|"
    r"(?:nothing|none) but|without (?:exception|fail|doubt|question)|no matter|(?:one|each) (?:an)?other|"
    r"(?:rather than|instead of|as opposed to)(?: being)? (?:un|ir|in|errat|waver|fluct|rush|drag|stead|even)\w*|"
    r"(?:right|left)[- ]hand|^(?:is|are|was|were|do|does|did) not)\b|[,:] (?:right|correct|true|no)\?$"
)
_DENIED = re.compile(r"\b(?:is|be) (?:false|untrue|wrong|incorrect|not (?:true|the case|so|correct)) (?:that|to \w+)\b")
_STRONG_BREAK = r"[;:]| - |(?<!anything)(?<!all) (?:so|because|but|since|although|though|whereas|while|yet) "
_WEAK_BREAK = r",| and | with (?=no|none|nothing|not)"
_NOT_AT_ALL = r"no|nothing|none|little|hardly|barely|scarcely|only (?:slightly|a little|marginally)|negligibly"
_ENTERED_AS_NONE = (
    r"[\w ]*(?:[:=] ?(?:none|no|nil|zero|0|false)| (?:is|are) (?:\w+ly |very )?(?:low|small|slight|tiny))\W*$"
)
_OCCURS = r"occur|appear|happen|heard|audible|present|found|detect|notic|evident|made|played|struck|cre+p|aris|there"


def signed(fault: str, asserted: bool) -> str:
    return fault + ("+" if asserted else "-")


def is_evaluative(text: str) -> bool:
    return has_word(f"{FAULT}|{_WELL}|{_NEGATION}", _IDLE.sub("", text))


def asserts_fault(text: str, *, faults: str = FAULT) -> bool:
    """`text` is in lower case, without contractions."""
    text = _IDLE.sub("", text)
    if denial := _DENIED.search(text):
        return not asserts_fault(text[denial.end() :], faults=faults)
    if not (fault := re.search(rf"\b(?:{faults})\b", text)):
        clauses = re.split(f"{_STRONG_BREAK}|{_WEAK_BREAK}", text)
        return next((_is_negated(clause) for clause in clauses if has_word(_NEGATION, clause)), False)
    *earlier, before = re.split(_WEAK_BREAK, re.split(_STRONG_BREAK, text[: fault.start()])[-1])
    while earlier and not has_word(_NEGATION, before) and not has_word(_WELL, earlier[-1]):
        before = f"{earlier.pop()} {before}"
    after = re.split(_STRONG_BREAK, text[fault.end() :])[0]
    denied_after = re.search(
        rf"^[- ]free|\b(?:is|are|were|was) (?:\w+ly )?(?:absent|avoided|negligible|minimal|nil|zero)\b|"
        rf"(?<!that )(?<!which )\b(?:is|are|was|were|do|does|did|can) ?(?:not|never|"
        rf"nowhere) (?:to )?(?:be )?(?:{_OCCURS})",
        after,
    )
    denied_after = denied_after or re.match(_ENTERED_AS_NONE, text[fault.end() :])
    denied_within = re.search(r"\bno(?:thing|ne)?\b", fault[0]) or re.match(
        rf" (?:from |in |very )?(?:{_NOT_AT_ALL})\b", after
    )
    return _is_negated(before) == bool(denied_after or denied_within)


def _is_negated(clause: str) -> bool:
    """ "Neither … nor" is one negation."""
    found = re.findall(rf"\b(?:{_NEGATION})\b", clause)
    return (len(found) - found[1:].count("nor") - found[1:].count("neither")) % 2 == 1
