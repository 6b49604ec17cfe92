"""The data of all the models. Each set, page and clip is made on first use and kept, so a stopped run loses little."""

import json
import random
import sys
from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property, partial
from pathlib import Path

from lab.reference import bars, following, sounds
from lab.reference.configs import Sizes
from museagent.bench import retrieval
from museagent.bench.library_setup import corpus_files
from museagent.bench.musebench import generate as musebench
from museagent.bench.musixqa import generate as musixqa
from museagent.bench.runner.dataset import Question, read_questions, read_settings, write_file, write_questions
from museagent.formats import parse_score

SEED = 0


@dataclass(frozen=True)
class Data:
    source: Path  # the evaluation data, with the corpus
    folder: Path
    sizes: Sizes
    recordings: Path | None = None  # real sound with MIDI, to learn from in place of synthetic sound

    def test_set(self, name: str) -> Path:
        sizes = self.sizes
        bench = partial(musebench.generate, sources=musebench.Sources(self.source), seed=SEED, split="test")
        if name == "retrieval":
            return self._set(name, name, lambda to: retrieval.generate(to, scans=self.scans, seed=SEED))
        if name == "abc":
            make = partial(bench, limit=2 * sizes.abc_excerpts, categories=["open"])
            return self._set(f"abc-{sizes.abc_excerpts}", "musebench", make)
        if name == "audio":
            make = partial(bench, limit=sizes.audio_questions, categories=["audio"])
            return self._set(f"audio-{sizes.audio_questions}", "musebench", make)
        if name == "following":
            make = partial(following.generate, data=self.source, count=sizes.recordings, seconds=sizes.recording_s)
            return self._set(f"following-{sizes.recordings}-{sizes.recording_s}", name, make)
        return self._musixqa("test", sizes.musixqa_questions)

    def musixqa_training(self) -> Path:
        return self._musixqa("dev", self.sizes.musixqa_training)

    def bars(self, *, by_staff: bool = False) -> list[bars.LabelledBar]:
        """From engraved songs. A song that opens like an excerpt of the test set is left out."""
        tested = [parse_score(q.answer, ".abc") for q in read_questions(self.test_set("abc")) if q.kind == "abc"]
        found = []
        for page in range(self.sizes.bar_pages):
            path = self.folder / "bars" / f"{page:05}.json"
            if not path.exists():
                song = self._songs[page % len(self._songs)]
                write_file(path, json.dumps(bars.cut_page(song, path.parent, random.Random(page))).encode())
            kept = json.loads(path.read_text(encoding="utf-8"))
            if not any(bars.same_opening(kept["opening"], score) for score in tested):
                rows = kept["staves" if by_staff else "bars"]
                found += [bars.LabelledBar(path.parent / file, clefs, abc) for file, clefs, abc in rows]
        return found

    def clips(self) -> list[Path]:
        """Files for `sounds.load_clip`."""
        if self.recordings:
            return sounds.recorded_clips(self.recordings, self.folder / "recorded")
        paths = [self.folder / "clips" / f"{number:05}.npz" for number in range(self.sizes.sound_clips)]
        for seed, path in enumerate(paths):
            if not path.exists():
                sounds.write_clip(path, *sounds.synthetic(self._songs[-1 - seed % len(self._songs)], seed))
        return paths

    @cached_property
    def scans(self) -> list[retrieval.Scan]:
        return retrieval.retrieval_scans(self.source)

    @cached_property
    def _songs(self) -> list[Path]:
        songs = [file for file in corpus_files(self.source) if "lieder" in file.parts]
        return random.Random(SEED).sample(songs, len(songs))

    def _musixqa(self, split: musixqa.Split, limit: int) -> Path:
        make = partial(musixqa.generate, seed=SEED, limit=limit, split=split)
        return self._set(f"musixqa-{split}-{limit}", "musixqa", make)

    def _set(self, name: str, benchmark: str, generate: Callable[[Path], list[Question]]) -> Path:
        folder = self.folder / name
        if not read_settings(folder):
            print(f"making {folder}", file=sys.stderr)
            write_questions(folder, generate(folder), {"benchmark": benchmark, "seed": SEED})
        return folder
