"""The musical things that a theory question or an option names, in American or British terms."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cache, lru_cache
from pathlib import Path

from museagent.agent.language.spelling import digits, tidy
from museagent.agent.theory_tools.calculator import patterns as p
from museagent.agent.theory_tools.calculator.foreign import in_english
from museagent.agent.theory_tools.calculator.mentioned import Mention
from museagent.agent.theory_tools.calculator.rules import RULES, Found, Setting
from museagent.theory.numerals import ROMANS

_MASK = "\0"


@dataclass(frozen=True, slots=True)
class Reading:
    text: str  # as normalised; mentions point into it
    mentions: tuple[Mention, ...]
    cues: frozenset[str]
    words: tuple[str, ...]  # whatever is neither


def normalised(text: str, *, terse: bool = False) -> str:
    text = re.sub(r"(?<=\d)(?=[½¼¾])", " ", text).replace("♩", " crotchet ").replace("♪", " quaver ")
    text = digits(in_english(tidy(text)).replace("\u2044", "/").replace("_", " ").replace("a(n)", "an"))
    text = re.sub(r"(?<=\d) and a half\b(?![- ](?:note|rest|step|tone))", " 1/2", text) if terse else text
    text = re.sub(r"\b([B-G][- ](?:sharp|flat|natural)|(?<=\w )A[- ](?:sharp|flat|natural))s\b", r"\1", text)
    text = re.sub(r"(?<=\w/)([A-G])[- ](sharp|flat)\b", lambda found: found[1] + "#b"[found[2] == "flat"], text)
    text = re.sub(r"(?i)\b(eighth|sixteenth)s\b", lambda found: f"{digits(found[1])}s", text)
    text = re.sub(r"(?i)\(?\b(?:bass|lowest|bottom)(?: note)? 1st\)?|(?-i: an?) ?(?:\.{2,}|…)\W*$", "", text)
    text = re.sub(
        r"\b([A-G][- ](?:sharp|flat)) ([0-8])\b(?![/\d]| (?:sharp|flat|semi|half|whole|tone|oct))", _joined, text
    )
    if re.search(r"(?i)chords?\b|progression|cadence", text):
        text = re.sub(
            r"(?<![\w/])[1-7](?:(?:[-, ]+| to )[1-7]){2,}(?![\w/])|\b[245](?:-| to )[156]\b(?![-/\d])|"
            r"(?<=chord )[1-7]\b(?![/-])",
            _as_numerals,
            text,
        )
    text = re.sub(
        r"(?i)\b(?:little|short|extra|added|helper) (lines?)(?= (?:above|below|under|over))", r"ledger \1", text
    )
    text = re.sub(r"(?i)\b[234][- ](?:voice|part) (?=(?:\w+ )?(?:counterpoint|writing|harmony))", "", text)
    if re.search(r"(?i)\bbeats?\b|quaver|crotchet", text):
        text = re.sub(r"(?i)\b(the|what|which|its) signature", r"\1 time signature", text)
    text = re.sub(r"\b((?:V|vii[o°]?)7?) of (?:the )?([IViv]+)\b", r"\1/\2", text)
    return re.sub(r"(?<![\w'])[\"']|[\"'](?!\w)", "", text)


def _joined(found: Found) -> str:
    """ "B flat 3" as "Bb3"."""
    return found[1][0] + ("#" if found[1].endswith("sharp") else "b") + found[2]


def _as_numerals(found: Found) -> str:
    """ "2-5-1" as "II-V-I", unless these are the figures or the members of one chord."""
    if re.sub(r"\D", "", found[0]) in ("135", "1357", "653", "643", "642", "753"):
        return found[0]
    return "-".join(ROMANS[int(digit) - 1] for digit in re.findall(r"\d", found[0]))


@lru_cache(maxsize=256)
def read(text: str, *, terse: bool = False, context: str = "") -> Reading:
    """`terse` is for an option or a value, which is no sentence; `context` is then the question."""
    text = rest = normalised(text, terse=terse)
    about_chords = bool(re.search(p.CHORD_CONTEXT, f"{text} {context}", re.I))
    setting = Setting(text, terse, about_chords, f"{text} {context}".lower())
    mentions = []
    for pattern, make in RULES:
        for found in list(re.finditer(pattern, rest)):
            if made := make(found, setting):
                mentions.append(Mention(*made, *found.span()))
                rest = rest[: found.start()] + _MASK * len(found[0]) + rest[found.end() :]
    cues, words = set(), []
    for run in re.split(r"[\0,.;:?!()]+", rest.lower()):
        for word, named in _cues_in(re.findall(r"[a-z0-9]+", run)):
            cues.update(named)
            words += [] if named else [word]
    return Reading(text, tuple(sorted(mentions, key=lambda m: m.start)), frozenset(cues), tuple(words))


@cache
def cue_table() -> tuple[dict[tuple[str, ...], set[str]], frozenset[str]]:
    """The cues of each phrase, and the cues that must be accounted for."""
    phrases: dict[tuple[str, ...], set[str]] = {}
    binding = set()
    for line in Path(__file__).with_name("cues.txt").read_text(encoding="utf-8").splitlines()[1:]:
        name, _, ways = line.partition(":")
        binding.update([name[1:]] if name[0] == "!" else [])
        for way in ways.split(","):
            phrases.setdefault(tuple(way.split()), set()).add(name.lstrip("!"))
    return phrases, frozenset(binding)


def _cues_in(words: list[str]) -> Iterator[tuple[str, set[str]]]:
    phrases, start = cue_table()[0], 0
    while start < len(words):
        size = next((n for n in (4, 3, 2) if tuple(words[start : start + n]) in phrases), 1)
        yield words[start], phrases.get(tuple(words[start : start + size]), set())
        start += size
