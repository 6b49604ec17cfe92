"""Chooses the music for a page from a score."""

from random import Random

from museagent.score import Score
from museagent.synth.pages.plate.from_score import sketch_score
from museagent.synth.pages.plate.sketch import Sketch

BARS_PER_PAGE = 36


def choose_excerpt(score: Score, rng: Random) -> Sketch:
    """A run of bars or shuffled ones: of the whole score, of its piano part, of one staff, or reduced to two staves."""
    first = rng.randrange(max(len(score.bars) - BARS_PER_PAGE, 0) + 1)
    indices = list(range(first, min(first + BARS_PER_PAGE, len(score.bars))))
    if rng.random() < 0.2:
        rng.shuffle(indices)
    staves, last, chance = score.staves, score.parts[-1].staves, rng.random()
    if chance < 0.07:
        return sketch_score(score, indices, {rng.choice(staves): 0}, [1])
    if chance < 0.27 and len(staves) <= 5:
        parts = [len(part.staves) for part in score.parts]
        return sketch_score(score, indices, {staff: staff - 1 for staff in staves}, parts)
    if len(last) > 1 or len(staves) < 4:
        return sketch_score(score, indices, {staff: index for index, staff in enumerate(last)}, [len(last)])
    inner = rng.sample([(staves[1], 0), (staves[-2], 1)], rng.randint(0, 2))
    sketch = sketch_score(score, indices, {staves[0]: 0, staves[-1]: 1, **dict(inner)}, [2])
    for measure in sketch.measures:  # keyboard music leaves out most of an inner voice's rests
        measure.events = [e for e in measure.events if e.heads or e.voice // 100 not in dict(inner) or chance > 0.8]
    return sketch
