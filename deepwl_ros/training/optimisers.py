"""How weights are updated, and how fast at each step of a run."""

from collections.abc import Sequence
from typing import Any

import torch
from torch import Tensor, nn

WARM_UP_STEPS = 100
MOMENTUM = 0.95
# Jordan et al. (2024): five rounds of this polynomial take each singular value to about 1.
ROUNDS, POLYNOMIAL = 5, (3.4445, -4.775, 2.0315)
ADAM_STEP = 0.2  # the usual size of AdamW's update, so that one rate serves both

Group = tuple[Sequence[nn.Parameter], float]  # with its peak rate


def adamw(*groups: Group) -> torch.optim.Optimizer:
    return torch.optim.AdamW(_parameter_groups(groups), fused=True)


class Muon(torch.optim.AdamW):
    """Muon for layers that mix channels, and AdamW for the rest. It needs far fewer steps.

    torch's own takes no convolutions, and works in bfloat16, which most CPUs lack.
    """

    def __init__(self, *groups: Group) -> None:
        super().__init__(_parameter_groups(groups), fused=True)

    @torch.no_grad()
    def step(self, closure: Any = None) -> Any:
        for group in self.param_groups:
            for weights in group["params"]:
                if weights.grad is not None and weights.ndim > 1 and min(weights.shape[:2]) > 1:
                    weights.mul_(1 - group["lr"] * group["weight_decay"])
                    weights.sub_(self._direction(weights, weights.grad), alpha=group["lr"])
                    weights.grad = None
        return super().step(closure)

    def _direction(self, weights: Tensor, gradient: Tensor) -> Tensor:
        # Under AdamW's names, so that a checkpoint of either resumes.
        state = self.state[weights]
        if not state:
            state |= {"step": torch.zeros(()), "exp_avg": torch.zeros_like(weights)}
        ahead = gradient.lerp(state["exp_avg"].lerp_(gradient, 1 - MOMENTUM), MOMENTUM).flatten(1)
        size = ADAM_STEP * max(ahead.shape) ** 0.5
        return (size * orthogonalised(ahead)).view(weights.shape)  # type: ignore[no-any-return]


def orthogonalised(matrix: Tensor) -> Tensor:
    if len(matrix) > matrix.shape[1]:
        return orthogonalised(matrix.T).T.contiguous()
    first, third, fifth = POLYNOMIAL
    matrix = matrix / (matrix.norm() + 1e-9)
    for _ in range(ROUNDS):
        gram = matrix @ matrix.T
        matrix = matrix.addmm(gram.addmm(gram, gram, beta=third, alpha=fifth), matrix, beta=first)
    return matrix


def _parameter_groups(groups: Sequence[Group]) -> list[dict[str, Any]]:
    """Biases and norms do not decay."""
    return [
        {"params": chosen, "peak": rate, "weight_decay": 0.05 if decays else 0.0}
        for parameters, rate in groups
        for decays in (True, False)
        if (chosen := [p for p in parameters if p.requires_grad and (p.ndim > 1) == decays])
    ]


def optimizer_step(optimiser: torch.optim.Optimizer, loss: Tensor) -> float:
    optimiser.zero_grad()
    torch.autograd.backward(loss)
    optimiser.step()
    return loss.item()


def schedule(optimiser: torch.optim.Optimizer, index: int, steps: int, pace: float = 1.0) -> None:
    """Warm up, then decay linearly to nothing, which does the work of averaging the weights."""
    warm_up = min(WARM_UP_STEPS, steps / 10)
    for group in optimiser.param_groups:
        group["lr"] = pace * group["peak"] * min(1.0, (index + 1) / warm_up) * (1 - index / steps)
