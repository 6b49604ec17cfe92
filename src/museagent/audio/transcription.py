"""From a file to a performance: survey it, bring it to concert pitch, listen, and sort what was heard."""

from __future__ import annotations

from collections.abc import Callable
from os import PathLike
from pathlib import Path

from museagent.audio.engines import chosen_engine
from museagent.audio.recording import Recording
from museagent.errors import FileError
from museagent.score import Performance

SILENT_RMS = 3e-5  # about the last bit of a 16-bit file
FEWEST_SURE_NOTES = 1
NOTABLE_CENTS = 25


def transcribe(
    path: str | PathLike[str], *, engine: str | None = None, progress: Callable[[int, int], None] | None = None
) -> Performance:
    """The piano playing in a recording or video. `progress` is told the seconds heard, and their total.

    Raises `FileError` if the file is damaged, too long, silent or without piano.
    """
    from museagent.audio import survey
    from museagent.audio.builtin import Builtin
    from museagent.audio.listening import Listener, performance_of

    name = chosen_engine(engine)
    recording = Recording(Path(path))
    found = survey.survey(recording.blocks(survey.SAMPLE_RATE))
    if found.loud_rms < SILENT_RMS:
        raise FileError(path, "the recording is silent; check the microphone")
    listener = Listener(recording, found)
    if name == "transkun":
        from museagent.audio.transkun.engine import load

        events = listener.listen(load(), progress)
    else:
        events = listener.listen(Builtin(found.loud_rms), progress)
    return performance_of(events, 0.5, found.seconds, recording.warnings)
