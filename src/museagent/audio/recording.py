"""A recording, or a video's sound, as a stream of mono samples."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import contextmanager
from os import PathLike
from pathlib import Path
from typing import TYPE_CHECKING

from museagent.errors import FileError

if TYPE_CHECKING:
    import numpy as np
    from av import AudioFrame, AudioStream
    from av.container import InputContainer

_SOUND = ".wav .wave .flac .mp3 .m4a .aac .ogg .oga .opus .aif .aiff .aifc .caf .wma .amr .mka .weba"
_VIDEO = ".mp4 .m4v .mov .qta .mkv .webm .avi .3gp .3gpp .wmv .mpg .mpeg .mts .ogv"
AUDIO_SUFFIXES = frozenset(f"{_SOUND} {_VIDEO}".split())

MAX_SECONDS = 2 * 3600
_MISSING_S = 1.0  # less sound than the header promises, by this much, is worth a warning
# FFmpeg also reads playlists, which would open other files and addresses.
_CONTAINERS = "wav,w64,flac,mp3,mov,aac,ogg,aiff,caf,asf,amr,matroska,avi,mpeg,mpegts"


def decode(path: str | PathLike[str], *, sample_rate: int) -> np.ndarray:
    """The whole sound as mono float32 samples. Raises `FileError`."""
    import numpy as np

    return np.concatenate(list(Recording(Path(path)).blocks(sample_rate)))


class Recording:
    """A file that can be read from the start any number of times, a little at a time."""

    def __init__(self, path: Path) -> None:
        self.path = path
        self.warnings: tuple[str, ...] = ()  # about damage; known once `blocks` has run to its end

    def blocks(self, sample_rate: int) -> Iterator[np.ndarray]:
        """Consecutive pieces of the sound. Raises `FileError` if there is none, or too much."""
        import numpy as np

        count = 0
        for block in self._resampled(sample_rate):
            count += len(block)
            self._check_length(count / sample_rate)
            yield np.nan_to_num(block, posinf=0, neginf=0)
        if not count:
            raise FileError(self.path, "there is no sound in this file: it is empty or damaged")

    def _resampled(self, sample_rate: int) -> Iterator[np.ndarray]:
        import av

        def converted(frame: AudioFrame | None) -> list[np.ndarray]:
            return [_mono(part) for part in resampler.resample(frame)] if resampler else []

        resampler, shape = None, None
        with self._opened() as (container, stream):
            for frame in self._frames(container, stream):
                if shape != (shape := (frame.sample_rate, frame.layout.name, frame.format.name)):  # joined recordings
                    yield from converted(None)
                    resampler = av.AudioResampler("flt", frame.layout, sample_rate, frame_size=sample_rate)
                frame.pts = None
                yield from converted(frame)
            yield from converted(None)

    def _frames(self, container: InputContainer, stream: AudioStream) -> Iterator[AudioFrame]:
        """What can be decoded, with silence for what cannot, so that later notes keep their times."""
        import av

        promised_s = _stated_seconds(container, stream)
        self._check_length(promised_s)
        seconds, damaged_at, last = 0.0, None, None
        try:
            for packet in container.demux(stream):
                try:
                    frames = packet.decode()
                except av.FFmpegError:
                    damaged_at = seconds if damaged_at is None else damaged_at
                    frames = [_silence_like(last)] if last else []
                for last in frames:
                    seconds += last.samples / last.sample_rate
                    yield last
        except av.FFmpegError:
            promised_s = max(promised_s, seconds + 2 * _MISSING_S)
        self.warnings = ()
        if damaged_at is not None and seconds - damaged_at > _MISSING_S:
            self.warnings += (f"the file is damaged from {clock(damaged_at)}, so some notes may be missing",)
        if promised_s - seconds > _MISSING_S:
            self.warnings += (f"the file is cut short or damaged: only {clock(seconds)} of it could be read",)

    @contextmanager
    def _opened(self) -> Iterator[tuple[InputContainer, AudioStream]]:
        import av

        options = {"format_whitelist": _CONTAINERS}
        try:
            with av.open(str(self.path.absolute()), container_options=options, metadata_errors="ignore") as container:
                if not container.streams.audio:
                    raise FileError(self.path, "this file has no sound track")
                readable = [stream for stream in container.streams.audio if stream.codec_context]
                if not readable:
                    raise FileError(self.path, "the sound is in a coding that cannot be read; save it as WAV or M4A")
                yield container, readable[0]
        except (FileNotFoundError, IsADirectoryError, PermissionError) as error:
            raise FileError(self.path, (error.strerror or "cannot be read").lower()) from error
        except av.FFmpegError as error:
            raise FileError(self.path, "cannot be played: it is damaged, unfinished or not a recording") from error

    def _check_length(self, seconds: float) -> None:
        if seconds > MAX_SECONDS:
            raise FileError(self.path, f"the recording is longer than {MAX_SECONDS / 3600:g} hours; cut it into parts")


def clock(seconds: float) -> str:
    return "{}:{:02}".format(*divmod(int(seconds), 60))


def _stated_seconds(container: InputContainer, stream: AudioStream) -> float:
    """The length in the file's header, or 0 in formats where it may be only a guess from the bit rate."""
    if container.format.name in ("mp3", "aac", "amr", "mpeg", "mpegts") or not (stream.duration and stream.time_base):
        return 0.0
    return float(stream.duration * stream.time_base)


def _mono(frame: AudioFrame) -> np.ndarray:
    """Every channel counts alike. FFmpeg's own mix drops the one that it guesses to be a subwoofer's."""
    channels = frame.layout.nb_channels
    return frame.to_ndarray().reshape(-1, channels).sum(axis=1) * channels**-0.5


def _silence_like(frame: AudioFrame) -> AudioFrame:
    import av

    silence = av.AudioFrame(frame.format.name, frame.layout.name, frame.samples)
    silence.sample_rate = frame.sample_rate
    for plane in silence.planes:
        plane.update(bytes(plane.buffer_size))
    return silence
