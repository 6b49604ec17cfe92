"""Our Transkun engine beside Transkun as its makers ship it, on the same excerpts of MAPS and one thread.

python lab/transcriber/stock_transkun.py ../shared
"""

import argparse
import time
from importlib.resources import files
from pathlib import Path

import moduleconf
import torch

from museagent import audio
from museagent.bench.transcription import judge, recordings, run, summarise
from museagent.score import Performance, PlayedNote

EXCERPT_S = 40


def stock_model() -> torch.nn.Module:
    folder = files("transkun") / "pretrained"
    settings = moduleconf.parseFromFile(str(folder / "2.0.conf"))["Model"]
    model = settings.module.TransKun(conf=settings.config)
    checkpoint = torch.load(str(folder / "2.0.pt"), map_location="cpu")
    model.load_state_dict(checkpoint.get("best_state_dict") or checkpoint["state_dict"], strict=False)
    return model.eval()


def main(data: Path, every: int) -> None:
    torch.set_num_threads(1)
    model, cases = stock_model(), recordings(data, "maps")[2::every]
    list(run(cases[:1], engine="transkun", first_s=5))  # loading is not timed, on either side
    stock, ours = [], []
    for path, truth in cases:
        sound = audio.decode(path, sample_rate=model.fs)[: EXCERPT_S * model.fs]
        began = time.process_time()
        events = model.transcribe(torch.from_numpy(sound)[:, None])
        notes = tuple(PlayedNote(note.start, note.end, note.pitch, note.velocity) for note in events if note.pitch > 0)
        stock.append(judge(path.stem, truth, Performance(notes), len(sound) / model.fs, time.process_time() - began))
        ours += run([(path, truth)], engine="transkun", first_s=EXCERPT_S)
        print(path.stem, f"stock {stock[-1].f1:.2f}, ours {ours[-1].f1:.2f}", flush=True)
    print("stock", summarise(stock))
    print("ours ", summarise(ours))


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("--every", type=int, default=5, help="take one recording in so many")
    options = parser.parse_args()
    with torch.no_grad():
        main(options.data, options.every)
