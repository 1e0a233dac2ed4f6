"""LexSub's training (Arora et al. 2020). Its projections are learned, so it uses autograd."""

import numpy as np
import torch
from torch import Tensor
from torch.nn.functional import embedding, normalize, relu

from taxofit.support.arrays import Floats, Ints, blocks
from taxofit.training.engine import OnEpoch, compact
from taxofit.training.perceptrons import Adam
from taxofit.training.plan import Fit, SubspacePlan

_GROUP = 32  # pairs that share their sampled negatives
_STEP = 32 * _GROUP
_FEWEST_STEPS = 8
_NEGATIVE_MARGINS = {"hypernym": 1.0, "meronym": 0.5}


def subspace_loss(
    relation: str, weights: dict[str, Tensor], a: Tensor, b: Tensor, negatives: Tensor, negative_weight: float
) -> Tensor:
    """The loss of each pair. `a` and `b` are (groups, pairs, d); `negatives` is (groups, samples, d)."""
    projection = weights["synonym" if relation == "antonym" else relation]
    a, b, negatives = a @ projection, b @ projection, negatives @ projection

    def distance(x: Tensor, y: Tensor) -> Tensor:
        return 1 - (normalize(x, dim=-1) * normalize(y, dim=-1)).sum(-1)

    def distances(x: Tensor, y: Tensor) -> Tensor:
        return 1 - normalize(x, dim=-1) @ normalize(y, dim=-1).mT

    if relation == "synonym":
        return distance(a, b) + negative_weight * relu(0.5 - distances(a, negatives)).mean(-1)
    if relation == "antonym":
        return relu(2 - distance(a, b)) + negative_weight * relu(distances(a, negatives) - 1.5).mean(-1)

    def up(x: Tensor) -> Tensor:
        return x @ weights[f"{relation}_rotation"] + weights[f"{relation}_shift"]

    strangers = relu(_NEGATIVE_MARGINS[relation] - distances(b, up(negatives))).mean(-1)
    return distance(up(a), b) + relu(1 - distance(up(b), a)) + negative_weight * strangers


def _initial_weights(plan: SubspacePlan, dimensions: int, generator: torch.Generator) -> dict[str, Tensor]:
    size, device = plan.dimensions, generator.device
    weights = {}
    for relation in "synonym", *(name for name in _NEGATIVE_MARGINS if name in plan.rows):
        weights[relation] = torch.randn(dimensions, size, generator=generator, device=device) / size**0.5
        if relation != "synonym":
            weights[f"{relation}_rotation"] = torch.eye(size, device=device)
            weights[f"{relation}_shift"] = torch.zeros(size, device=device)
    return {name: value.requires_grad_() for name, value in weights.items()}


def _repeated(pairs: Ints) -> Ints:
    """A projection needs a number of steps to be learned, however small the lexicon."""
    return np.tile(pairs, (max(1, _FEWEST_STEPS * _STEP // len(pairs)), 1))


def train_subspaces(vectors: Floats, plan: SubspacePlan, seed: int, device: torch.device, on_epoch: OnEpoch) -> Fit:
    rows, places, start = compact(vectors, list(plan.rows.values()))
    original = torch.as_tensor(start, device=device)
    table = original.clone()
    generator, random = torch.Generator(device).manual_seed(seed), np.random.default_rng(seed)
    weights = _initial_weights(plan, table.shape[1], generator)
    optimiser = Adam(list(weights.values()))
    history = []
    for _ in range(plan.epochs):
        shuffled = {relation: places[random.permutation(_repeated(pairs))] for relation, pairs in plan.rows.items()}
        steps = [(relation, span) for relation, pairs in shuffled.items() for span in blocks(len(pairs), _STEP)]
        pulls, totals = torch.zeros_like(table), dict.fromkeys(shuffled, 0.0)
        for relation, span in (steps[place] for place in random.permutation(len(steps))):
            pairs = shuffled[relation][span]
            groups = 1 if len(pairs) % _GROUP else len(pairs) // _GROUP
            sampled = random.integers(len(rows), size=(groups, plan.negatives))
            used = [torch.as_tensor(part, device=device).long() for part in (*pairs.T.reshape(2, groups, -1), sampled)]
            a, b, negatives = gathered = [embedding(part, table).requires_grad_() for part in used]
            loss = subspace_loss(relation, weights, a, b, negatives, plan.negative_weight).sum()
            optimiser.step(loss * plan.weights[relation], plan.rate)
            for part, leaf in zip(used, gathered, strict=True):
                assert leaf.grad is not None
                pulls.index_add_(0, part.flatten(), leaf.grad.flatten(0, 1), alpha=1 / len(shuffled[relation]))
            totals[relation] += loss.item() / len(shuffled[relation])
        # Go halfway to where the mean squared distance from the originals balances the relations' pulls.
        table.lerp_(original - pulls * (len(rows) / 2), 0.5)
        history.append(totals)
        on_epoch(totals)
    learned = {name: value.detach().cpu().numpy() for name, value in weights.items()}
    return Fit(rows, table.cpu().numpy(), history, learned)
