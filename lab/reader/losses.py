"""The training losses. Shapes are fixed and nothing is read back, so that a step can be replayed as a CUDA graph."""

import torch
from torch import Tensor
from torch.nn import functional as F

from lab.reader.network import CLASS_COUNTS, PageNetwork, gather
from lab.reader.tiles import ABSENT, CLASSES, LINKS, SCANNED, UNKNOWN, UNSURE
from museagent.vocabulary import ATTRIBUTES, DYNAMICS, GROUPS, KINDS, REGIONS

NAMES = ("heat", "regions", "relations", "kind", *ATTRIBUTES)
_FALSE_POINTS = 12
_LEGIBLE = 1.6  # the most that a legible tile loses for each symbol
# A mask's weight grows with its rarity, and with what a mistake in it costs.
_RARITY = {"staff": 1, "middle_line": 1, "words": 2, "lyrics": 2, "chord_symbol": 3, "beam": 2, "curve": 5, "ledger": 4}
_RARITY |= dict.fromkeys(("sharp", "flat", "natural", "dot", "g_clef", "f_clef"), 20)
_SPREAD_PX = {"head": (2, 1.7), "sign": (2.5, 2.5), "barline": (2.2, 4), "start": (4, 4), "mark": (2.5, 2.5)}
_WIDE = ("clef", "pedal", "repeat", "time_c", "multi", *(word for word in DYNAMICS if len(word) > 1))
_WEIGHTS = {
    "heat": 1.5,
    "regions": 18,
    "kind": 2.5,
    "accidental": 6,
    "tie": 2,
    "tied": 2,
    "slur_start": 0.4,
    "slur_end": 0.4,
}
_WEIGHTS |= {f"{name}_{way}": 3 for name in ("value", "dots") for way in ("up", "down")}


