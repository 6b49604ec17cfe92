"""Each model as its paper gives it, and small enough to learn something in a core-hour.

In a `paper` configuration, a value marked "ours" is one that the paper leaves open.
"""

from dataclasses import dataclass, replace


@dataclass(frozen=True, kw_only=True)
class Config:
    batch: int
    learning_rate: float = 1e-3
    weight_decay: float = 0.0
    muon: bool = False  # for the hidden matrices, in place of AdamW
    bfloat16: bool = False  # quicker on a processor that has it, and far slower on others
    accumulation: int = 1  # batches to a step
    warmup_steps: int = 10
    anneal: bool = True  # down to nothing as the budget runs out
    epochs: int = 0  # training ends after so many, unless 0
    steps: int = 0  # likewise


@dataclass(frozen=True, kw_only=True)
class BarReader(Config):
    height_px: int
    channels: int  # of the first stage
    blocks: tuple[int, ...]
    bottleneck: bool
    hidden: int
    attention: bool  # over the bar's columns, besides its one embedding
    by_staff: bool = False  # each staff of a bar is read apart, level and to scale


@dataclass(frozen=True, kw_only=True)
class Transcriber(Config):
    channels: tuple[int, ...]
    hidden: int
    frames: int  # in a training crop
    onset_weight: float = 1.0
    vary: bool = False  # transposes and colours each crop


@dataclass(frozen=True, kw_only=True)
class Hmm(Config):
    components: int
    dimensions: int


@dataclass(frozen=True, kw_only=True)
class Crnn(Config):
    height_px: int
    channels: tuple[int, ...]
    hidden: int
    layers: int
    dropout: float
    strided: bool = False
    narrowings: int = 1  # of the columns; the head then writes several frames for each
    shortcut: bool = False  # past the LSTM, which gets CTC off its blank plateau sooner


@dataclass(frozen=True, kw_only=True)
class Classifier(Config):
    height_px: int
    channels: tuple[int, ...]
    layers: int
    strided: bool = False
    queries: int = 16  # for each staff of a batch


@dataclass(frozen=True, kw_only=True)
class Vlm(Config):
    base: str  # a name on the Hugging Face hub, or a folder
    rank: int = 16
    tune_vision: bool = True
    side_px: int = 0  # the longer side of a picture, for a processor that cuts tiles; 0 leaves it as it is
    turns: int = 1  # questions put about one picture in one training conversation


_PUBLISHED = {"anneal": False, "warmup_steps": 0}
_QUICK = {"muon": True, "learning_rate": 4e-3, "weight_decay": 0.05}
_SMOL = Vlm(base="HuggingFaceTB/SmolVLM-256M-Instruct", batch=1, learning_rate=5e-4, tune_vision=False, warmup_steps=2)

CONFIGS: dict[str, dict[str, Config]] = {
    "bar-reader": {
        "paper": BarReader(
            **_PUBLISHED,
            batch=12,
            learning_rate=1e-4,
            epochs=100,
            channels=64,
            blocks=(3, 4, 6, 3),
            bottleneck=True,
            attention=False,
            height_px=224,  # ours
            hidden=512,  # ours
        ),
        "small": BarReader(
            **_QUICK,
            batch=20,
            channels=16,
            blocks=(1, 1),
            bottleneck=False,
            attention=True,
            by_staff=True,
            height_px=80,
            hidden=128,
        ),
    },
    "transcriber": {
        "paper": Transcriber(
            **_PUBLISHED,
            batch=8,
            learning_rate=1e-4,
            epochs=50,
            hidden=128,
            channels=(32, 32, 64),  # the widths are ours
            frames=625,  # ours
        ),
        "small": Transcriber(**_QUICK, batch=16, hidden=128, channels=(8, 8, 4), frames=48, onset_weight=3, vary=True),
    },
    "hmm": {
        "paper": Hmm(batch=32, components=8, dimensions=30, steps=400),
        "small": Hmm(batch=8, components=4, dimensions=30, steps=400),
    },
    "crnn": {
        "paper": Crnn(
            **_PUBLISHED,
            hidden=256,
            layers=2,
            channels=(64, 64, 128, 128),  # the widths are ours, like the rest below
            batch=16,
            height_px=64,
            dropout=0.5,
        ),
        "small": Crnn(
            **_QUICK,
            batch=2,
            hidden=96,
            layers=1,
            channels=(16, 32, 48, 48),
            height_px=80,
            dropout=0.1,
            strided=True,
            narrowings=2,
            shortcut=True,
        ),
    },
    "classifier": {
        # The best of the paper's search for multi-domain training: 64 filters and two layers. The rest is ours.
        "paper": Classifier(**_PUBLISHED, channels=(64,) * 4, layers=2, batch=8, learning_rate=1e-4, height_px=64),
        "small": Classifier(muon=True, channels=(16, 32, 48, 64), strided=True, layers=1, batch=2, height_px=80),
    },
    "vlm-musixqa": {
        "paper": Vlm(
            base="microsoft/Phi-3-vision-128k-instruct",
            batch=1,
            accumulation=16,
            learning_rate=2e-5,
            weight_decay=1e-6,
            warmup_steps=2,
            anneal=False,
            epochs=1,
        ),
        "small": replace(_SMOL, side_px=1024, turns=8),
    },
    "vlm-retrieval": {
        "paper": Vlm(**_PUBLISHED, base="google/paligemma2-3b-pt-448", batch=1, learning_rate=1e-4, steps=100_000),
        "small": replace(_SMOL, side_px=512, turns=6),
    },
}


@dataclass(frozen=True)
class Sizes:
    """How much data is made, and how much is asked. The defaults suit a core-hour a model."""

    bar_pages: int = 150
    sound_clips: int = 240  # of 20 s
    musixqa_training: int = 400  # questions, about 17 to a page
    editions: int = 3  # that are trained on alone, the largest first
    multi_domain_share: float = 0.4  # of a retrieval model's budget; the single editions share the rest
    abc_excerpts: int = 24
    audio_questions: int = 100
    recordings: int = 16  # of MAPS for onsets, and at most as many with a score for following
    recording_s: int = 60  # from the start of each
    musixqa_questions: int = 120
    retrieval_queries: int = 0  # the first so many, or with 0 all
    vlm_queries: int = 500
