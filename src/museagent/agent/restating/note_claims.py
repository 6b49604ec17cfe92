"""What a statement says of wrong or missing notes."""

from museagent.agent.restating.playing_words import FAULT, MISPITCHED, NOTES, OMITTED, STANDARD, has_word
from museagent.agent.restating.polarity import asserts_fault, is_evaluative, signed

_OMISSION = rf"{OMITTED}|un(?:played|heard|sounded|struck)|absent|inaudible|los(?:es|t)|gaps?|present|accounted for"
_WHOLENESS = r"(?:in)?complete(?:ness)?|(?:in)?completely(?! \w+(?:ate|ct|ght|ng)\b)|in full|entirety|omissions?|intact"
_MISPITCH = (
    rf"{MISPITCHED}|(?:in)?correct\w*|(?:in)?accura\w+|right(?![- ]hand)|mis-?(?:play|read|hit|str|pitch)\w*|"
    r"off-(?:key|pitch)|pitch (?:errors?|mistakes?|slips?)"
)
_SOUNDED = (
    r"audio|play\w*|perform\w*|sound\w*|str[iu]\w*ke?s?|heard?|audible|press\w*|hits?|record\w+|realis\w+|realiz\w+"
)
_FAITHFUL = (
    r"match\w*|agree\w*|faithful\w*|correspond\w*|identical|perfect\w*|spotless|flawless\w*|faultless\w*|impeccabl\w+|"
    r"clean\w*|as (?:printed|written|notated)|proper|exact\w*|precise\w*|intended|belongs?|speaks?|true to|spot on"
)


def note_claim(text: str) -> str | None:
    """Its label, as in `claims`."""
    if not (has_word(f"{NOTES}|{_WHOLENESS}", text) and not has_word(r"rhythm\w*", text)):
        return None
    omitted, mispitched = has_word(f"{_OMISSION}|{_WHOLENESS}", text), has_word(_MISPITCH, text)
    as_written = has_word(_SOUNDED, text) and (has_word(f"{STANDARD}|notation|notated", text) or is_evaluative(text))
    if not (omitted or mispitched or as_written or has_word(f"{FAULT}|{_FAITHFUL}", text)):
        return None
    return signed("any" if omitted == mispitched else "missing" if omitted else "wrong", asserts_fault(text))
