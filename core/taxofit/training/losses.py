"""The loss of a term on some batches, and its gradient.

Every loss here depends on vectors only through cosines and lengths, so a word's gradient is a
weighted sum of a few vectors. Working out those weights by hand replaces autograd's passes over
whole rows with arithmetic on scalars and a single weighted sum.
"""

from typing import NamedTuple

import torch
from torch import Tensor
from torch.nn.functional import embedding_bag

from taxofit.support.arrays import TINY
from taxofit.training.device import Scratch, runs_ahead
from taxofit.training.mining import mine_negatives
from taxofit.training.plan import LossTerm


class Batches(NamedTuple):
    rows: Tensor  # (batches, words in a pair, pairs)
    margin: Tensor  # these three are (batches, 1, pairs)
    weight: Tensor
    direction: Tensor | None


class Gradient(NamedTuple):
    loss: Tensor
    rows: Tensor  # distinct and ascending; on a GPU the last is then repeated, with zeros, up to a known size
    values: Tensor
    violated: Tensor  # (batches, 2, pairs): whose hinge is above zero


def term_gradient(
    table: Tensor, term: LossTerm, batches: Batches, generator: torch.Generator, scratch: Scratch
) -> Gradient:
    count, columns, size = batches.rows.shape
    rows = batches.rows.reshape(-1)
    vectors = torch.index_select(table, 0, rows, out=scratch("rows", len(rows), table.shape[1]))
    vectors = vectors.view(count, columns, size, -1)
    places = torch.arange(len(rows), device=table.device).view(count, columns, size)
    words, partners = places[:, :2], places[:, :2].flip(1)

    negatives, has_negative = None, None
    if term.negative in ("closest", "farthest"):
        flat = vectors.view(count, 2 * size, -1)
        dots = torch.bmm(flat, flat.mT, out=scratch("dots", count, 2 * size, 2 * size))
        inverse = dots.diagonal(dim1=1, dim2=2).clamp(min=TINY).rsqrt()
        drawn = _draw(term.random_negatives, inverse.shape, generator) if term.random_negatives else None
        local, has_negative = mine_negatives(
            dots, inverse, rows.view(count, -1), term.negative == "farthest", drawn, scratch
        )
        negatives, has_negative = local.view_as(words) + places[:, :1, :1], has_negative.view_as(words)
        partner_dots = dots.diagonal(size, 1, 2)[:, None]
        negative_dots = dots.gather(1, local[:, None]).view_as(words)
    else:
        inverse = torch.linalg.vector_norm(vectors, dim=-1).clamp(min=TINY**0.5).reciprocal()
        partner_dots = _dots(vectors[:, :1], vectors[:, 1:2], scratch)
        if term.negative == "given":
            negatives = places[:, 2:].expand_as(words)
            negative_dots = _dots(vectors[:, :2], vectors[:, 2:], scratch)
    inverse = inverse.view(count, columns, size)
    own = inverse[:, :2]

    sign = -1 if term.repel else 1
    partner_scale = own[:, :1] * own[:, 1:]
    partner_cosine = partner_dots * partner_scale
    slack = (batches.margin - sign * partner_cosine).expand_as(words)
    if negatives is not None:
        negative_scale = own * inverse.take(negatives) * (1 if has_negative is None else has_negative)
        negative_cosine = negative_dots * negative_scale
        slack = slack + sign * negative_cosine
    violated = slack > 0
    pull = batches.weight * violated
    loss = (pull * slack).sum()

    # ∂S(a, b)/∂a = b / (‖a‖‖b‖) - a · S / ‖a‖². `radial` gathers the second kind of part, times ‖a‖².
    radial = torch.zeros_like(inverse)
    by_partner = -sign * pull.sum(1, keepdim=True)
    radial[:, :2] -= by_partner * partner_cosine
    parts = [(words, partners, (by_partner * partner_scale).expand_as(words))]
    if negatives is not None:
        by_negative = sign * pull
        shared, along = by_negative * negative_scale, -by_negative * negative_cosine
        radial[:, :2] += along
        radial.view(-1).index_add_(0, negatives.flatten(), along.flatten())
        parts += [(words, negatives, shared), (negatives, words, shared)]
    if batches.direction is not None:
        share = own[:, 1:] / own.sum(1, keepdim=True)  # ‖hyponym‖ / (‖hyponym‖ + ‖hypernym‖)
        loss = loss + (batches.direction * (2 * share - 1)).sum()
        slope = 2 * batches.direction * share * (1 - share)
        radial[:, :1] += slope
        radial[:, 1:2] -= slope
    parts.append((places, places, radial * inverse.square()))
    return Gradient(loss, *_sum_by_row(rows, vectors.view(len(rows), -1), parts), violated)


def _dots(first: Tensor, second: Tensor, scratch: Scratch) -> Tensor:
    return torch.mul(first, second, out=scratch("products", *first.shape)).sum(-1)


def _draw(share: float, shape: torch.Size, generator: torch.Generator) -> Tensor:
    chance = torch.rand(shape, generator=generator, device=generator.device) / share
    return torch.where(chance < 1, (chance * shape[1]).long().clamp(max=shape[1] - 1), -1)


def _sum_by_row(rows: Tensor, vectors: Tensor, parts: list[tuple[Tensor, Tensor, Tensor]]) -> tuple[Tensor, Tensor]:
    """Each part adds weight · vectors[source] to the gradient of rows[target]."""
    targets, sources, weights = (torch.cat([part.flatten() for part in column]) for column in zip(*parts, strict=True))
    targets, order = rows.index_select(0, targets).sort(stable=True)
    is_first = targets != targets.roll(1)
    is_first[0] = True
    count = len(rows) if runs_ahead(rows.device) else int(is_first.sum())
    starts = torch.nonzero_static(is_first, size=count, fill_value=len(targets))[:, 0]
    weights = weights.index_select(0, order)
    sums = embedding_bag(sources.index_select(0, order), vectors, starts, mode="sum", per_sample_weights=weights)
    return targets.index_select(0, starts.clamp(max=len(targets) - 1)), sums
