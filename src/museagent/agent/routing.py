"""Choosing the tool for a question, from nothing but the tools' example wordings and subjects.

A tool scores well when its examples account for every telling word of the question (coverage), and when one of them
says nearly the same (likeness). A word that the tool has never seen counts against it, so that a question close to a
known one, but about something else, is declined. But people wrap a plain request in any words, so a tool whose subject
is what the question word asks for is tried in any case, unless a word shows that the question leaves the music.
"""

import math
import re
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cache, cached_property, lru_cache, reduce
from itertools import pairwise
from operator import or_

from museagent.agent.chances import DECLINE, chances, setting_of, speaks_for
from museagent.agent.knowledge.base import all_stems, name_words, names_a_topic
from museagent.agent.language.lexicon import concepts, lexicon_words
from museagent.agent.language.spelling import NUMBER_WORDS, mend, stem, tidy
from museagent.agent.language.terms import Term
from museagent.agent.profiles import POLAR, Profile, Token, profile_of, tokens_of, view_of
from museagent.agent.question import Question
from museagent.agent.take_topics import topic_of
from museagent.agent.tool import CERTAIN, all_tools
from museagent.api.loading import source_version
from museagent.store.cache import remembered

CONFIDENT = 0.56  # the least score on which a tool is run
_BY_EXAMPLES, _BY_CHANCE, _BY_DECLINE = 0.43, 0.78, 0.5  # shares of a tool's score
_TEMPER = 0.35  # the power of its chance, as the model is surer than it should be
_NO_CHANCE = 0.11  # what is taken off that, so that a tool with next to none is not run on its examples alone
_ASKED, _OFFERED, _NAMED = 0.64, 0.58, 0.48  # for a subject that is asked for, among the options, or only named
_SHARE_OF_SCORE = 0.3  # that is added to these, so that the examples decide between tools of one subject
_PASSED_OVER = 0.8  # on the score of a tool whose subject is not named, where that of another is asked for
_MAX_HEAD_WORDS = 2  # before the subject, with the question word: "what German tempo"
_LAST_RESORT = ("notes", "locate", "all_markings")  # their subjects are named in passing by all kinds of question
_ASKING = re.compile(r"\b(?:what|which|who|whose|where|how|name|give|identify|list|state)\b(?!.*[.?!] +\w.*\?)", re.I)
_QUALIFIER = re.compile(r"\b(\w{3,}(?:ed|ic|al|ant|ent)) (?:notes?|chords?|bars?|measures?|rests?)\b")
_CLEAR = 0.8  # from here up, the tools that judge for themselves, and are slow to load, are not asked
_OF_THE_LIBRARY = "identify|recogni[sz]e|library|(?:what|which) (?:piece|song|tune)"
_LAST_TRY = 0.58  # at least, for a question that is all but one of the examples
_UNHEEDED = 0.6  # for each word that changes what is asked, and that no wording of the tool has
_OTHER_SIDE = 0.12
_WITHOUT_ITS_FILE = 0.75  # at most, for a tool that could only ask for a file
_THEORY = ("music_theory", "look_up_term")  # no word outweighs a sum that is done, or a term that is asked for
_SURE = 0.95
_ANOTHER, _HARDLY = 0.6, 0.03  # the chances of another tool, and of this one, that overrule a question's form
_UNKNOWN_WEIGHT = 1.9  # also the most for a word that the examples have only once
_SLOT_WEIGHT = 2.4
_OFF_SUBJECT = 0.7  # on the score of a tool that has never seen the very thing that is asked for
_OTHER_SUBJECT = 0.92  # and for each other musical word that it has never seen
_FOREIGN_ENDING = 0.75  # and if the question ends on a word from outside music, which is then its real subject
_CLAIM_SHARE = 0.4  # of its weight, for a value that a yes-or-no question offers for checking
_PLAIN_WEIGHTS = {
    "what": 0.7,
    "exist": 0.9,
    "play": 0.7,
    "not": 0.5,
    "describe": 0.8,
    "performer": 0.5,
    "@position": 1.3,
}
_PLAIN_WEIGHTS |= {POLAR: 0.9, "<bars>": 0.5, "<name>": 1.5, "<clef>": 1.2}
_IDLE = frozenset({"what", "play", "exist", "describe", "performer", POLAR})  # they say nothing of the subject
_GENERAL = _IDLE | {"where", "count", "not", "first", "last", "recording", "<bars>", "<name>", "<ordinal>", "@position"}
_SAME_WORDS = 0.93  # the likeness from which a question needs no word but these
_NO_SUBJECT = 0.5  # else, on the score of a tool that shares only these with it
_ON_TOPIC = 0.9  # for the tool whose subject a question about a recording names
_WORLDLY = frozenset({"history", "publisher", "emotion", "appearance", "opinion", "why"})
_VAGUE = frozenset({"number", "note", "marking", "lyrics", "bar", "part"})  # "what number", "what word"
_PASSING = _IDLE | _VAGUE | {"after", "before", "long", "marking", "correct", "practise", "beat", "hand", "descending"}
_TELLING_KINDS = ("subject", "head", "tonality", "meter", "interval")


