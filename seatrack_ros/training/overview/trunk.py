"""MobileNetV4-Conv-Small (Qin et al., 2024), with its layers named as in timm's weights."""

from collections import OrderedDict

import torch
from torch import Tensor, nn
from torch.nn.functional import conv2d

HUB_NAME = "timm/mobilenetv4_conv_small.e2400_r224_in1k"
WIDTHS = 64, 96, 960  # channels at strides 8, 16 and 32
# For each block: the first and the middle depthwise kernel (0: none), and the expansion.
_AT_16 = (5, 5, 3), (0, 3, 2), (0, 3, 2), (0, 3, 2), (0, 3, 2), (3, 0, 4)
_AT_32 = (3, 3, 6), (5, 5, 4), (0, 5, 4), (0, 5, 3), (0, 3, 4), (0, 3, 4)


class _Convolution(nn.Conv2d):
    def forward(self, features: Tensor) -> Tensor:
        if self.groups == 1 or self.stride == (1, 1) or not features.requires_grad:
            return super().forward(features)
        # The same values. On a CPU, a strided depthwise gradient costs five to ten times this one.
        dense = conv2d(features, self.weight, None, 1, self.padding, 1, self.groups)
        return dense[:, :, ::2, ::2].contiguous(memory_format=torch.channels_last)


def layer(
    before: int, after: int, size: int = 1, stride: int = 1, groups: int = 1, relu: bool = True
) -> nn.Module:
    return nn.Sequential(
        OrderedDict(
            conv=_Convolution(before, after, size, stride, size // 2, groups=groups, bias=False),
            bn=nn.BatchNorm2d(after, momentum=0.03),
            relu=nn.ReLU(inplace=True) if relu else nn.Identity(),
        )
    )


class _Bottleneck(nn.Sequential):
    def __init__(self, before: int, after: int, first: int, middle: int, expansion: int) -> None:
        super().__init__()
        wide, self._keeps_shape = before * expansion, before == after
        if first:
            self.dw_start = layer(before, before, first, groups=before, relu=False)
        self.pw_exp = layer(before, wide)
        if middle:
            self.dw_mid = layer(wide, wide, middle, 1 if self._keeps_shape else 2, wide)
        self.pw_proj = layer(wide, after, relu=False)

    def forward(self, features: Tensor) -> Tensor:
        change = super().forward(features)
        return features + change if self._keeps_shape else change


def _stage(before: int, after: int, blocks: tuple[tuple[int, int, int], ...]) -> nn.Module:
    return nn.Sequential(
        *(_Bottleneck(after if k else before, after, *block) for k, block in enumerate(blocks))
    )


class Trunk(nn.Module):
    def __init__(self) -> None:
        super().__init__()
        self.stem = layer(3, 32, 3, 2)
        self.blocks = nn.Sequential(
            nn.Sequential(layer(32, 32, 3, 2), layer(32, 32)),
            nn.Sequential(layer(32, 96, 3, 2), layer(96, 64)),
            _stage(64, 96, _AT_16),
            _stage(96, 128, _AT_32),
            nn.Sequential(layer(128, 960)),
        )

    def forward(self, picture: Tensor) -> tuple[Tensor, Tensor, Tensor]:
        fine = self.blocks[1](self.blocks[0](self.stem(picture)))
        middle = self.blocks[2](fine)
        return fine, middle, self.blocks[4](self.blocks[3](middle))

    def load_hub_weights(self) -> None:
        from huggingface_hub import hf_hub_download
        from safetensors.torch import load_file

        stored = load_file(hf_hub_download(HUB_NAME, "model.safetensors"))
        stored["stem.conv.weight"] = stored["conv_stem.weight"].flip(1)  # from RGB to BGR
        renamed = {
            key.replace(".bn1.", ".bn.").replace("bn1.", "stem.bn."): value
            for key, value in stored.items()
        }
        self.load_state_dict({key: renamed[key] for key in self.state_dict()})
