"""Questions that only sound as if the files could answer them, and what to suggest instead."""

import re

from museagent.agent.context import Context
from museagent.agent.language.lexicon import concepts
from museagent.agent.language.spelling import stem, tidy
from museagent.agent.phrasing import listed
from museagent.agent.profiles import Profile
from museagent.agent.question import Question

_OF_A_PERSON = re.compile(
    r"\b(?:composer|poet|author|arranger|editor|engraver|publisher|dedicatee)['’]s (?:own |first |last |"
    r"full |favou?rite )?"
    r"(\w+)|\b(\w+) of the (?:composer|poet|author)\b|\bwho (?!is|was|might|would)(\w+) the (?:composer|poet|author)\b",
    re.I,
)
_PRINTED = re.compile(
    r"(?:sur)?name|initials|dates|mark|tempo|dynamic|direction|instruction|title|finger|slur|metronome"
)
_DOER = re.compile(r"\b(?:did|does|would|will|has|had) ((?:[A-Z][a-zà-ÿ]{2,} ?){1,3})\b(?! ?\d)")
_ELSEWHERE = re.compile(
    r"\b(?:other|another|different|original|first|urtext|henle|peters|my teacher['’]s) (?:copy|edition|"
    r"manuscript|printing)"
    r"|\b(?:next|previous) movement\b|\b(?:manuscript(?! paper)|autograph|youtube|spotify|syllabus)\b"
    r"|\bwill (?:\w+ ){1,3}(?:pass|like|mind|enjoy|perform|be examined)\b",
    re.I,
)
_BEYOND = "The files cannot tell me that."
_SET_PHRASES = ("exercises", "notation")  # modules whose tools are asked in the wording of a test paper
_OF_A_TAKE = ("How did I do?", "Did I play any wrong notes?", "Where did I slow down?")
_OF_A_SCORE = ("What key is this piece in?", "What are the notes in bar 6?", "How hard is this piece?")
_OF_THEORY = ("What does andante mean?", "Which notes are in a D major chord?", "What is a fifth above E?")


def suggestions(near: list[Profile], context: Context) -> str:
    """Three questions: those of the near tools, and then everyday ones that suit what is attached."""
    samples = [profile.sample for profile in near if not profile.module.endswith(_SET_PHRASES)]
    everyday = _OF_A_TAKE if context.recordings else _OF_A_SCORE if context.has_music else _OF_THEORY
    return listed([f"“{sample}”" for sample in dict.fromkeys((*samples, *everyday))][:3], last=" or ")


def reason_to_decline(question: Question, context: Context) -> str | None:
    if not context.has_music:
        return None
    text = question.text
    if (found := _OF_A_PERSON.search(text)) and not _PRINTED.match((found[1] or found[2] or found[3]).lower()):
        return f"{_BEYOND} Of the people behind a piece I know only the names in its heading."
    if _ELSEWHERE.search(text):
        return f"{_BEYOND} I see only what is attached."
    if (found := _DOER.search(text)) and not question.is_polar and _is_stranger(found[1], context):
        return f"{_BEYOND} They say nothing of {found[1].strip()}."
    if context.recordings and question.is_about_playing and question.says(r"finger\w*"):
        return "A recording does not show which fingers are used."
    if re.search(
        r"\bdid [A-Z]\w+ (?:\w+self )?(?:take|play|perform|like|think|eat|say|feel)\b|(?i:\bwill i (?:get|pass)\b)",
        text,
    ):
        return _BEYOND
    if not context.recordings and (question.tells_of_playing or re.search(r"(?i)\b(?:did|was) (?:i|my)\b", text)):
        return "That is a question about playing: attach a recording or a MIDI file, with its score."
    return None


def _is_stranger(name: str, context: Context) -> bool:
    """Whether this is a person whom the heading does not name. Without a heading, or with a take, it may be anyone."""
    words = name.lower().split()
    if context.recordings or any(stem(word) in concepts() or word in ("the", "trio", "bar") for word in words):
        return False
    score = context.sheet().score
    heading = tidy(" ".join((score.title, score.composer, *score.credits))).lower()
    return bool(score.composer) and not any(tidy(word)[:5] in heading for word in words)