@dataclass(frozen=True, slots=True)
class Candidate:
    profile: Profile
    score: float
    unexplained: tuple[str, ...] = ()
    chance: float = 1.0


class Router:
    def __init__(self, profiles: Iterable[Profile]) -> None:
        self.profiles = {profile.name: profile for profile in profiles}
        spread = Counter(token for profile in self.profiles.values() for token in profile.tokens)
        self._weights = {token: 0.4 + math.log(len(self.profiles) / count + 0.5) for token, count in spread.items()}
        self._seen = {name: _count(profile.examples) for name, profile in self.profiles.items()}
        self._asked = {name: _count(e for e in p.examples if POLAR not in e) for name, p in self.profiles.items()}
        self._most: Counter[str] = reduce(or_, self._seen.values())
        rare = {token for token, count in spread.items() if count == 1 == self._most[token] and token not in concepts()}
        self._weights |= dict.fromkeys(rare, _UNKNOWN_WEIGHT) | _PLAIN_WEIGHTS
        own_words = (word for profile in self.profiles.values() for word in profile.words)
        self._words = frozenset({*lexicon_words(), *NUMBER_WORDS, *own_words})
        self._remembered = lru_cache(maxsize=16)(self._ranked)

    def mended(self, text: str) -> str:
        """The text with its slips of typing put right."""
        return mend(text, self._words, self._is_known, name_words)

    def _is_known(self, word: str) -> bool:
        return word in self._words or stem(word) in self._stems or stem(word) in all_stems()

    def rank(self, question: Question, *, has_music: bool, recordings: int = 0) -> list[Candidate]:
        """The likeliest tool first."""
        return self._remembered(question, question.said, has_music, recordings)

    def _ranked(self, question: Question, _said: str, has_music: bool, recordings: int) -> list[Candidate]:
        has_recording = recordings > 0
        tokens = [token for token in tokens_of(question) if token[0] != "name" or token[1] in self._weights]
        subjects = self._subjects(question, tokens) if has_music else {}
        strange = (term for term in question.terms if term.kind == "word" and term.value not in self._weights)
        topics = {term.value for term in strange if names_a_topic([term.text.lower()])}
        topics |= {stem(word) for word in _QUALIFIER.findall(question.text.lower())} - self._weights.keys()
        ranked = []
        for profile in self.profiles.values():
            if not profile.recognises:
                score, unexplained = self._judge(profile, tokens, polar=question.is_polar)
                if profile.name in subjects and not _is_other_matter(profile, tokens, unexplained):
                    score = max(score, subjects[profile.name] + _SHARE_OF_SCORE * score)
                elif profile.about and _ASKED in subjects.values() and score < _SAME_WORDS:
                    score *= _PASSED_OVER
                if topics.intersection(unexplained) and (profile.name not in subjects or profile.name in _LAST_RESORT):
                    score *= _OFF_SUBJECT
                score *= _fitness(profile, question, has_music, has_recording)
                ranked.append(Candidate(profile, score, unexplained))
        if has_recording and (topic := topic_of(question)) and not _is_off_subject(tokens):
            ranked.append(Candidate(self.profiles[topic], _ON_TOPIC))
        said = question.as_said
        odds = chances(said, (*setting_of(has_music=has_music, recordings=recordings), *self.hints(said)))
        best = max(ranked, key=lambda candidate: candidate.score)
        elsewhere = question.has("mean") or question.says(_OF_THE_LIBRARY)
        of_scores = self._self_judged(question, has_music, of_scores=True)
        ranked += [] if has_recording and said.is_about_playing else of_scores
        unclear = (best.score < _CLEAR or best.unexplained or question.values("tonality")) and not question.values(
            "bars"
        )
        unclear = unclear and not any(c.score >= _SURE for c in of_scores)
        if not has_music or unclear or (elsewhere and not question.has("where")):
            ranked += self._self_judged(question, has_music, of_scores=False)
        telling = topics | {token for kind, token in tokens if kind == "subject"}
        sure = _THEORY[: 1 + bool(question.values("quote") or question.has("mean"))]
        odds = self._sided(odds, of_takes=True) if has_recording and said.is_about_playing else odds
        odds = self._sided(odds, of_takes=False) if not (has_recording or said.is_about_playing) else odds
        blended = (_blended(candidate, odds, telling, has_music, sure) for candidate in ranked)
        return sorted(blended, key=lambda candidate: -candidate.score)

    def speaks_against(self, question: Question, tools: Sequence[str], *, recordings: int) -> bool:
        """Whether the model is all but sure that a question about music is for none of these tools."""
        said = question.as_said
        odds = chances(said, (*setting_of(has_music=True, recordings=recordings), *self.hints(said)))
        return max(odds.values()) > _ANOTHER and sum(odds.get(name, 1.0) for name in tools) < _HARDLY

    def _sided(self, odds: Mapping[str, float], *, of_takes: bool) -> dict[str, float]:
        """Where files and words agree that a question is about playing, or is not, the other tools are unlikely."""
        unlikely = ("passage", "scope") if of_takes else ("recording",)
        others = {name for name, profile in self.profiles.items() if profile.needs in unlikely}
        sided = {name: chance * (_OTHER_SIDE if name in others else 1) for name, chance in odds.items()}
        return {name: chance / sum(sided.values()) for name, chance in sided.items()}

    def _subjects(self, question: Question, tokens: list[Token]) -> dict[str, float]:
        """The least score of each tool whose subject is named: most for the one that the question word leads to."""
        if any(token in _WORLDLY for _, token in tokens):
            return {}
        text = tidy(question.text)
        start = asking.start() if (asking := _ASKING.search(text)) else 0
        places, floors = {}, {}
        for name, pattern in self._about.items():
            if found := pattern.search(text, start) or pattern.search(text):
                places[name] = (found.start() < start, name in _LAST_RESORT, found.start(), -len(found[0]))
                floors[name] = _NAMED
            if 2 * sum(bool(pattern.search(tidy(choice))) for choice in question.choices) >= max(
                len(question.choices), 3
            ):
                floors[name] = _OFFERED
        if places:
            first = min(places.values())
            gap = Question(text[start : first[2]]).terms
            if _is_off_subject(tokens) and (first[0] or len(gap) > _MAX_HEAD_WORDS):
                return {}  # "which shelf is the score with the fermata on?"
            floors |= {name: _ASKED for name, place in places.items() if place[:3] == first[:3]}
        return floors

    def hints(self, question: Question) -> list[str]:
        """The subjects that it names, as features for `chances`."""
        text = tidy(question.text)
        topics = [f"topic {topic}"] if (topic := topic_of(question)) else []
        return topics + [f"about {name}" for name, pattern in self._about.items() if pattern.search(text)]

    @cached_property
    def _about(self) -> dict[str, re.Pattern[str]]:
        return {name: re.compile(rf"\b(?:{p.about})(?!\w)", re.I) for name, p in self.profiles.items() if p.about}

    def claimed_words(self, question: Question, name: str) -> list[Term]:
        """The question's words that the tool's open questions never use, and that so must be what is claimed."""
        words = [term for term in question.terms if term.kind in ("word", "quote")]
        return [term for term in words if term.value not in self._asked[name] and term.value not in _PLAIN_WEIGHTS]

    @cached_property
    def _stems(self) -> set[str]:
        return set(map(stem, self._words))

    def _self_judged(self, question: Question, has_music: bool, *, of_scores: bool) -> list[Candidate]:
        profiles = [p for p in self.profiles.values() if p.recognises and (p.needs == "scope") == of_scores]
        judges = [(profile, profile.tool.recognises) for profile in profiles]
        return [Candidate(profile, recognises(question, has_music)) for profile, recognises in judges if recognises]

    def _weight(self, token: str) -> float:
        return self._weights.get(token, _SLOT_WEIGHT if token[0] == "@" else _UNKNOWN_WEIGHT)

    def _judge(self, profile: Profile, tokens: list[Token], *, polar: bool) -> tuple[float, tuple[str, ...]]:
        view = view_of(tokens, dict(profile.slots), takes_scope=profile.takes_scope)
        weights, known = {}, {}
        for token in view:
            # In an open question a value is no claim, so only open examples can account for it.
            seen = (self._asked if token[0] == "<" and not polar else self._seen)[profile.name][token]
            given = token[0] == "@" or (token in ("<bars>", "<clef>") and profile.takes_scope)
            known[token] = 1.0 if given else (1 - 0.25**seen) * (0.7 + 0.3 * math.sqrt(seen / (self._most[token] or 1)))
            known[token] = max(known[token], 0.4 * (token in _IDLE))
            weights[token] = self._weight(token) * (
                _CLAIM_SHARE if polar and token[0] == "<" and not known[token] else 1
            )
        total = sum(weights.values()) or 1.0
        coverage = sum(weights[token] * known[token] for token in weights) / total
        unexplained = tuple(token for token in weights if not known[token])
        if coverage < 0.3 or not ({token for _, token in tokens} - _IDLE):
            return coverage / 4, unexplained
        pairs = set(pairwise(view))
        likeness = 0.0
        for example in profile.examples:
            own = set(example)
            shared = sum(weight for token, weight in weights.items() if token in own)
            overlap = 2 * shared / (total + sum(map(self._weight, own)))
            order = 2 * len(pairs.intersection(pairwise(example))) / max(1, len(pairs) + len(example) - 1)
            likeness = max(likeness, 0.9 * overlap + 0.1 * order)
        telling = _TELLING_KINDS[:2] if polar else _TELLING_KINDS
        strange = [(kind, token) for kind, token in tokens if token in unexplained and token not in _VAGUE]
        share = _OFF_SUBJECT if any(kind in telling for kind, _ in strange) else 1
        share *= _OTHER_SUBJECT ** sum(token in concepts() and weights[token] > _UNKNOWN_WEIGHT for _, token in strange)
        if strange and strange[-1] == tokens[-1] and not polar and strange[-1][1] not in concepts():
            share *= _FOREIGN_ENDING if strange[-1][1].isalpha() else 1
        if likeness < _SAME_WORDS and not {token for token in view if known[token]} - _GENERAL:
            share *= _NO_SUBJECT
        return math.sqrt(coverage * likeness) * share, unexplained


