"""A piece in a few plain sentences, with what is printed kept apart from what is estimated."""

from fractions import Fraction

from museagent.score import Moment, Score
from museagent.score.counting import count_bars
from museagent.score.lookup import key_at
from museagent.theory.analysis import Analysis
from museagent.theory.keys import signature_name


def summarize(analysis: Analysis) -> tuple[str, ...]:
    """What the page says; then, if there are notes, what is estimated and where it is hard."""
    score = analysis.score
    heading = " by ".join(filter(None, (f"“{score.title}”" if score.title else "a piece", score.composer)))
    meters = list(dict.fromkeys(str(bar.meter) for bar in score.bars if bar.meter))
    tempos = [mark.text for bar in score.bars[:2] for mark in bar.marks if mark.kind == "tempo" and mark.text]
    facts = [
        f"{count_bars(score.bars)} bars" + f" in {', '.join(meters[:4])}" * bool(meters),
        *[f"for {', '.join(names)}" for names in [[part.name for part in score.parts if part.name]] if names],
        f"{signature_name(key_at(score, score.staves[-1], Moment(0, Fraction(0))).fifths)} in the signature",
        *(f"marked {tempo}" for tempo in tempos[:1]),
    ]
    printed = f"On the page: {heading}; {'; '.join(facts)}."
    if analysis.home is None or analysis.form is None:
        return (printed,)
    home, form, difficulty = analysis.home.key, analysis.form, analysis.difficulty
    visited = list(dict.fromkeys(str(area.key) for area in analysis.key_areas if area.key != home))
    estimates = [
        f"it is in {home}" + f", visiting {', '.join(visited[:5])}" * bool(visited),
        f"the form is {form.name.removesuffix(' form')}"
        + f" ({form.scheme})" * (1 < len(form.scheme) < 9 and not form.roles),
        f"the texture is mostly {next(iter(analysis.textures))}",
        f"the level is {difficulty.level}, about {difficulty.grade} out of 10",
    ]
    hard = [f"{bar_span(score, p.first, p.last)} ({', '.join(p.reasons)})" for p in difficulty.hard_passages]
    hardest = f"The hardest places seem to be {'; '.join(hard)}." if hard else "No passage stands out as hard."
    return printed, f"By my estimate: {'; '.join(estimates)}.", hardest


def bar_span(score: Score, first: int, last: int) -> str:
    """`bar 3` or `bars 3–6`, from positions."""
    start, end = score.bars[first].number, score.bars[last].number
    return f"bar {start}" if start == end else f"bars {start}–{end}"
