import pytest

from museagent.agent.language.bare_bars import with_bare_bars_named


@pytest.mark.parametrize(
    ("said", "meant"),
    [
        ("Dynamic at 17?", "Dynamic at bar 17?"),
        ("LH 45 rocks between which notes?", "LH bar 45 rocks between which notes?"),
        ("Am I faster in 17-24 than in 9-16?", "Am I faster in bars 17-24 than in bars 9-16?"),
        ("Is 15 the same as bar 7?", "Is bar 15 the same as bar 7?"),
    ],
)
def test_a_bare_number_is_a_bar(said, meant):
    assert with_bare_bars_named(said) == meant


@pytest.mark.parametrize(
    "said", ["Is it in 3?", "Is the piece in 3/4?", "How long does it take at 120?", "Was it written in 1788?"]
)
def test_other_numbers_are_left_alone(said):
    assert with_bare_bars_named(said) == said
