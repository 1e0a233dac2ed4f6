"""The training loop that every margin-based method shares, on CPU or CUDA."""

from collections.abc import Callable, Iterator, Sequence

import numpy as np
import torch

from taxofit.support.arrays import Floats, Ints, blocks, unit
from taxofit.training.device import Scratch
from taxofit.training.losses import Batches, term_gradient
from taxofit.training.optimisers import AdaGrad, MeanGradient
from taxofit.training.plan import Fit, FullBatchPlan, LossTerm, Plan

OnEpoch = Callable[[dict[str, float]], None]

# Their rows stay in a CPU's cache. A GPU could take more at once, but larger steps give other scores.
PAIRS_PER_STEP = 4096


def compact(vectors: Floats, used: Sequence[Ints]) -> tuple[Ints, Ints, Floats]:
    """The rows in use, each one's place among them, and their vectors at unit length."""
    is_used = np.zeros(len(vectors), bool)
    for part in used:
        is_used[part] = True
    rows = np.flatnonzero(is_used)
    return rows, (np.cumsum(is_used) - 1).astype(np.int32), unit(vectors[rows])


class _LoadedLossTerm:
    """A term's pairs on the device, ready to be dealt into batches."""

    def __init__(self, term: LossTerm, places: Ints, device: torch.device) -> None:
        self.term = term
        self.size = len(term.rows)
        self._rows = torch.as_tensor(places[term.rows], device=device)
        self._directed = bool(np.any(term.direction))
        numbers = np.empty((self.size, 3), np.float32)
        numbers[:, 0], numbers[:, 1], numbers[:, 2] = term.margin, term.weight, term.direction
        self._numbers = torch.as_tensor(numbers, device=device)

    def steps(self, batch_size: int, generator: torch.Generator) -> Iterator[tuple[float, Batches]]:
        """Shuffled batches, many to a step, each step with its place in the epoch from 0 to 1."""
        order = torch.randperm(self.size, generator=generator, device=generator.device)
        rows, numbers = self._rows.index_select(0, order), self._numbers.index_select(0, order)
        whole = self.size // batch_size * batch_size
        step = max(PAIRS_PER_STEP // batch_size, 1) * batch_size
        for span in [*blocks(whole, step), slice(whole, self.size)]:
            if width := min(batch_size, span.stop - span.start):
                margin, weight, direction = numbers[span].view(-1, width, 3).mT.contiguous().split(1, dim=1)
                dealt = rows[span].view(-1, width, rows.shape[1]).mT
                batches = Batches(dealt, margin, weight, direction if self._directed else None)
                yield (span.start + span.stop) / 2 / self.size, batches


@torch.inference_mode()
def train(
    vectors: Floats,
    plan: Plan | FullBatchPlan,
    seed: int,
    device: torch.device,
    on_epoch: OnEpoch = lambda losses: None,
    after: Fit | None = None,
) -> Fit:
    """Run a plan from the unit-length originals, or `after` another. The same seed and CPU give the same bytes."""
    rows, places, start = compact(vectors, [term.rows for term in plan.terms] + ([after.rows] if after else []))
    table = torch.as_tensor(start, device=device)
    terms = [_LoadedLossTerm(term, places, device) for term in plan.terms if len(term.rows)]
    generator = torch.Generator(device).manual_seed(seed)
    optimiser = AdaGrad(table, plan) if isinstance(plan, Plan) else MeanGradient(table, plan)
    if after and isinstance(optimiser, AdaGrad):
        moved = torch.as_tensor(places[after.rows], device=device)
        table[moved] = torch.as_tensor(after.vectors, device=device)
        optimiser.squares[moved] = torch.as_tensor(after.accumulators, device=device)
    batch_size = plan.batch_size if isinstance(plan, Plan) else PAIRS_PER_STEP
    history, scratch = [], Scratch(device)
    for _ in range(plan.epochs):
        # Spreading each term over the whole epoch keeps a small one from having the last word.
        steps = [(when, term, batches) for term in terms for when, batches in term.steps(batch_size, generator)]
        totals = {term: table.new_zeros(()) for term in terms}
        for _, term, batches in sorted(steps, key=lambda step: step[0]):
            gradient = term_gradient(table, term.term, batches, generator, scratch)
            optimiser.step(gradient, batches)
            totals[term] += gradient.loss
            del gradient  # so that the next one can take its memory
        optimiser.end_epoch()
        history.append({term.term.name: total.item() / term.size for term, total in totals.items()})
        on_epoch(history[-1])
    accumulators = optimiser.squares.cpu().numpy() if isinstance(optimiser, AdaGrad) else None
    return Fit(rows, table.cpu().numpy(), history, accumulators=accumulators)
