"""The retrieval paper's yes-or-no queries, put to one staff of one system of a real scan.

Queries and their right answers come from the truth files. Durations are those heard, with ties joined.
"""

import random
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from fractions import Fraction
from itertools import pairwise
from typing import Any

from museagent.bench.library_setup import Figures
from museagent.bench.performances import Counts
from museagent.bench.search import Scan, kern_pitch, pitch_name
from museagent.library.filters import sign_words
from museagent.library.matching import ERROR, find
from museagent.library.query import Query
from museagent.library.syntax import parse_pattern
from museagent.library.tracks import Layout, Tracks, bar_places, extract
from museagent.score import Score
from museagent.score.excerpt import excerpt
from museagent.score.lines import melodic_lines

SEQUENCES = ("melody", "rhythm", "pitch", "pitch_class", "interval")
KINDS = ("clef", "meter", *SEQUENCES)
RULES = ("exact", "exact or misread", "one error")  # which hits count as a yes

Tokens = tuple[Any, ...]


@dataclass(frozen=True, slots=True)
class PairedStaff:
    system: int  # from 1, through the piece
    staff: int
    truth: Score
    reading: Score | None


def measure_staves(readings: Iterable[tuple[Scan, Score | None]], *, seed: int = 0) -> Figures:
    """F1 of each type of query, under each rule: three positives, three from other staves and two near misses."""
    pairs = [pair for scan, reading in readings for pair in paired_staves(scan.truth, reading)]
    staves = [(pair.truth, extract(pair.reading, None, harmony=False) if pair.reading else None) for pair in pairs]
    truths = [staff_lines(truth) for truth, _ in staves]
    rng = random.Random(seed)
    counts: dict[str, dict[str, Counts]] = {rule: {kind: Counts() for kind in KINDS} for rule in RULES}
    for kind in KINDS:
        positives = [positive_queries(truth[kind], kind, rng) for truth in truths]
        pool = [query for queries in positives for query in queries]
        for (_, tracks), truth, own in zip(staves, truths, positives, strict=True):
            negatives = negative_queries(own, pool, truth[kind], rng) if own else []
            for query in (*own, *negatives):
                cost, right = _cost(tracks, kind, query), query in own
                for rule, said in zip(RULES, (cost == 0, cost <= ERROR, cost < 2 * ERROR), strict=True):
                    counts[rule][kind].add(said and right, said, right)
    return {
        rule: {"macro_f1": round(sum(c.f1 for c in by_kind.values()) / len(KINDS), 1), "staves": len(staves)}
        | {kind: count.f1 for kind, count in by_kind.items()}
        for rule, by_kind in counts.items()
    }


def system_bars(score: Score) -> list[range]:
    lines = bar_places(score)["line"].tolist()
    starts = [index for index, line in enumerate(lines) if not index or line != lines[index - 1]]
    return [range(*edges) for edges in pairwise((*starts, len(lines)))]


def paired_staves(truth: Score, reading: Score | None) -> Iterator[PairedStaff]:
    """Systems pair off in order, and staves from the bottom. Of several systems nearby, the likest is taken."""
    true_systems, systems = system_bars(truth), system_bars(reading) if reading else []
    surplus = len(systems) - len(true_systems)
    for index, bars in enumerate(true_systems):
        near, wanted = (
            systems[max(0, index + min(surplus, 0)) : index + max(surplus, 0) + 1],
            _pitch_counts(truth, bars),
        )
        read = reading and max(near, key=lambda each: _overlap(wanted, _pitch_counts(reading, each)), default=None)
        for staff in truth.staves:
            own = staff + len(reading.staves) - len(truth.staves) if reading else 0
            found = excerpt(reading, read, staves=[own]) if reading and read and own in reading.staves else None
            yield PairedStaff(index + 1, staff, excerpt(truth, bars, staves=[staff]), found)


def _pitch_counts(score: Score, bars: range) -> Counter[int]:
    return Counter(note.pitch.midi for index in bars for chord in score.bars[index].chords for note in chord.notes)


def _overlap(first: Counter[int], second: Counter[int]) -> float:
    return (first & second).total() / max((first | second).total(), 1)


def staff_lines(staff: Score) -> Mapping[str, list[Tokens]]:
    lines = [[(note.sounding.midi, note.duration) for note in line.notes] for line in melodic_lines(staff)]
    return {
        "clef": [(f"{change.clef.sign}{change.clef.line}",) for bar in staff.bars for change in bar.clefs],
        "meter": [(str(bar.meter),) for bar in staff.bars if bar.meter],
        "melody": [tuple(line) for line in lines],
        "rhythm": [tuple(duration for _, duration in line) for line in lines],
        "pitch": [tuple(midi for midi, _ in line) for line in lines],
        "pitch_class": [tuple(midi % 12 for midi, _ in line) for line in lines],
        "interval": [tuple(second - first for (first, _), (second, _) in pairwise(line)) for line in lines],
    }


def positive_queries(lines: Sequence[Tokens], kind: str, rng: random.Random) -> list[Tokens]:
    if kind not in SEQUENCES:
        return sorted(set(lines))[:3]
    long = [line for line in lines if len(line) >= 5]
    queries = []
    for line in rng.choices(long, k=3) if long else ():
        length = rng.randint(5, min(12, len(line)))
        start = rng.randint(0, len(line) - length)
        queries.append(line[start : start + length])
    return list(dict.fromkeys(queries))


def negative_queries(
    own: list[Tokens], pool: list[Tokens], lines: Sequence[Tokens], rng: random.Random
) -> list[Tokens]:
    def absent(queries: Iterable[Tokens], count: int) -> list[Tokens]:
        lacking = (
            q for q in queries if not any(line[at : at + len(q)] == q for line in lines for at in range(len(line)))
        )
        return list(dict.fromkeys(lacking))[:count]

    def spoiled(query: Tokens) -> Tokens:
        wrong = rng.sample(range(len(query)), rng.randint(1, min(3, len(query))))
        return tuple(_other(token, rng.choice(pool), rng) if at in wrong else token for at, token in enumerate(query))

    return absent(rng.choices(pool, k=8), 3) + absent((spoiled(rng.choice(own)) for _ in range(4)), 2)


def _other(token: Any, tokens: Tokens, rng: random.Random) -> Any:
    return rng.choice([other for other in tokens if other != token] or [token])


def _cost(tracks: Tracks | None, kind: str, tokens: Tokens) -> int:
    """Of the best match in the staff, by the library's own parser and matcher."""
    query = Query(**{kind: " ".join(spelled(kind, token) for token in tokens)})  # type: ignore[arg-type]
    if tracks and (pattern := parse_pattern(query)):
        columns = {column: getattr(tracks, column) for column in (*pattern.columns, "doubt")}
        return int(find(pattern, columns, 1).cost.min(initial=2 * ERROR))
    signs = {word for word, _, _ in Layout.unpacked(tracks.layout).signs} if tracks else set()
    return 0 if tracks and signs.intersection(*sign_words(query)) else 2 * ERROR


def spelled(kind: str, token: Any) -> str:
    if kind == "melody":
        return spelled("rhythm", token[1]) + kern_pitch(token[0])
    if kind == "rhythm":
        return str(4 / Fraction(token)).replace("/", "%")
    if kind in ("pitch", "pitch_class"):
        return pitch_name(token) if kind == "pitch" else pitch_name(60 + token)[:-1]
    return str(token)
