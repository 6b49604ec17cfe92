"""How fast a very large library is searched. It is filled with variations of the pieces that it has."""

import random
import sys
import time
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import replace
from itertools import pairwise

import numpy as np

from museagent.api.search import search
from museagent.bench.library_setup import Figures, percent
from museagent.bench.search import kern_pitch, pitch_name
from museagent.library import grams
from museagent.library.codes import STEPS_PER_DOUBLING, fifths_of
from museagent.library.tracks import VERSION, Tracks
from museagent.store import library as store
from museagent.store import library_index
from museagent.store.database import database_path, reading, transaction

_CHANGED_SHARE = 0.1
_BATCH = 2000
_VARIED = (grams.PITCH_CLASSES, grams.INTERVALS, grams.DEGREES)


def originals() -> list[Tracks]:
    with reading() as database:
        rows = (row for row in store.pieces(database).fetchall() if row["kind"] == "score")
        return [Tracks.of_row(row) for piece in rows if (row := library_index.tracks_of(database, piece["id"]))]


def fill(count: int, *, seed: int = 0) -> None:
    """Add variations until there are `count` pieces: transposed, half of them inverted, a tenth of the notes moved."""
    with reading() as database:
        if (size := library_index.track_count(database)) >= count:
            return
    letters = tuple(family.letter for family in _VARIED)
    sources = [
        (tracks, " ".join(word for word in grams.index_text(tracks).split() if not word.startswith(letters)))
        for tracks in originals()
    ]
    for start in range(size, count, _BATCH):
        rng = np.random.default_rng((seed, start))
        with transaction() as database:
            item = store.put_item(database, None, f"variations {start}", "variations", "")
            store.put_location(database, store.Location(database_path().with_name(f"variations-{start}"), item, (), ""))
            for position in range(start, min(start + _BATCH, count)):
                tracks, unvaried = sources[position % len(sources)]
                tracks = _varied(tracks, rng)
                piece = store.put_piece(database, None, item=item, position=position, found="{}")
                columns = {name: getattr(tracks, name) for name in Tracks.__slots__}
                columns |= {"version": VERSION, "size": len(tracks.pitch)}
                library_index.put_tracks(database, piece, columns, grams.melodic_text(tracks) + unvaried)


def measure_speed(*, queries: int = 40, seed: int = 0) -> Figures:
    """Milliseconds for 5 to 12 notes from anywhere in the library; for an approximate query, with one made wrong."""
    rng = random.Random(seed)
    times, busy, found = defaultdict(list), defaultdict(list), defaultdict(list)
    with reading() as database:
        size = library_index.track_count(database)
    search(pitch="C4 D4 E4 F4 G4")  # pays for the imports
    for mode in ("exact", "approximate"):
        for _ in range(queries):
            for kind, text in _queries(rng, size, spoil=mode == "approximate"):
                started, started_cpu = time.perf_counter(), time.process_time()
                hits = search(**{kind: text}, errors=int(mode == "approximate"))  # type: ignore[arg-type]
                for name in (mode, f"{mode} {kind}"):
                    times[name].append(1000 * (time.perf_counter() - started))
                    busy[name].append(1000 * (time.process_time() - started_cpu))
                    found[name].append(bool(hits))
    figures: Figures = {
        name: {
            "median_cpu_ms": round(float(np.median(busy[name])), 1),
            "p95_cpu_ms": round(float(np.percentile(busy[name], 95)), 1),
            "p95_wall_ms": round(float(np.percentile(times[name], 95)), 1),
            "with_hits": percent(sum(found[name]), len(found[name])),
        }
        for name in sorted(times)
    }
    figures["library"] = {"scores": size, "bytes_per_score": database_path().stat().st_size // size, **_memory()}
    return figures


def _varied(tracks: Tracks, rng: np.random.Generator) -> Tracks:
    pitch, degree = (np.frombuffer(column, np.uint8).astype(int) for column in (tracks.pitch, tracks.degree))
    moves = np.where(rng.random(len(pitch)) < _CHANGED_SHARE, rng.integers(-2, 3, len(pitch)), 0)
    sign = 1 if rng.random() < 0.5 else -1
    pitches = np.clip(64 + sign * (pitch - 64) + rng.integers(-6, 7) + moves, 1, 127)
    degrees = np.clip(128 + sign * (degree - 128) + (7 * moves + 6) % 12 - 6, 1, 255)
    new_pitch, new_degree = (np.where(pitch, column, 0).astype(np.uint8).tobytes() for column in (pitches, degrees))
    return replace(tracks, pitch=new_pitch, degree=new_degree)


def _queries(rng: random.Random, size: int, *, spoil: bool) -> Iterator[tuple[str, str]]:
    length, pitches = rng.randint(5, 12), [0]
    while 0 in pitches or len(pitches) < length:
        with reading() as database:
            row = library_index.tracks_of(database, rng.randint(1, size), ["pitch", "duration", "degree"])
        if row and row["pitch"]:
            start = rng.randrange(len(row["pitch"]))
            pitches, durations, degrees = (list(column[start : start + length]) for column in row)
    if spoil:
        at = rng.randrange(length)
        pitches[at] += rng.choice((-2, -1, 1, 2))
        durations[at] += STEPS_PER_DOUBLING
        degrees[at] += 2
    values = [f"{round(1000 * 2 ** ((128 - code) / STEPS_PER_DOUBLING + 2))}%1000" for code in durations]
    yield "pitch", " ".join(map(pitch_name, pitches))
    yield "pitch_class", " ".join(pitch_name(midi)[:-1] for midi in pitches)
    yield "interval", " ".join(f"{second - first:+}" for first, second in pairwise(pitches))
    yield "rhythm", " ".join(values)
    yield "melody", " ".join(value + kern_pitch(midi) for value, midi in zip(values, pitches, strict=True))
    yield "degree", " ".join(str(4 * fifths_of(code) % 7 + 1) for code in degrees)


def _memory() -> dict[str, float]:
    """The process's peak, where the system tells it."""
    if sys.platform == "win32":
        return {}
    import resource

    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss
    return {"peak_memory_mb": round(peak / (2**20 if sys.platform == "darwin" else 2**10))}
