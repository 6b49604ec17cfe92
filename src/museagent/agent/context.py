"""The files that a question may use. Tools reach nothing else but the library."""

import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

from museagent.agent.answer import CannotAnswer, Evidence
from museagent.api import loading
from museagent.score import Score


@dataclass(frozen=True, eq=False)
class Sheet:
    """A score and the files that it came from: none, if it was pasted."""

    score: Score
    paths: tuple[Path, ...] = ()

    def evidence(self, bar_index: int, staff: int | None = None) -> Evidence:
        bar = self.score.bars[bar_index]
        path = str(self.paths[bar.place.file if bar.place else 0]) if self.paths else None
        box = bar.place.box if bar.place else None
        return Evidence(path, self.pages[bar_index], bar.number, staff, bar_index, box, bar.doubtful)

    @cached_property
    def pages(self) -> list[int]:
        """The page of each bar, within its file."""
        pages, page = [], 1
        for index, bar in enumerate(self.score.bars):
            page = bar.place.page if bar.place else page + (index > 0 and bar.starts == "page")
            pages.append(page)
        return pages


class Context:
    """Attached files, each loaded when first needed. Pictures are the pages of one score; other files stand alone."""

    def __init__(
        self,
        files: Sequence[Path] = (),
        *,
        abc: str = "",
        progress: loading.Progress | None = None,
        may_read: Callable[[Path], bool] = lambda path: True,
    ) -> None:
        self.may_read = may_read  # which of the library's files tools may open or name
        self.files = tuple(files)
        self.abc = abc
        self.progress = progress
        self._kinds = {file: loading.kind_of(file) for file in self.files}
        self._sheets: dict[tuple[Path, ...], Sheet] = {}

    @cached_property
    def written(self) -> list[tuple[Path, ...]]:
        """The files of each attached score. MIDI is a score only when nothing else is."""
        pictures = tuple(f for f, kind in self._kinds.items() if kind == "pages" and f.suffix.lower() != ".pdf")
        groups = [pictures if f in pictures else (f,) for f, kind in self._kinds.items() if kind in ("pages", "score")]
        return list(dict.fromkeys(groups))

    @property
    def recordings(self) -> list[Path]:
        return [file for file, kind in self._kinds.items() if kind in ("audio", "midi")]

    @property
    def midi_score(self) -> Path | None:
        """The one MIDI file that has "score" in its name, if just one has."""
        named = [f for f, kind in self._kinds.items() if kind == "midi" and re.search(r"(?i)(?<![a-z])score", f.stem)]
        return named[0] if len(named) == 1 else None

    @property
    def has_music(self) -> bool:
        return bool(self.files or self.abc)

    def sheet(self, name: str | None = None) -> Sheet:
        """The score that `name` picks; by default pasted ABC, else the first score, else a recording written down."""
        group = () if self.abc and name is None else self._group(name)
        if group not in self._sheets:
            score = loading.load_score(group, progress=self.progress) if group else loading.load_pasted(self.abc)
            if not score.bars:
                raise CannotAnswer("I found no bars of music in the score.")
            self._sheets[group] = Sheet(score, group)
        return self._sheets[group]

    def _group(self, name: str | None) -> tuple[Path, ...]:
        played = sorted(self.recordings, key=lambda file: (file != self.midi_score, self._kinds[file] != "midi"))
        groups = self.written or [(file,) for file in played]
        if not groups:
            raise CannotAnswer("That is a question about a score: attach one, as a PDF, a picture or a score file.")
        if name is None:
            return groups[0]
        for position, group in enumerate(groups, 1):
            if name == str(position) or any(name in (str(file), file.name) for file in group):
                return group
        if named := [file for file in self.recordings if name in (str(file), file.name)]:
            return groups[0] if self.written else (named[0],)
        raise CannotAnswer(f"No attached score is called {name}.")
