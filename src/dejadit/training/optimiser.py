"""The optimiser, and its learning rate at each step."""

import torch

from dejadit.training.recipes import Recipe

_PAPER_WARM_UP, _WARM_UP_SHARE = 4000, 0.05


def new_optimiser(network: torch.nn.Module, recipe: Recipe) -> torch.optim.Optimizer:
    parameters = [parameter for parameter in network.parameters() if parameter.requires_grad]
    if recipe.schedule == "halving":
        return torch.optim.SGD(parameters, recipe.learning_rate)
    return torch.optim.Adam(parameters, recipe.learning_rate, (0.9, 0.98), 1e-9, fused=True)


def learning_rate(recipe: Recipe, step: int, total: int, stalls: int) -> float:
    if recipe.schedule == "halving":
        return recipe.learning_rate * 0.5**stalls
    if recipe.schedule == "inverse-root":
        share = (step + 1) / _PAPER_WARM_UP
        return recipe.learning_rate * float(min(share, share**-0.5))
    warm_up = min(_WARM_UP_SHARE * total, _PAPER_WARM_UP)
    return recipe.learning_rate * min((step + 1) / warm_up, (total - step) / (total - warm_up), 1)