class Losses(torch.nn.Module):
    def __init__(self, network: PageNetwork, *, bfloat16: bool) -> None:
        super().__init__()
        self.network, self.bfloat16 = network, bfloat16
        self.register_buffer("spread", torch.tensor([_SPREAD_PX[group] for group in GROUPS]))
        self.register_buffer("breadth", torch.tensor([1.5 if kind.startswith(_WIDE) else 1.0 for kind in KINDS]))
        self.register_buffer("is_mark", torch.tensor([group == "mark" for group in GROUPS])[:, None, None])
        self.register_buffer("rarity", torch.tensor([_RARITY.get(name, 10.0) for name in REGIONS])[:, None, None])
        self.register_buffer("weights", torch.tensor([_WEIGHTS.get(name, 1.0) for name in NAMES]))

    def forward(self, ink: Tensor, regions: Tensor, points: Tensor, labels: Tensor, size: Tensor) -> Tensor:
        """One loss for each of `NAMES`."""
        device, labels = ink.device, labels.long()
        bits = (regions[:, None] >> torch.arange(len(REGIONS), device=device, dtype=torch.int32)[:, None, None]) & 1
        groups = (labels[..., :1] == torch.arange(len(GROUPS), device=device)).float()
        spread = (groups @ self.spread).clamp(min=1) * self.breadth[labels[..., 1:2].clamp(min=0)]
        target = self._heatmaps(points, groups, spread, ink.shape[2] // 2, ink.shape[3] // 2)

        with torch.autocast(device.type, torch.bfloat16, enabled=self.bfloat16, cache_enabled=False):
            heat, masks, *features = self.network.finder(ink.contiguous(memory_format=torch.channels_last))
        heat = heat.float().contiguous()
        # Of a scan, neither the masks nor the marks that the labeller missed are known.
        generated = (regions[:, :1, :1] & SCANNED == 0)[:, None]
        known = (regions[:, None, ::2, ::2] & UNSURE == 0) & (generated | ~self.is_mark | (target > 0.01))
        focus = known * ((heat.detach().sigmoid() - target).abs() + 0.02)
        heat_loss = F.binary_cross_entropy_with_logits(heat, target, reduction="none") * focus
        wanted = F.avg_pool2d(bits.float(), 4)
        region_loss = F.binary_cross_entropy_with_logits(
            masks.float(), wanted, generated * self.rarity, pos_weight=self.rarity.clamp(max=10) ** 0.5
        )

        # The interpreter meets what it will in use: points a little off, some missing, and the finder's false ones.
        dropped = torch.rand_like(points[..., :1]) < 0.015
        points = torch.where(dropped, ABSENT, points + 0.13 * torch.randn_like(points) * spread**1.5)
        false_points, false_groups = self._false_peaks(known * heat.detach().sigmoid(), target)
        false_labels = torch.full_like(labels[:, :_FALSE_POINTS], UNKNOWN)
        false_labels[..., CLASSES.start] = 0
        points, labels = torch.cat([points, false_points], 1), torch.cat([labels, false_labels], 1)
        with torch.autocast(device.type, torch.bfloat16, enabled=self.bfloat16, cache_enabled=False):
            groups = torch.cat([groups, false_groups], 1)
            classes, neighbours, relations = self.network.interpreter(*features, size, points, groups)

        counted = ((points > 22) & (points < size - 22)).all(-1)  # nearer the edge, a stem may be cut off
        wanted = torch.where(counted[..., None], labels[..., CLASSES], UNKNOWN).flatten(0, 1)
        by_tile = torch.stack(
            [
                F.cross_entropy(scores, column, reduction="none", label_smoothing=0.002).view(len(ink), -1).sum(1)
                for scores, column in zip(classes.float().flatten(0, 1).split(CLASS_COUNTS, 1), wanted.T, strict=True)
            ]
        )
        # Chance makes some tiles illegible. They teach nothing, and at full weight would drown out the rest.
        trust = (_LEGIBLE * counted.sum(1) / (self.weights[3:] @ by_tile.detach() + 1e-3)).clamp(max=1) ** 1.3
        class_losses = by_tile @ trust / (counted.sum() + 1)
        relation_loss = self._relation_loss(relations.float(), neighbours, labels[..., LINKS], counted, trust)
        return torch.stack([heat_loss.sum() / (target.sum() + 1), region_loss, relation_loss, *class_losses])

    @staticmethod
    def _heatmaps(points: Tensor, groups: Tensor, spread: Tensor, height: int, width: int) -> Tensor:
        across, down = (
            (-0.5 * ((2 * torch.arange(cells, device=points.device) + 1 - points[..., axis, None]) / sigma) ** 2).exp()
            for axis, cells, sigma in ((0, width, spread[..., :1]), (1, height, spread[..., 1:]))
        )
        return torch.einsum("bngy,bnx->bgyx", groups[..., None] * down[:, :, None], across).clamp(max=1)

    @staticmethod
    def _false_peaks(heat: Tensor, target: Tensor) -> tuple[Tensor, Tensor]:
        peaks = heat * (heat == F.max_pool2d(heat, 3, 1, 1)) * (target < 0.08)
        best, columns = peaks.flatten(1, 2).max(2)
        scores, rows = best.topk(_FALSE_POINTS)
        points = 2.0 * torch.stack([columns.gather(1, rows), rows % heat.shape[2]], -1) + 1
        groups = (rows // heat.shape[2])[..., None] == torch.arange(len(GROUPS), device=heat.device)
        return torch.where(scores[..., None] > 0.1, points, ABSENT), groups.float()

    @staticmethod
    def _relation_loss(relations: Tensor, neighbours: Tensor, links: Tensor, counted: Tensor, trust: Tensor) -> Tensor:
        voiced = counted & ((links[..., 1] > 0) | (links[..., 4] > 0))
        own, other = links[:, :, None], gather(links, neighbours)

        def share(first: slice, second: slice) -> Tensor:
            ours, theirs = own[..., first, None], other[..., None, second]
            return ((ours == theirs) & (ours > 0)).flatten(-2).any(-1)

        moment, chord, previous, beam = slice(0, 1), slice(1, 7, 3), slice(2, 7, 3), slice(3, 7, 3)
        successive = share(chord, previous) | share(previous, chord)
        wanted = torch.stack([share(chord, chord), share(moment, moment), successive, share(beam, beam)], -1)
        pairs = voiced[:, :, None, None] & gather(voiced[..., None], neighbours)
        weight = pairs * trust[:, None, None, None]
        loss = F.binary_cross_entropy_with_logits(relations, wanted.float(), weight, reduction="sum")
        return loss / (8 * voiced.sum() + 1)
