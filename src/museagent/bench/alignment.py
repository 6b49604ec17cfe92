"""Note-match F1 on whole performances and on practice takes spliced from them, and telling pieces apart."""

import random
import time
from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import replace
from statistics import fmean

from museagent.bench.performances import Aligned, Counts, TrueNote
from museagent.errors import MuseAgentError
from museagent.practice.alignment import align
from museagent.practice.chart import chart_score
from museagent.score import Performance, Score

SPLICE_SEGMENTS = 7
EXCERPT_NOTES = (40, 300)


def matched_ids(score: Score, performance: Performance) -> dict[int, str]:
    """The score note of each played note that has one; nothing where the take is refused."""
    try:
        slots = align(chart_score(score), performance).slots
    except MuseAgentError:
        return {}
    return {slot.played: slot.written.note.id for slot in slots if slot.played is not None}


def note_match_f1(truth: Sequence[TrueNote], matched: dict[int, str]) -> float:
    hits = sum(truth[index].score_id == score_id for index, score_id in matched.items())
    return Counts(hits, len(matched), sum(true.score_id is not None for true in truth)).f1


def as_printed(take: Aligned, matched: dict[int, str]) -> tuple[list[TrueNote], dict[int, str]]:
    """Both sides without the pass number of a score whose repeats are written out: `n7-2` is `n7`.

    Nothing in the notes of a take that starts in the middle can tell one pass from the other.
    """
    truth = [replace(true, score_id=true.score_id and true.score_id.split("-")[0]) for true in take.notes]
    return truth, {index: score_id.split("-")[0] for index, score_id in matched.items()}


def splice(whole: Aligned, rng: random.Random) -> Aligned:
    """A practice take: it may start in the middle, and has restarts, a drilled bar, skips and an early stop."""
    starts: dict[int, float] = {}
    for true in whole.notes:
        if true.score_id:
            starts.setdefault(true.measure, true.note.onset)
    times = [*sorted(starts.values()), whole.notes[-1].note.onset + 1]
    bars = len(times) - 1
    bar, cuts = rng.choice((0, rng.randrange(bars // 2))), []
    for _ in range(SPLICE_SEGMENTS):
        last = min(bar + rng.randint(1, 7), bars - 1)
        cuts.append(
            (
                times[bar],
                rng.uniform(times[last] + 0.1, times[last + 1] + 0.1) if rng.random() < 0.6 else times[last + 1],
            )
        )
        move = rng.choices(("restart", "drill", "skip"), (3, 1, 1))[0]
        if move == "drill":
            cuts += [(times[last], times[last + 1])] * 4
        bar = (
            min(last + rng.randint(2, 8), bars - 2)
            if move == "skip"
            else max(last - (rng.randint(0, 3) if move == "restart" else 0), 0)
        )
    notes: list[TrueNote] = []
    now = 1.0
    for start, end in cuts:
        part = [true.moved(now - start) for true in whole.notes if start <= true.note.onset < end]
        notes += part
        now = (part[-1].note.onset if part else now) + rng.uniform(0.4, 3.0)
    return whole.with_notes(notes)


def one_hand(whole: Aligned, staff: int) -> Aligned:
    return whole.with_notes([true for true in whole.notes if true.staff == staff])


def measure_alignment(
    performances: Iterable[Aligned], *, seed: int = 0, splices: int = 2
) -> dict[str, dict[str, float]]:
    """Mean F1 by kind of take and by corpus, with the CPU seconds that aligning took."""
    figures: dict[str, dict[str, list[float]]] = defaultdict(lambda: defaultdict(list))
    seconds: dict[str, float] = defaultdict(float)
    for count, whole in enumerate(performances):
        if count == 0:
            matched_ids(whole.score, whole.performance)  # compiles the decoder
        rng = random.Random(f"{seed} {whole.name}")
        takes = [("whole", whole), *(("spliced", splice(whole, rng)) for _ in range(splices))]
        for kind, take in [*takes, ("one hand", one_hand(whole, rng.choice((1, 2))))]:
            performance, started = take.performance, time.process_time()
            matched = matched_ids(take.score, performance)
            seconds[kind] += time.process_time() - started
            for corpus in ("all", whole.name.split("/")[0]):
                figures[kind][corpus].append(note_match_f1(take.notes, matched))
            figures[kind]["all, by printed note"].append(note_match_f1(*as_printed(take, matched)))
    return {
        kind: {
            **{corpus: round(fmean(f1s), 2) for corpus, f1s in by_corpus.items()},
            "takes": len(by_corpus["all"]),
            "cpu_seconds": round(seconds[kind], 2),
        }
        for kind, by_corpus in figures.items()
    }


def measure_other_pieces(performances: Iterable[Aligned], *, seed: int = 0) -> dict[str, float]:
    """Excerpts of one performance of each piece, against every score: how often they are refused, in percent."""
    pieces = list({_opening(whole.score): whole for whole in performances}.values())
    rng = random.Random(seed)
    refused: dict[bool, list[bool]] = {True: [], False: []}
    for played in pieces:
        for written in pieces:
            size = rng.randint(*EXCERPT_NOTES)
            start = rng.randrange(max(len(played.notes) - size, 1))
            excerpt = replace(played, notes=played.notes[start : start + size])
            refused[played is written].append(not matched_ids(written.score, excerpt.performance))
    own, other = (round(100 * fmean(refused[same] or [0]), 2) for same in (True, False))
    return {"other_piece_refused": other, "own_piece_refused": own, "pairs": len(refused[False])}


def _opening(score: Score) -> frozenset[int]:
    """Tells two files of one piece from two pieces."""
    return frozenset(note.pitch.midi for bar in score.bars[:4] for chord in bar.chords for note in chord.notes)
