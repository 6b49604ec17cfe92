"""Sound to notes. Importing this is quick: NumPy, the decoder and the networks load when they are first used."""

from museagent.audio.engines import ENGINES, chosen_engine, engine_version
from museagent.audio.recording import AUDIO_SUFFIXES, MAX_SECONDS, decode
from museagent.audio.transcription import transcribe

__all__ = ["AUDIO_SUFFIXES", "ENGINES", "MAX_SECONDS", "chosen_engine", "decode", "engine_version", "transcribe"]
