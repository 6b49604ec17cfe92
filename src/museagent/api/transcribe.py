"""The `transcribe` verb: a recording or performed MIDI in, MIDI or notation out."""

from dataclasses import dataclass, replace
from pathlib import Path

from museagent.api.loading import AnyPath, Progress, kind_of, load_performance
from museagent.errors import FileError
from museagent.files import naming
from museagent.score import Meter, Performance, Score


@dataclass(frozen=True, slots=True)
class Transcription:
    source: Path
    engine: str | None  # None for a MIDI file, which needs no hearing
    performance: Performance
    score: Score | None = None  # only when the output is notation
    output: Path | None = None


def transcribe(
    path: AnyPath,
    output: AnyPath | None = None,
    *,
    engine: str | None = None,
    meter: str | None = None,
    tempo: float | None = None,
    progress: Progress | None = None,
) -> Transcription:
    """Hear the piano in a recording or video. A `.mid` output is as played; any other score format is notated.

    A `meter` such as "6/8" and a rough `tempo` in its beats a minute guide the notation, which otherwise guesses both.
    """
    from museagent import audio, formats

    source, known_meter = Path(path), _checked_hints(meter, tempo)
    name = audio.chosen_engine(engine) if kind_of(source) == "audio" else None
    target = None if output is None else _target(source, Path(output))
    performance = load_performance(source, engine=name, progress=progress)
    if not performance.notes:
        raise FileError(source, "there are no notes in this file")
    if target is None:
        return Transcription(source, name, performance)
    with naming(target):
        target.parent.mkdir(parents=True, exist_ok=True)
    if target.suffix.lower() in formats.MIDI_SUFFIXES:
        formats.write_performance(performance, target)
        return Transcription(source, name, performance, output=target)
    from museagent.notate import notate

    score = notate(performance, meter=known_meter, beats_per_minute=tempo)
    score = replace(score, title=score.title or source.stem)
    formats.write_score(score, target)
    return Transcription(source, name, performance, score, target)


def _checked_hints(meter: str | None, tempo: float | None) -> Meter | None:
    if meter is None and tempo is None:
        return None
    from museagent.notate.grid import check_tempo, named_meter

    if tempo is not None:
        check_tempo(tempo)
    return None if meter is None else named_meter(meter)


def _target(source: Path, output: Path) -> Path:
    """Where to write. Whatever can be refused is refused now, before minutes of listening."""
    from museagent.formats import OUTPUT_SUFFIXES

    target = output / f"{source.stem}.mid" if output.is_dir() else output
    if target.suffix.lower() not in OUTPUT_SUFFIXES:
        raise FileError(target, f"the name must end in the format to write: {', '.join(sorted(OUTPUT_SUFFIXES))}")
    if target.exists() and target.samefile(source):
        raise FileError(target, "this is the file being read; choose another name for the output")
    return target
