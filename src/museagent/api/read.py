"""The `read` verb: pages or a score file in, any score format out."""

import io
from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

from museagent.api.loading import AnyPath, Paths, Progress, as_paths, kind_of, load_pieces, load_score
from museagent.errors import FileError
from museagent.files import naming, write_atomically
from museagent.score import Score
from museagent.score.counting import count_bars

FOLDER_SUFFIX = ".musicxml"  # the format, when the output names only a folder


@dataclass(frozen=True, slots=True)
class Reading:
    score: Score
    sources: tuple[Path, ...]
    output: Path | None = None
    overlays: tuple[Path, ...] = ()

    @property
    def bar_count(self) -> int:
        return count_bars(self.score.bars)

    @property
    def doubtful_bars(self) -> list[int]:
        return list(dict.fromkeys(bar.number for bar in self.score.bars if bar.doubtful))


def read(
    paths: Paths,
    output: AnyPath | None = None,
    *,
    pages: Collection[int] | None = None,
    overlay: bool = False,
    progress: Progress | None = None,
) -> Reading:
    """Read one score, of which several files are the pages, and write it in the format of `output`'s suffix.

    With `overlay`, each page is also saved with what was read drawn over it, beside the output.
    """
    files = as_paths(paths)
    target = _target(files, output, overlay)
    score = load_score(files, pages=pages, progress=progress)
    return _save(score, files, target, target or Path(files[0].name), overlay)


def read_book(
    paths: Paths,
    output: AnyPath | None = None,
    *,
    pages: Collection[int] | None = None,
    overlay: bool = False,
    progress: Progress | None = None,
) -> list[Reading]:
    """Like `read`, with a reading for each piece: `out.mxl` becomes `out-1.mxl`, `out-2.mxl` and so on."""
    files = as_paths(paths)
    target = _target(files, output, overlay)
    pieces = load_pieces(files, pages=pages, progress=progress)
    names = list(_numbered(target or Path(files[0].name), len(pieces)))
    for name in names if target else ():
        _refuse_overwriting(files, name)
    return [_save(p, files, target and name, name, overlay) for p, name in zip(pieces, names, strict=True)]


def outputs_for_each(paths: Paths, output: AnyPath) -> list[Path]:
    """A separate output for each input, under the input's name.

    `output` is a folder, or gives the format too: `out/.mei` and `out/*.mei` lead to `out/NAME.mei`, and
    `out/new.mei` to `out/new-NAME.mei`.
    """
    pattern = Path(output)
    if _is_folder(pattern):
        pattern /= f"*{FOLDER_SUFFIX}"
    prefix, _, suffix = pattern.name.rpartition(".")
    template = prefix if "*" in prefix else f"{prefix}-*" if prefix else "*"
    files = as_paths(paths)
    taken = {str(file.resolve()).casefold() for file in files}
    outputs = []
    for file in files:
        stem = template.replace("*", file.stem)
        target, copy = pattern.with_name(f"{stem}.{suffix}"), 1
        while str(target.resolve()).casefold() in taken:
            copy += 1
            target = pattern.with_name(f"{stem} ({copy}).{suffix}")
        taken.add(str(target.resolve()).casefold())
        outputs.append(target)
    return outputs


def _is_folder(path: Path) -> bool:
    return path.is_dir() or "." not in path.name


def _target(files: Sequence[Path], output: AnyPath | None, overlay: bool) -> Path | None:
    """Where to write. Whatever can be refused is refused now, before minutes of reading."""
    from museagent.formats import OUTPUT_SUFFIXES

    for file in files:
        if kind_of(file) != "pages" and overlay:
            raise FileError(file, "an overlay needs a PDF or a picture to draw on")
    if output is None or not files:
        return None
    target = Path(output)
    if target.is_dir():
        target /= files[0].stem + FOLDER_SUFFIX
    if target.suffix.lower() not in (known := sorted(OUTPUT_SUFFIXES)):
        raise FileError(target, f"the name must end in the format to write: {', '.join(known)}")
    _refuse_overwriting(files, target)
    return target


def _refuse_overwriting(files: Sequence[Path], target: Path) -> None:
    if target.exists() and any(target.samefile(file) for file in files):
        raise FileError(target, "this is the file being read; choose another name for the output")


def _numbered(path: Path, count: int) -> Iterator[Path]:
    for number in range(1, count + 1):
        yield path.with_stem(f"{path.stem}-{number:0{len(str(count))}}")


def _save(score: Score, files: Sequence[Path], target: Path | None, name: Path, overlay: bool) -> Reading:
    """The score is written last, so that any failure leaves an existing output as it was."""
    from museagent.formats import write_score

    with naming(name):
        name.parent.mkdir(parents=True, exist_ok=True)
    overlays = tuple(_save_overlays(score, files, name)) if overlay else ()
    if target:
        write_score(score, target)
    return Reading(score, tuple(files), target, overlays)


def _save_overlays(score: Score, files: Sequence[Path], name: Path) -> Iterator[Path]:
    from museagent.sheet import draw_overlay

    for number, image in enumerate(draw_overlay(score, files), 1):
        buffer = io.BytesIO()
        image.save(buffer, "PNG", compress_level=3)
        path = name.with_name(f"{name.stem}-overlay-{number}.png")
        write_atomically(path, buffer.getvalue())
        yield path
