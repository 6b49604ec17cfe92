import wave

import av
import numpy as np
import pytest

from museagent.audio import decode, recording
from museagent.audio.recording import Recording
from museagent.errors import FileError
from museagent.synth.piano_recording import write_sound


def tone(rate, seconds=2.0):
    """Half a second of silence, then A."""
    time = np.arange(int(rate * seconds)) / rate
    return 0.3 * np.sin(2 * np.pi * 440 * time) * (time >= 0.5)


def assert_tone(samples):
    assert np.argmax(np.abs(samples) > 0.05) / 16_000 == pytest.approx(0.5, abs=0.03)
    assert np.abs(np.fft.rfft(samples[:32_000], 32_000)).argmax() / 2 == 440


@pytest.mark.parametrize(
    ("suffix", "rate", "channels"),
    [
        (".wav", 8_000, 1),
        (".wav", 96_000, 6),
        (".wav", 44_100, 3),
        (".wav", 44_100, 10),
        (".flac", 22_050, 2),
        (".mp3", 44_100, 2),
        (".m4a", 48_000, 1),
        (".ogg", 48_000, 2),
        (".opus", 48_000, 1),
        (".aiff", 44_100, 2),
    ],
)
def test_formats_rates_and_channels_give_the_same_sound(tmp_path, suffix, rate, channels):
    path = tmp_path / f"étude: 1{suffix}"
    write_sound(path, np.tile(tone(rate), (channels, 1)), rate)
    assert_tone(decode(path, sample_rate=16_000))


@pytest.mark.parametrize(("channels", "used"), [(3, 2), (6, 3), (10, 9), (18, 17)])
def test_a_recorder_may_have_the_piano_on_any_channel(tmp_path, channels, used):
    samples = np.zeros((32_000, channels), "<i2")
    samples[:, used] = 32_767 * tone(16_000)
    with wave.open(str(tmp_path / "take.wav"), "wb") as file:
        file.setparams((channels, 2, 16_000, 0, "NONE", ""))
        file.writeframes(samples.tobytes())
    assert_tone(decode(tmp_path / "take.wav", sample_rate=16_000))


def test_a_wrong_suffix_does_not_matter(tmp_path):
    write_sound(tmp_path / "take.m4a", tone(44_100), 44_100)
    assert_tone(decode((tmp_path / "take.m4a").rename(tmp_path / "take.mp3"), sample_rate=16_000))


def write_video(path, with_sound):
    with av.open(str(path), "w") as container:
        video = container.add_stream("mpeg4", rate=5, width=32, height=32)
        track = container.add_stream("aac", rate=44_100, layout="mono") if with_sound else None
        for _ in range(10):
            container.mux(video.encode(av.VideoFrame.from_ndarray(np.zeros((32, 32, 3), np.uint8))))
        container.mux(video.encode(None))
        if track:
            frame = av.AudioFrame.from_ndarray(tone(44_100)[None].astype(np.float32), "fltp", "mono")
            frame.sample_rate, frame.pts = 44_100, 0
            container.mux([*track.encode(frame), *track.encode(None)])


def test_a_video_gives_its_sound(tmp_path):
    write_video(tmp_path / "take.mov", with_sound=True)
    assert_tone(decode(tmp_path / "take.mov", sample_rate=16_000))


def test_a_mute_video_is_called_that(tmp_path):
    write_video(tmp_path / "take.mp4", with_sound=False)
    with pytest.raises(FileError, match="no sound track"):
        decode(tmp_path / "take.mp4", sample_rate=16_000)


def test_joined_recordings_may_change_rate(tmp_path):
    write_sound(tmp_path / "a.mp3", tone(44_100), 44_100)
    write_sound(tmp_path / "b.mp3", np.tile(tone(32_000), (2, 1)), 32_000)
    (tmp_path / "both.mp3").write_bytes((tmp_path / "a.mp3").read_bytes() + (tmp_path / "b.mp3").read_bytes())
    assert len(decode(tmp_path / "both.mp3", sample_rate=16_000)) / 16_000 == pytest.approx(4, abs=0.25)


@pytest.mark.parametrize("suffix", [".wav", ".mp3", ".m4a", ".flac"])
@pytest.mark.parametrize("content", [b"", b"not sound\n" * 500])
def test_junk_is_refused(tmp_path, suffix, content):
    (path := tmp_path / f"take{suffix}").write_bytes(content)
    with pytest.raises(FileError, match="damaged"):
        decode(path, sample_rate=16_000)


def test_a_playlist_is_not_followed(tmp_path):
    write_sound(tmp_path / "other.wav", tone(8_000), 8_000)
    (tmp_path / "take.mp3").write_text("ffconcat version 1.0\nfile other.wav\n")
    with pytest.raises(FileError, match="not a recording"):
        decode(tmp_path / "take.mp3", sample_rate=16_000)


def test_a_cut_file_gives_what_is_there_and_a_warning(tmp_path):
    write_sound(path := tmp_path / "take.flac", tone(16_000, 8), 16_000)
    path.write_bytes(path.read_bytes()[: path.stat().st_size * 2 // 3])
    take = Recording(path)
    assert_tone(np.concatenate(list(take.blocks(16_000))))
    assert "cut short" in take.warnings[0]


def test_damage_in_the_middle_keeps_the_later_times(tmp_path):
    write_sound(path := tmp_path / "take.m4a", tone(44_100, 8), 44_100)
    data = bytearray(path.read_bytes())
    data[len(data) // 3 : len(data) // 3 + 4000] = b"\x55" * 4000
    path.write_bytes(data)
    take = Recording(path)
    assert sum(map(len, take.blocks(16_000))) / 16_000 == pytest.approx(8, abs=0.05)
    assert "damaged from 0:0" in take.warnings[0]


@pytest.mark.parametrize("suffix", [".wav", ".mp3"])
def test_a_recording_past_the_limit_is_refused(tmp_path, monkeypatch, suffix):
    monkeypatch.setattr(recording, "MAX_SECONDS", 1)
    write_sound(path := tmp_path / f"take{suffix}", tone(16_000), 16_000)
    with pytest.raises(FileError, match="longer than"):
        decode(path, sample_rate=16_000)
