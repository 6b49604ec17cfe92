"""Short clips of a take, with faults put in: wrong and missing notes by changing the score, tempo by the sound."""

import contextlib
import io
import random
import wave
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from fractions import Fraction
from itertools import groupby, pairwise
from pathlib import Path
from statistics import median

import numpy as np

from museagent.bench.musebench.takes import SAMPLE_RATE, PlayedBar, Take
from museagent.bench.runner.dataset import write_media
from museagent.formats import score_bytes
from museagent.score import Bar, Chord, Mark, Metronome, Moment, Note, Pitch, Score
from museagent.score.excerpt import excerpt
from museagent.score.lookup import key_at
from museagent.score.pitch import STEPS, key_alter

CLIP_BARS = (6, 16)
CLIP_S = 25
FAULTS = ("wrong", "missing", "slow", "unsteady", "wrong", "missing", "fast", "unsteady")
STRETCHES = {"slow": (1.5, 1.5), "fast": (0.67, 0.67), "unsteady": (1.5, 0.6)}  # of a bar's two halves
_LEAD_S = 0.03  # cuts are made this long before a note, to spare its attack
_SILENCE_S = 0.5


@dataclass(frozen=True, slots=True)
class ClipBar:
    number: int
    notes: str | None  # right, wrong or missing; None if that is not sure
    pace: float  # its length over the length that the metronome mark asks for
    unevenness: float | None  # the ratio between the paces of its slowest and fastest beat


@dataclass(frozen=True, slots=True)
class Clip:
    files: tuple[str, str]  # the sound and the score
    bars: tuple[ClipBar, ...]


