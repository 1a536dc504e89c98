"""The Muon optimiser, for convolutions. torch's own takes only matrices, in bfloat16."""

from collections.abc import Iterable

import torch
from torch import Tensor


class Muon:
    """Momentum whose step has all its singular values near 1, so weak directions learn too."""

    def __init__(self, weights: Iterable[Tensor], decay: float) -> None:
        self._pairs = [(weight, torch.zeros_like(weight)) for weight in weights]
        self._decay = decay

    def step(self, rate: float) -> None:
        with torch.no_grad():
            for weight, momentum in self._pairs:
                momentum.lerp_(weight.grad, 0.08)
                step = _orthogonalised(weight.grad.lerp(momentum, 0.92).flatten(1))
                size = 0.2 * max(step.shape) ** 0.5  # makes a step as long as AdamW's
                weight.mul_(1 - rate * self._decay).sub_(
                    step.reshape(weight.shape), alpha=rate * size
                )


def _orthogonalised(matrix: Tensor) -> Tensor:
    """Five Newton-Schulz steps."""
    if len(matrix) > matrix.shape[1]:  # The same answer, from a far smaller Gram matrix.
        return _orthogonalised(matrix.T).T
    matrix = matrix / (matrix.norm() + 1e-7)
    for _ in range(5):
        gram = matrix @ matrix.T
        matrix = 3.4445 * matrix + (2.0315 * gram @ gram - 4.775 * gram) @ matrix
    return matrix
