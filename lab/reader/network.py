"""The page network: a U-Net that finds symbols, and a graph network that reads each among its neighbours."""

import torch
from torch import Tensor, nn
from torch.nn import functional as F

from museagent.vocabulary import ATTRIBUTES, GROUPS, KINDS, NEIGHBOURS, REGIONS, RELATIONS, STAFF_SPACE_PX

CLASS_COUNTS = [len(KINDS), *map(len, ATTRIBUTES.values())]
FINE, MIDDLE, COARSE = 48, 96, 160
WIDTH, MESSAGE, HEADS = 256, 96, 8

# Where a symbol's features are sampled, in staff spaces: around it, and along both of its possible stems.
_FINE_TAPS = [
    *((x, 0) for x in (-3.2, -2.3, -1.4, -0.6, 0, 0.6, 1.3, 2.0, 2.8)),
    *((x, y) for x in (0, 1.5, -1.4) for y in (-1, -0.5, 0.5, 1)),
    *((0.6 * side, -side * y) for side in (-1, 1) for y in (1, 1.8, 2.5, 3.2, 3.9, 4.7, 5.6, 6.8)),
    *((-0.6 * side, -side * y) for side in (-1, 1) for y in (2, 3.3)),
    *((-4.1, 0), (-5, 0), (2.4, -0.5), (2.4, 0.5)),
]
_MIDDLE_TAPS = [(0, 0), (-2.5, 0), (2.5, 0), *((0.6 * side, -side * y) for side in (-1, 1) for y in (2, 4, 6, 8.5))]
_COARSE_TAPS = [(0, 0), (0, -5), (0, 5)]


