"""Analysing a score: keys, chords, cadences and form."""

import hashlib
from collections.abc import Collection
from dataclasses import replace
from pathlib import Path

from museagent.api.loading import AnyPath, Paths, Progress, as_paths, load_score, source_version
from museagent.errors import FileError
from museagent.files import write_atomically
from museagent.score import Mark, Score
from museagent.store.cache import remembered
from museagent.theory.analysis import Analysis
from museagent.theory.harmony import Harmony, analyze_harmony, weights_version
from museagent.theory.numerals import printed
from museagent.theory.romantext import key_symbol, romantext

ROMANTEXT_SUFFIXES = (".rntxt", ".txt")
_MIN_BARS_TO_CACHE = 8


def analyze(
    paths: Paths,
    output: AnyPath | None = None,
    *,
    pages: Collection[int] | None = None,
    progress: Progress | None = None,
) -> Analysis:
    """Analyse a score in any form. `output` gets RomanText (`.rntxt`), or the score with the analysis written in."""
    from museagent.formats import OUTPUT_SUFFIXES, write_score

    files, target = as_paths(paths), None if output is None else Path(output)
    if target and target.suffix.lower() not in (*ROMANTEXT_SUFFIXES, *OUTPUT_SUFFIXES):
        raise FileError(target, "the name must end in .rntxt, or in a score's suffix such as .musicxml")
    if target and target.resolve() in [file.resolve() for file in files]:
        raise FileError(target, "this is the file to analyse; choose another name for the output")
    analysis = analysis_of(load_score(files, pages=pages, progress=progress))
    if not analysis.harmonies:
        raise FileError(files[0], "there are no notes to analyse")
    if target and target.suffix.lower() in ROMANTEXT_SUFFIXES:
        write_atomically(target, romantext(analysis.score, analysis.harmonies).encode("utf-8"))
    elif target:
        write_score(annotated(analysis), target)
    return analysis


def analysis_of(score: Score) -> Analysis:
    """A score's analysis, whose chords are worked out once for the same notes and then remembered."""
    return Analysis(score, _remembered_harmonies)


def annotated(analysis: Analysis) -> Score:
    """The score with numerals and keys under its lowest staff, and cadences over its highest."""
    score = analysis.score
    added: list[list[Mark]] = [[] for _ in score.bars]
    key = None
    for harmony in analysis.harmonies:
        text = f"{key_symbol(harmony.key)}: " * (harmony.key != key) + printed(harmony.numeral)
        added[harmony.start.bar_index].append(Mark("words", harmony.start.onset, score.staves[-1], text, above=False))
        key = harmony.key
    for cadence in analysis.cadences:
        start = cadence.arrival.start
        added[start.bar_index].append(Mark("words", start.onset, score.staves[0], cadence.abbreviation))
    bars = (replace(bar, marks=(*bar.marks, *marks)) for bar, marks in zip(score.bars, added, strict=True))
    return replace(score, bars=tuple(bars))


def _remembered_harmonies(score: Score) -> tuple[Harmony, ...]:
    if len(score.bars) < _MIN_BARS_TO_CACHE:
        return analyze_harmony(score)
    digest = hashlib.sha256(repr(score.parts).encode())
    for bar in score.bars:
        chords = [(c.staff, c.onset, c.duration, c.hidden, [(n.pitch, n.tie) for n in c.notes]) for c in bar.chords]
        digest.update(repr((bar.number, bar.length, bar.meter, bar.keys, chords)).encode())
    version = source_version("theory") + weights_version()
    return remembered(f"harmony-{digest.hexdigest()}", version, tuple[Harmony, ...], lambda: analyze_harmony(score))
