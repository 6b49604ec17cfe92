"""A piece made ready for the shelf. This is the slow part of adding one, and needs no database."""

import json
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

from museagent.library.catalogue import fields_in
from museagent.library.grams import index_text
from museagent.library.tracks import Layout, Tracks, extract
from museagent.score import Score
from museagent.store import lasting
from museagent.theory.difficulty import estimate_difficulty
from museagent.theory.key_finding import estimate_key


@dataclass(frozen=True, slots=True)
class Entry:
    columns: Mapping[str, Any]  # of library_pieces
    score: bytes
    tracks: Tracks
    grams: str
    lyrics: str
    warnings: tuple[str, ...] = ()


def entry_of(score: Score, *, harmony: bool = True) -> Entry:
    estimate = estimate_key(score)
    tracks = extract(score, estimate.key if estimate else None, harmony=harmony)
    layout = Layout.unpacked(tracks.layout)
    columns = {
        "found": json.dumps(fields_in(score)),
        "key": str(estimate.key) if estimate else "",
        "meter": next((str(bar.meter) for bar in score.bars if bar.meter), ""),
        "difficulty": estimate_difficulty(score).grade if estimate else None,
        "bars": len(score.bars),
        "doubtful_bars": sum(bar.doubtful for bar in score.bars),
        "pages": json.dumps(list(dict.fromkeys(layout.bars[["file", "page"]].tolist()))),
    }
    lyrics = " ".join(word for word, _, _ in layout.lyrics)
    return Entry(columns, lasting.pack(score), tracks, index_text(tracks), lyrics, score.warnings)