@cache
def default_router() -> Router:
    def learn() -> tuple[Profile, ...]:
        return tuple(map(profile_of, all_tools().values()))

    return Router(remembered("router", source_version("agent"), tuple[Profile, ...], learn))


def _blended(
    candidate: Candidate, odds: Mapping[str, float], telling: set[str], has_music: bool, sure: Sequence[str]
) -> Candidate:
    """A tool that the model was not trained on goes by its examples alone, as theory does where there is no music."""
    profile, score = candidate.profile, candidate.score
    if score >= CERTAIN:
        return candidate
    names = [name for name in (profile.name, *profile.covers) if name in odds]
    chance = sum(odds[name] for name in names) if names else 1.0
    if names and (not profile.recognises or (score and (has_music or profile.needs))):
        score = _BY_EXAMPLES * score + _BY_CHANCE * (chance**_TEMPER - _NO_CHANCE)
        score = max(score, _LAST_TRY) if candidate.score >= _SURE and not profile.recognises else score
        score *= _UNHEEDED ** sum(not speaks_for(w, profile.name) for w in telling & {*candidate.unexplained})
        score = min(score, _WITHOUT_ITS_FILE) if not has_music and profile.needs != "context" else score
    computed = profile.name in sure  # whatever words they came in
    return replace(candidate, score=score * (1 - _BY_DECLINE * odds[DECLINE] * (not computed)), chance=chance)


