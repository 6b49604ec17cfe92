"""Editions, rescans and transpositions of one work: pieces that share many runs of outer notes."""

from collections import Counter, defaultdict
from functools import lru_cache
from itertools import combinations

import numpy as np

from museagent.library import grams
from museagent.library.catalogue import get_piece
from museagent.library.records import Duplicates
from museagent.library.tracks import unpack_strokes
from museagent.store import library as store
from museagent.store import library_index
from museagent.store.library import Database

MIN_SIMILARITY = 0.3

_RUNS = grams.Family("", 5, relative=True)
_SKETCH = 48  # pieces are compared only if they share two of their first so many runs, in a shuffled order
_COMMON = 60  # a run that more sketches have is a cliché
_FEWEST_RUNS = 20


def find_duplicates(database: Database) -> list[Duplicates]:
    """Groups, the most alike first. A piece whose file has exact copies is a group even when it is alone."""

    @lru_cache(maxsize=4096)
    def runs(piece: int) -> np.ndarray:
        row = library_index.tracks_of(database, piece, ["strokes"])
        lines = grams.outer_notes(unpack_strokes(row["strokes"])) if row else ()
        codes = [2 * _RUNS.codes(line) + side for side, line in enumerate(lines)]
        return np.unique(np.concatenate([np.empty(0, np.int64), *codes]) * 2_654_435_761 % 2**32)

    copied = {item for item, count in Counter(place.item for place in store.locations(database)).items() if count > 1}
    groups: dict[int, tuple[frozenset[int], float]] = {}
    sketches = defaultdict(list)
    for row in store.pieces(database).fetchall():
        if row["item"] in copied:
            groups[row["id"]] = frozenset({row["id"]}), 1.0
        for run in runs(row["id"])[:_SKETCH].tolist():
            sketches[run].append(row["id"])
    pairs = Counter(pair for held in sketches.values() if len(held) <= _COMMON for pair in combinations(held, 2))
    for pair in sorted(pair for pair, count in pairs.items() if count >= 2):
        if (similarity := _similarity(*map(runs, pair))) >= MIN_SIMILARITY:
            (first, low), (second, other) = (groups.get(piece, (frozenset({piece}), 1.0)) for piece in pair)
            groups |= dict.fromkeys(first | second, (first | second, min(similarity, low, other)))
    return [
        Duplicates(tuple(get_piece(database, piece) for piece in sorted(members)), round(similarity, 2))
        for members, similarity in sorted(set(groups.values()), key=lambda group: (-group[1], min(group[0])))
    ]


def _similarity(first: np.ndarray, second: np.ndarray) -> float:
    shared = len(np.intersect1d(first, second, assume_unique=True))
    return shared / max((len(first) * len(second)) ** 0.5, _FEWEST_RUNS)
