"""Cutting labelled targets out with Segment Anything, which outlines far more than GrabCut can."""

from collections.abc import Iterator

import cv2
import numpy as np
import torch
from transformers import Sam2Model

MODEL = "facebook/sam2.1-hiera-tiny"
_ACROSS, _TILE = 4, 256  # The model costs the same for one target as for a sheet of them.
_MEAN, _SPREAD = np.array([124, 116, 104]), np.array([58, 57, 57])  # ImageNet's, as RGB


class Segmenter:
    def __init__(self) -> None:
        self._model = Sam2Model.from_pretrained(MODEL, use_kernels=False).eval()

    def __call__(self, patches: list[tuple[np.ndarray, np.ndarray]]) -> Iterator[np.ndarray]:
        """For each BGR patch and the box in it, the target's opacity."""
        for first in range(0, len(patches), _ACROSS**2):
            yield from self._sheet(patches[first : first + _ACROSS**2])

    def _sheet(self, patches: list[tuple[np.ndarray, np.ndarray]]) -> Iterator[np.ndarray]:
        sheet = np.zeros((_ACROSS * _TILE, _ACROSS * _TILE, 3), np.float32)
        places, prompts = [], []
        for index, (patch, box) in enumerate(patches):
            top, left = (_TILE * part for part in divmod(index, _ACROSS))
            scale = (_TILE - 4) / max(patch.shape)
            tile = cv2.resize(patch, None, fx=scale, fy=scale, interpolation=cv2.INTER_CUBIC)
            places.append(np.s_[top : top + len(tile), left : left + tile.shape[1]])
            sheet[places[-1]] = (tile[..., ::-1] - _MEAN) / _SPREAD
            corners = np.concatenate([box[:2], box[:2] + box[2:]])
            prompts.append((corners * scale + (left, top, left, top)).tolist())
        with torch.inference_mode():
            masks = self._model(
                pixel_values=torch.from_numpy(sheet).permute(2, 0, 1)[None],
                input_boxes=torch.tensor([prompts]),
                multimask_output=False,
            ).pred_masks[0, :, 0]
        for (patch, _), place, mask in zip(patches, places, masks.numpy(), strict=True):
            logits = cv2.resize(cv2.resize(mask, sheet.shape[:2])[place], patch.shape[1::-1])
            yield (np.clip(0.5 + logits / 3, 0, 1) * 255).astype(np.uint8)
