import pytest

from museagent.api.library import add_to_library

TUNES = {
    "elise.abc": "T:Für Elise\nC:Ludwig van Beethoven\nM:3/8\nL:1/16\nK:Am\n"
    "e^d|e^deB=dc|A2zCEA|B2zE^GB|c2zEe^d|e^deB=dc|A2zCEA|B2zEcB|A6|]",
    "twinkle.abc": "T:Twinkle\nC:Traditional\nM:4/4\nL:1/4\nK:G\n"
    '"G"GGdd|"C"ee"G"d2|"Am"cc"Em"BB|"D7"AA"G"G2|]\nw:Twin-kle twin-kle lit-tle star how I won-der what you are',
    "lindenbaum.abc": "T:Der Lindenbaum\nT:Op. 89 No. 5\nC:Franz Schubert\nM:3/4\nL:1/8\nK:E\n"
    "V:1\nB|B3GGG|G2E2zE|F3G(3AGF|E4-EB|[B3e3]GGG|[GB]2[EG]2-[EG]2-|[EG]2c2d2|]\n"
    "V:2 clef=alto\nz|E6|B,6|A,2C2B,2|E,6|E6|C6|A,4B,2|]",
}


@pytest.fixture
def folder(tmp_path):
    music = tmp_path / "music"
    music.mkdir()
    for name, tune in TUNES.items():
        (music / name).write_text(f"X:1\n{tune}\n", encoding="utf-8")
    return music


@pytest.fixture
def library(folder):
    """The folder, added. Its pieces are 1 Für Elise, 2 Der Lindenbaum and 3 Twinkle."""
    assert not add_to_library(folder, jobs=1).failures
    return folder
