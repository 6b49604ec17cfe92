"""Running MusiXTeX, and shortening the music until it fits one page."""

import io
import os
import shutil
import subprocess
import tempfile
from dataclasses import replace
from functools import cache
from pathlib import Path

from museagent.bench.musixqa.sheet import Sheet
from museagent.bench.musixqa.tex import tex_source
from museagent.errors import MuseAgentError

DPI = 200
TEX_TIMEOUT_S = 60
_TEX = ("pdftex", "-interaction=batchmode", "-halt-on-error", "-no-shell-escape", "page.tex")
# MusiXTeX loads these, which texlive-music does not bring. No page uses them, so any font's metrics can stand in.
_UNUSED_FONTS = ("phvb8t", "phvr8t")
_MISSING = "MusiXQA pages need MusiXTeX: install the package texlive-music (Debian, Ubuntu) or musixtex (TeX Live)"


def require_musixtex() -> None:
    if not all(map(shutil.which, ("pdftex", "musixflx", "kpsewhich"))):
        raise MuseAgentError(_MISSING)


def typeset(sheet: Sheet, *, dpi: int = DPI) -> tuple[Sheet, bytes]:
    """As much of the music as fits one page, and that page as PNG."""
    import pypdfium2

    require_musixtex()
    while True:
        with pypdfium2.PdfDocument(_pdf(sheet)) as document:
            if len(document) == 1:
                picture = io.BytesIO()
                document[0].render(scale=dpi / 72, grayscale=True).to_pil().save(picture, "PNG", dpi=(dpi, dpi))
                return sheet, picture.getvalue()
        if len(sheet.bars) <= 2:
            raise MuseAgentError("MusiXTeX cannot fit two bars of this music on a page")
        sheet = shortened(sheet, len(sheet.bars) - max(1, len(sheet.bars) // 6))


def shortened(sheet: Sheet, count: int) -> Sheet:
    """The first `count` bars, with the repeat moved inside them and no tie left hanging."""
    *bars, last = sheet.bars[:count]
    last = replace(last, staves=tuple((*staff[:-1], replace(staff[-1], tie=False)) for staff in last.staves))
    repeat = sheet.repeat and (min(sheet.repeat[0], count - 1), min(sheet.repeat[1], count))
    return replace(sheet, bars=(*bars, last), repeat=repeat)


def _pdf(sheet: Sheet) -> bytes:
    """TeX measures the bars, musixflx breaks the lines, and TeX sets them."""
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        (folder / "page.tex").write_text(tex_source(sheet), encoding="ascii")
        for font in _UNUSED_FONTS:
            shutil.copyfile(_any_font_metrics(), folder / f"{font}.tfm")
        for command in ((_TEX[0], "-draftmode", *_TEX[1:]), ("musixflx", "page"), _TEX):
            try:
                done = subprocess.run(
                    command, cwd=folder, stdin=subprocess.DEVNULL, capture_output=True, timeout=TEX_TIMEOUT_S
                )
            except subprocess.TimeoutExpired:
                raise MuseAgentError(f"{command[0]} took more than {TEX_TIMEOUT_S} s over one page") from None
            if done.returncode:
                raise MuseAgentError(f"{command[0]} failed: {_first_error(folder / 'page.log')}")
        return (folder / "page.pdf").read_bytes()


@cache
def _any_font_metrics() -> Path:
    return Path(os.fsdecode(subprocess.run(("kpsewhich", "cmr10.tfm"), capture_output=True).stdout.strip()))


def _first_error(log: Path) -> str:
    lines = log.read_text(encoding="latin-1").splitlines() if log.exists() else []
    return next((line[2:] for line in lines if line.startswith("! ")), "it gave no reason")