def _is_off_subject(tokens: list[Token]) -> bool:
    return any(token in _WORLDLY or (kind == "head" and token not in concepts()) for kind, token in tokens)


def _is_other_matter(profile: Profile, tokens: list[Token], unexplained: tuple[str, ...]) -> bool:
    """Whether a tool's subject is named, but with a word that asks something of it that the tool does not know."""
    kinds = ("subject", "word", "head") if profile.name in _LAST_RESORT else ("subject",)
    strange = (token for kind, token in tokens if kind in kinds and token in unexplained and token in concepts())
    return any(token not in _PASSING for token in strange)


def _count(examples: Iterable[tuple[str, ...]]) -> Counter[str]:
    return Counter(token for example in examples for token in set(example))


def _fitness(profile: Profile, question: Question, has_music: bool, has_recording: bool) -> float:
    """How well a tool suits what is attached: "is bar 3 fast?" is about the playing if there is some, else the page."""
    if profile.needs == "recording":
        return 1.05 if has_recording else 0.95 if question.has("recording") else 0.7
    if has_recording and question.is_about_playing:
        return 0.8
    if profile.needs == "passage" and not has_music:
        return 0.95 if question.points_at_music else 0.75
    if not profile.needs and has_music:
        return 0.6 if question.values("bars") else 0.8 if question.points_at_music or question.abc else 0.95
    return 1.0
