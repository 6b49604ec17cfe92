"""From a file to a performance: survey it, listen, and refuse what is not piano playing."""

from collections.abc import Callable, Sequence
from os import PathLike
from pathlib import Path

from museagent.audio.engines import chosen_engine
from museagent.audio.recording import Recording
from museagent.errors import FileError
from museagent.score import Performance

SILENT_RMS = 3e-5  # about the last bit of a 16-bit file
NOTABLE_CENTS = 25
SURE_CONFIDENCE, SURE_NOTES = 0.9, 8  # these show a piano where short, fast notes leave no tuning to measure


def transcribe(
    path: str | PathLike[str], *, engine: str | None = None, progress: Callable[[int, int], None] | None = None
) -> Performance:
    """The piano playing in a recording or video. `progress` is told the seconds heard, and their total.

    Raises `FileError` if the file is damaged, too long, silent or without piano.
    """
    from museagent.audio import survey
    from museagent.audio.builtin import Builtin
    from museagent.audio.evidence import Playing
    from museagent.audio.listening import Listener, performance_of

    name = chosen_engine(engine)
    recording = Recording(Path(path))
    found = survey.survey(recording.blocks(survey.SAMPLE_RATE))
    if found.loud_rms < SILENT_RMS:
        raise FileError(path, "the recording is silent; check the microphone")

    listener = Listener(recording, found)
    events = listener.listen(Builtin(found.loud_rms), progress)
    if not found.tuned and sum(event.confidence >= SURE_CONFIDENCE for event in events) < SURE_NOTES:
        events = []
    playing = Playing(events)
    if name == "transkun" and playing.heard:
        from museagent.audio.transkun.engine import load

        events = listener.listen(load(), progress, playing.within)

    performance = performance_of(playing.only(events), found.seconds, (*recording.warnings, *_tuning(found.cents)))
    if not performance.notes:
        raise FileError(path, "no piano playing was heard, only speech, noise or some other sound")
    return performance


def _tuning(cents: float) -> Sequence[str]:
    if abs(cents) < NOTABLE_CENTS:
        return ()
    return (f"the piano is about {abs(cents):.0f} cents {'flat' if cents < 0 else 'sharp'}, which was allowed for",)