def stretches(take: Take, duration_s: float) -> Iterator[list[PlayedBar]]:
    """Runs of whole bars that follow each other in the score, cut to the length of a clip."""

    def run_of(pair: tuple[int, PlayedBar | None]) -> int | None:
        at, bar = pair
        if not bar or bar.end_s > duration_s or not (meter := take.score.bars[bar.index].meter):
            return None
        return bar.index - at if take.score.bars[bar.index].length == meter.length else None

    seen: set[int] = set()
    for key, run in groupby(enumerate(take.bars), run_of):
        bars = [bar for _, bar in run if bar and key is not None]
        while len(bars) >= CLIP_BARS[0]:
            count = sum(bar.end_s - bars[0].start_s <= CLIP_S for bar in bars[: CLIP_BARS[1]])
            clip, bars = bars[: max(count, CLIP_BARS[0])], bars[max(count, CLIP_BARS[0]) :]
            if clip[len(clip) // 2].index not in seen:
                yield clip
            seen.update(bar.index for bar in clip)


def make_clip(take: Take, bars: Sequence[PlayedBar], sound: np.ndarray, folder: Path, rng: random.Random) -> Clip:
    """Every other bar or so gets a fault. The score's metronome mark is the clip's own median tempo."""
    score = excerpt(take.score, range(bars[0].index, bars[-1].index + 1))
    quarter_s = median((bar.end_s - bar.start_s) / float(w.length) for bar, w in zip(bars, score.bars, strict=True))
    faults = list(FAULTS[rng.randrange(len(FAULTS)) :] + FAULTS * len(bars))
    silence = np.zeros(int(_SILENCE_S * SAMPLE_RATE), np.float32)
    written, labels, pieces = [], [], [silence]
    for at, (played, bar) in enumerate(zip(bars, score.bars, strict=True)):
        fault = faults.pop(0) if at % 2 and at < len(bars) - 1 else ""
        notes = "right" if played.faultless and 0 < at < len(bars) - 1 and fault not in STRETCHES else None
        if fault in ("wrong", "missing") and notes and (changed := _changed(score, at, fault, take, played, rng)):
            bar, notes = changed, fault
        factors = STRETCHES.get(fault, (1.0, 1.0))
        factors = factors[::-1] if rng.random() < 0.5 else factors
        middle = min(played.onsets, key=lambda onset: abs(onset[0] - bar.length / 2))[1]
        edges = (played.start_s, max(middle, played.start_s), played.end_s)
        pieces += [_stretched(_cut(sound, edges[k], edges[k + 1]), factors[k]) for k in (0, 1)]
        warped = (
            0,
            (edges[1] - edges[0]) * factors[0],
            (edges[1] - edges[0]) * factors[0] + (edges[2] - edges[1]) * factors[1],
        )
        times = {place: float(np.interp(time, edges, warped)) for place, time in played.onsets} | {
            bar.length: warped[2]
        }
        labels.append(ClipBar(at + 1, notes, warped[2] / float(bar.length) / quarter_s, _unevenness(bar, times)))
        written.append(_renumbered(bar, at + 1, Metronome(Fraction(1), round(60 / quarter_s))))
    pieces[-1] = pieces[-1] * np.minimum(1, np.arange(len(pieces[-1]))[::-1] / (_LEAD_S * SAMPLE_RATE))
    score = replace(score, bars=_untied(written), title="", composer="", credits=())
    audio = write_media(folder, "audio", ".wav", _wav(np.concatenate([*pieces, silence])))
    return Clip(
        (audio, write_media(folder, "scores", ".musicxml", score_bytes(score, ".musicxml"))), tuple(labels[1:-1])
    )


def _changed(score: Score, at: int, fault: str, take: Take, played: PlayedBar, rng: random.Random) -> Bar | None:
    """The bar with one note moved by a step, or one added a third away, to a key that is not down at the time."""
    bar, times = score.bars[at], dict(played.onsets)
    places = [(chord, note) for chord in bar.chords for note in chord.notes if not (note.tie or note.tied)]
    for chord, note in rng.sample(places, len(places)):
        diatonic = note.pitch.diatonic + rng.choice((-1, 1)) * (1 if fault == "wrong" else 2)
        fifths = key_at(score, chord.staff, Moment(at, chord.onset)).fifths
        pitch = Pitch.from_diatonic(diatonic, key_alter(fifths, STEPS[diatonic % 7]))
        time = times[chord.onset]
        busy = any(n.pitch == pitch.midi and n.onset - 0.4 < time < n.offset + 0.4 for n in take.played.notes)
        doubled = sum(n.pitch.midi == note.pitch.midi and c.onset == chord.onset for c, n in places) > 1
        if not busy and not doubled and 21 <= pitch.midi <= 108:
            kept = [other for other in chord.notes if fault == "missing" or other is not note]
            notes = sorted([*kept, Note(f"{note.id}x", pitch, note.staff)], key=lambda each: each.pitch.midi)
            return replace(bar, chords=tuple(replace(c, notes=tuple(notes)) if c is chord else c for c in bar.chords))
    return None


def _unevenness(bar: Bar, times: dict[Fraction, float]) -> float | None:
    beat = min(bar.meter.beat if bar.meter else Fraction(1), bar.length / 2)
    places = [place for place in sorted(times) if place % beat == 0]
    paces = [(times[b] - times[a]) / float(b - a) for a, b in pairwise(places)]
    return max(paces) / min(paces) if len(paces) > 1 and min(paces) > 0 else None


def _renumbered(bar: Bar, number: int, metronome: Metronome) -> Bar:
    """Without repeats, and without words about the tempo but for the one metronome mark."""
    marks = [mark for mark in bar.marks if mark.kind == "dynamic"]
    marks += [Mark("tempo", Fraction(0), 1, metronome=metronome)] * (number == 1)
    chords = tuple(replace(chord, fermata=False) for chord in bar.chords)
    return Bar(number, bar.length, bar.meter, chords, bar.clefs, bar.keys, tuple(marks))


def _untied(bars: list[Bar]) -> tuple[Bar, ...]:
    """Notes held in from before the clip are not struck in it, so they leave the score."""

    def struck(chord: Chord) -> Chord:
        return replace(chord, notes=tuple(note for note in chord.notes if chord.onset or not note.tied))

    return replace(bars[0], chords=tuple(map(struck, bars[0].chords))), *bars[1:]


def _cut(sound: np.ndarray, start_s: float, end_s: float) -> np.ndarray:
    first, last = (max(0, round((time - _LEAD_S) * SAMPLE_RATE)) for time in (start_s, end_s))
    return sound[first:last]


def _stretched(sound: np.ndarray, factor: float) -> np.ndarray:
    """So many times as long at the same pitch, by FFmpeg's `atempo`."""
    if factor == 1 or not len(sound):
        return sound
    import av

    graph = av.filter.Graph()
    source = graph.add_abuffer(sample_rate=SAMPLE_RATE, format="flt", layout="mono", time_base=Fraction(1, SAMPLE_RATE))
    graph.link_nodes(source, graph.add("atempo", f"{1 / factor:.5f}"), graph.add("abuffersink")).configure()
    padded = np.pad(sound, (0, SAMPLE_RATE // 2), mode="symmetric").astype(np.float32)
    frame = av.AudioFrame.from_ndarray(padded[None], format="flt", layout="mono")
    frame.sample_rate = SAMPLE_RATE
    graph.push(frame)
    graph.push(None)
    frames = []
    with contextlib.suppress(av.EOFError):
        while True:
            frames.append(graph.pull().to_ndarray()[0])
    longer = np.concatenate(frames)[: round(len(sound) * factor)]
    # The end fades into the original's, so that the join with what follows makes no click.
    fade = np.linspace(0, 1, min(SAMPLE_RATE // 100, len(sound), len(longer)))
    longer[-len(fade) :] += fade * (sound[-len(fade) :] - longer[-len(fade) :])
    return longer


def _wav(sound: np.ndarray) -> bytes:
    with wave.open(data := io.BytesIO(), "wb") as file:
        file.setparams((1, 2, SAMPLE_RATE, 0, "NONE", ""))
        file.writeframes((np.clip(sound, -1, 1) * 32767).astype("<i2").tobytes())
    return data.getvalue()