def _conv(inputs: int, outputs: int, *, size: int = 3, stride: int = 1, dilation: int = 1) -> nn.Sequential:
    conv = nn.Conv2d(inputs, outputs, size, stride, dilation * (size // 2), dilation, bias=False)
    return nn.Sequential(conv, nn.BatchNorm2d(outputs), nn.ReLU(inplace=True))


class _Residual(nn.Module):
    def __init__(self, channels: int, dilation: int = 1) -> None:
        super().__init__()
        self.body = nn.Sequential(_conv(channels, channels), *_conv(channels, channels, dilation=dilation)[:2])

    def forward(self, x: Tensor) -> Tensor:
        return F.relu(x + self.body(x))


class _Up(nn.Module):
    def __init__(self, coarse: int, fine: int, size: int = 3) -> None:
        super().__init__()
        self.narrow, self.mix = nn.Conv2d(coarse, fine, 1), _conv(fine, fine, size=size)

    def forward(self, coarse: Tensor, fine: Tensor) -> Tensor:
        return self.mix(fine + F.interpolate(self.narrow(coarse), scale_factor=2.0))


class Finder(nn.Module):
    """Ink (0 to 1, sides a multiple of 32) to heatmaps at stride 2, regions at stride 4, and three feature maps."""

    def __init__(self) -> None:
        super().__init__()
        # The first convolution works on 2x2 blocks as channels: the same sums as a strided one, and faster.
        self.to4 = nn.Sequential(
            nn.PixelUnshuffle(2), _conv(4, 16), _conv(16, 16), _conv(16, FINE, stride=2), _Residual(FINE)
        )
        self.to8 = nn.Sequential(_conv(FINE, MIDDLE, stride=2), _Residual(MIDDLE))
        self.to16 = nn.Sequential(_conv(MIDDLE, COARSE, stride=2), _Residual(COARSE))
        self.to32 = nn.Sequential(_conv(COARSE, COARSE, stride=2), _Residual(COARSE, 2))
        self.up16, self.up8, self.up4 = _Up(COARSE, COARSE), _Up(COARSE, MIDDLE), _Up(MIDDLE, FINE)
        self.heat = nn.Sequential(_conv(FINE, 64, size=1), nn.Conv2d(64, 4 * len(GROUPS), 1), nn.PixelShuffle(2))
        self.regions = nn.Conv2d(FINE, len(REGIONS), 1)
        nn.init.constant_(self.heat[1].bias, -5)
        nn.init.constant_(self.regions.bias, -3)

    def forward(self, ink: Tensor) -> tuple[Tensor, ...]:
        fine = self.to4(ink)
        middle = self.to8(fine)
        coarse = self.to16(middle)
        coarse = self.up16(self.to32(coarse), coarse)
        middle = self.up8(coarse, middle)
        fine = self.up4(middle, fine)
        return self.heat(fine), self.regions(fine), fine, middle, coarse


def gather(values: Tensor, neighbours: Tensor) -> Tensor:
    """(batch, points, channels) by (batch, points, neighbours)."""
    batch, points, channels = values.shape
    rows = neighbours + points * torch.arange(batch, device=values.device)[:, None, None]
    return values.reshape(-1, channels).index_select(0, rows.reshape(-1)).reshape(batch, points, NEIGHBOURS, channels)


class _Pairs(nn.Module):
    def __init__(self) -> None:
        super().__init__()
        self.norm, self.both, self.offset = nn.LayerNorm(WIDTH), nn.Linear(WIDTH, 2 * MESSAGE), nn.Linear(32, MESSAGE)

    def forward(self, x: Tensor, neighbours: Tensor, offsets: Tensor) -> Tensor:
        own, other = self.both(self.norm(x)).split(MESSAGE, -1)
        return F.relu(own[:, :, None] + gather(other, neighbours) + self.offset(offsets))


class _Exchange(nn.Module):
    """Each symbol attends to what its neighbours are and where they lie."""

    def __init__(self) -> None:
        super().__init__()
        self.pairs, self.gate, self.out = _Pairs(), nn.Linear(MESSAGE, HEADS), nn.Linear(MESSAGE, WIDTH)
        self.mlp = nn.Sequential(nn.LayerNorm(WIDTH), nn.Linear(WIDTH, 384), nn.ReLU(), nn.Linear(384, WIDTH))

    def forward(self, x: Tensor, neighbours: Tensor, offsets: Tensor, far: Tensor) -> Tensor:
        pairs = self.pairs(x, neighbours, offsets)
        weights = (self.gate(pairs) - 30 * far).softmax(2).to(pairs.dtype)
        grouped = pairs.reshape(*pairs.shape[:3], HEADS, MESSAGE // HEADS) * weights[..., None]
        x = x + self.out(grouped.sum(2).flatten(2))
        return x + self.mlp(x)


class Interpreter(nn.Module):
    """Points (in pixels) and their groups to class scores, each point's neighbours, and its relations to them."""

    def __init__(self) -> None:
        super().__init__()
        for name, taps in (("fine", _FINE_TAPS), ("middle", _MIDDLE_TAPS), ("coarse", _COARSE_TAPS)):
            self.register_buffer(f"{name}_taps", torch.tensor(taps) * STAFF_SPACE_PX, persistent=False)
        sampled = FINE * len(_FINE_TAPS) + MIDDLE * len(_MIDDLE_TAPS) + COARSE * len(_COARSE_TAPS)
        self.embed = nn.Sequential(nn.Linear(sampled, 320), nn.LayerNorm(320), nn.ReLU(), nn.Linear(320, WIDTH))
        self.group = nn.Linear(len(GROUPS), WIDTH)
        self.offset = nn.Sequential(nn.Linear(8, 32), nn.ReLU(), nn.Linear(32, 32), nn.ReLU())
        self.exchanges = nn.ModuleList(_Exchange() for _ in range(4))
        self.classes = nn.Sequential(nn.LayerNorm(WIDTH), nn.Linear(WIDTH, sum(CLASS_COUNTS)))
        self.pairs = _Pairs()
        self.relations = nn.Sequential(nn.Linear(MESSAGE, 48), nn.ReLU(), nn.Linear(48, len(RELATIONS)))

    def forward(
        self, fine: Tensor, middle: Tensor, coarse: Tensor, size: Tensor, points: Tensor, groups: Tensor
    ) -> tuple[Tensor, Tensor, Tensor]:
        """`size` is the image's width and height. `groups` is one-hot. Unused points lie far outside the image."""
        samples = [
            F.grid_sample(features.float(), 2 * (points[:, :, None] + taps) / size - 1, align_corners=False)
            .permute(0, 2, 3, 1)
            .flatten(2)
            for features, taps in ((fine, self.fine_taps), (middle, self.middle_taps), (coarse, self.coarse_taps))
        ]
        x = (self.embed(torch.cat(samples, -1)) + self.group(groups)).float()

        spaces = points / STAFF_SPACE_PX
        dx, dy = (spaces[:, None, :, axis] - spaces[:, :, None, axis] for axis in range(2))
        distances, neighbours = (dx * dx + 0.2 * dy * dy).topk(NEIGHBOURS + 1, largest=False)
        neighbours, far = neighbours[..., 1:], (distances[..., 1:, None] > 22**2).float()
        delta = (gather(spaces, neighbours) - spaces[:, :, None]).clamp(-30, 30)
        offsets = self.offset(torch.cat([delta / 8, delta.tanh(), (delta / 3).tanh(), (-4 * delta * delta).exp()], -1))
        for exchange in self.exchanges:
            x = exchange(x, neighbours, offsets, far)
        return self.classes(x), neighbours, self.relations(self.pairs(x, neighbours, offsets))


class PageNetwork(nn.Module):
    def __init__(self) -> None:
        super().__init__()
        self.finder, self.interpreter = Finder(), Interpreter()
