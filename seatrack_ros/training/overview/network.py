"""The overview network in torch: a pretrained trunk, a feature pyramid and a head at each size."""

import torch
from torch import Tensor, nn
from torch.nn.functional import interpolate, relu

from seatrack_ros.detection.overview_layout import CHANNELS, LOG_SIDES, SCORE
from seatrack_ros.training.overview.trunk import WIDTHS, Trunk, layer

MIDDLE_WIDTH = 96  # channels at stride 16, where a teacher's features are taught
_MEAN, _SPREAD = 114.0, 57.6  # grey levels; ImageNet's, over its three colours


class OverviewNetwork(nn.Module):
    """Only convolutions, sums and ReLUs, which every runtime does well, in integers too."""

    def __init__(self) -> None:
        super().__init__()
        fine, middle, coarse = 48, MIDDLE_WIDTH, 128
        self.trunk = Trunk()
        self.enter32 = layer(WIDTHS[2], coarse)
        # These reach the far end of a ship that fills the picture.
        self.down64, self.at64 = layer(coarse, 96, 3, 2), layer(96, 96, 3)
        self.up64, self.merge32 = layer(96, coarse, relu=False), layer(coarse, coarse, 3)
        self.enter16 = layer(WIDTHS[1], middle, relu=False)
        self.up32, self.merge16 = layer(coarse, middle, relu=False), layer(middle, middle, 3)
        self.enter8 = layer(WIDTHS[0], fine, relu=False)
        self.up16, self.merge8 = layer(middle, fine, relu=False), layer(fine, fine, 3)
        self.back32 = layer(middle, coarse, 3, 2, relu=False)
        self.towers = nn.ModuleList(layer(width, width, 3) for width in (fine, middle, coarse))
        self.heads = nn.ModuleList(_box_head(width) for width in (fine, middle, coarse))
        self.surface_head = nn.Conv2d(fine, 2, 1)

    def forward(self, picture: Tensor) -> tuple[Tensor, ...]:
        """From BGR grey levels to the three maps of boxes, then the map of surfaces."""
        return self.maps(*self.pyramid(*self.features(picture)))

    def features(self, picture: Tensor) -> tuple[Tensor, Tensor, Tensor]:
        return self.trunk((picture - _MEAN) / _SPREAD)

    def pyramid(self, fine: Tensor, middle: Tensor, coarse: Tensor) -> tuple[Tensor, ...]:
        coarse = self.enter32(coarse)
        context = _doubled(self.up64(self.at64(self.down64(coarse))))
        coarse = self.merge32(relu(coarse + context[:, :, : coarse.shape[2], : coarse.shape[3]]))
        middle = self.merge16(relu(self.enter16(middle) + _doubled(self.up32(coarse))))
        fine = self.merge8(relu(self.enter8(fine) + _doubled(self.up16(middle))))
        return fine, middle, relu(coarse + self.back32(middle))

    def maps(self, *levels: Tensor) -> tuple[Tensor, ...]:
        towers = [tower(level) for tower, level in zip(self.towers, levels, strict=True)]
        with torch.autocast("cpu", enabled=False):  # bfloat16 is too coarse for a box's sides.
            boxes = [head(tower.float()) for head, tower in zip(self.heads, towers, strict=True)]
        return *boxes, self.surface_head(levels[0])


def _box_head(width: int) -> nn.Module:
    head = nn.Conv2d(width, CHANNELS, 1)
    nn.init.normal_(head.weight, std=0.01)
    bias = torch.zeros(CHANNELS)
    bias[SCORE], bias[LOG_SIDES] = -5.0, 0.7  # Nearly all cells are empty; a box is a few wide.
    head.bias = nn.Parameter(bias)
    return head


def _doubled(features: Tensor) -> Tensor:
    return interpolate(features, scale_factor=2)
