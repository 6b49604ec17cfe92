"""LoRA fine-tuning of a vision-language model, for MusiXQA and for yes-or-no retrieval."""

import hashlib
import random
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import torch
import torch.nn.functional as F
from peft import LoraConfig, cast_mixed_precision_params, inject_adapter_in_model
from torch import Tensor, nn
from transformers import AutoModelForImageTextToText, AutoProcessor

from lab.reference.batches import picture
from lab.reference.jobs import Job, questions_in
from lab.reference.loop import Model
from museagent.bench.musebench.facts import grouped
from museagent.bench.retrieval import TRAINING
from museagent.bench.runner.dataset import Question
from museagent.bench.runner.predictions import Prediction

MAX_REPLY_TOKENS = {"notes": 200, "pitches": 60, "durations": 60, "words": 40}
MAX_SHORT_REPLY_TOKENS = 12
MAX_KEPT_PICTURES = 600  # about 3 MB a tile

_SEEN: dict[str, dict[bytes, Any]] = {}


class Vlm(Model):
    """An example is the questions about one picture. Only the answers count in the loss."""

    def __init__(self, job: Job) -> None:
        super().__init__(job)
        config = job.config
        if job.model == "vlm-retrieval":
            self.training_folder = job.test_set
            questions = [each for each in questions_in(job.test_set / TRAINING) if job.learns(each.category)]
        else:
            self.training_folder = job.data.musixqa_training()
            questions = list(filter(job.takes, questions_in(self.training_folder)))
        self.examples = grouped(questions, lambda question: question.files)
        self.yes_share = sum(question.answer == "yes" for question in questions) / len(questions)
        self.processor = AutoProcessor.from_pretrained(config.base)
        self.base = AutoModelForImageTextToText.from_pretrained(
            config.base, dtype=torch.bfloat16 if config.bfloat16 else torch.float32
        )
        tuned = [self.base.get_decoder(), *([self.base.get_encoder("image")] if config.tune_vision else [])]
        linear = {layer for part in tuned for layer in part.modules() if isinstance(layer, nn.Linear)}
        names = [name for name, layer in self.base.named_modules() if layer in linear]
        inject_adapter_in_model(LoraConfig(r=config.rank, lora_alpha=2 * config.rank, target_modules=names), self.base)
        cast_mixed_precision_params(self.base, self.base.dtype)
        if not config.tune_vision:
            _remember_pictures(self.base.base_model, _SEEN.setdefault(config.base, {}))

    def epoch_size(self) -> int:
        return sum(map(len, self.examples)) // self.config.turns

    def loss(self, batch: Sequence[Sequence[Question]], rng: random.Random) -> Tensor:
        chats = [rng.sample(asked, min(len(asked), self.config.turns)) for asked in batch]
        return torch.stack([self._chat_loss(chat) for chat in chats]).mean()

    def predict(self) -> None:
        with self.precision():
            super().predict()

    def answer(self, question: Question) -> Prediction:
        if question.kind == "boolean":
            return Prediction(question.id, "yes" if self._chance_of_yes(question) > self.yes_share else "no")
        inputs = self._inputs(self._text([question], answered=False), self.job.test_set / question.files[0])
        limit = MAX_REPLY_TOKENS.get(question.kind, MAX_SHORT_REPLY_TOKENS)
        written = self.base.generate(**inputs, max_new_tokens=limit, do_sample=False)[0, inputs["input_ids"].shape[1] :]
        return Prediction(question.id, self.processor.decode(written, skip_special_tokens=True).strip())

    def _chance_of_yes(self, question: Question) -> float:
        """Against no alone. It is compared with the share of yes in training, as the classifier's loss is balanced."""
        prompt = self._text([question], answered=False)
        inputs, start = self._inputs(prompt, self.job.test_set / question.files[0]), len(self._ids(prompt))
        texts = (self._text([question], answer=answer) for answer in ("no", "yes"))
        logits = self.base(**inputs, logits_to_keep=1, use_cache=False).logits[0, -1]
        return float(logits[[self._ids(text)[start] for text in texts]].softmax(0)[1])

    def _chat_loss(self, chat: Sequence[Question]) -> Tensor:
        inputs = self._inputs(self._text(chat), self.training_folder / chat[0].files[0])
        tokens, places = inputs["input_ids"][0], []
        shift = len(tokens) - len(self._ids(self._text(chat)))  # the picture's tokens, which come before every answer
        for turn in range(1, len(chat) + 1):
            start, stop = (len(self._ids(self._text(chat[:turn], answered=each))) for each in (False, True))
            places += range(shift + start, shift + (start + 1 if chat[turn - 1].kind == "boolean" else stop))
        answers = torch.tensor(places, device=self.device)
        logits = self.base(**inputs, logits_to_keep=answers - 1, use_cache=False).logits[0]
        return F.cross_entropy(logits, tokens[answers])

    def _text(self, chat: Sequence[Question], *, answered: bool = True, answer: str = "") -> str:
        """Without `answered`, it stops where the last answer would start."""
        messages: list[dict[str, Any]] = []
        for question in chat:
            shown = [] if messages else [{"type": "image"}]
            messages.append({"role": "user", "content": [*shown, {"type": "text", "text": question.question}]})
            messages.append({"role": "assistant", "content": [{"type": "text", "text": answer or question.answer}]})
        if not self.processor.chat_template:  # PaliGemma has none: one prompt, a new line and the answer
            reply = f"{answer or chat[0].answer}{self.processor.tokenizer.eos_token}"
            return f"{self.processor.image_token}{chat[0].question}\n{reply * answered}"
        return self.processor.apply_chat_template(
            messages[: None if answered else -1], add_generation_prompt=not answered
        )

    def _ids(self, text: str) -> list[int]:
        return self.processor.tokenizer(text, add_special_tokens=False)["input_ids"]

    def _inputs(self, text: str, path: Path) -> Any:
        side = self.config.side_px
        tile = getattr(self.processor.image_processor, "max_image_size", {}).get("longest_edge", 0)
        sizing = {"size": {"longest_edge": side}, "do_image_splitting": side > tile} if side else {}
        images = [picture(path).convert("RGB")]
        return self.processor(text=text, images=images, return_tensors="pt", **sizing).to(self.device)


def _remember_pictures(model: nn.Module, seen: dict[bytes, Any]) -> None:
    """A frozen vision tower, which is most of the work, then sees each picture once, for all runs of one base."""
    see = model.get_image_features

    def remembered(pixel_values: Tensor, *others: Any, **options: Any) -> Any:
        key = hashlib.sha1(pixel_values.cpu().numpy().tobytes()).digest()
        if key not in seen:
            if len(seen) >= MAX_KEPT_PICTURES:
                del seen[next(iter(seen))]
            with torch.no_grad():
                seen[key] = see(pixel_values, *others, **options)
        return seen[key]

    model.get_image_features = remembered
