"""The training loop that every margin-based method shares, on CPU or CUDA."""

from collections.abc import Callable, Iterator, Sequence

import numpy as np
import torch
from torch import Tensor

from taxofit.arrays import TINY, Floats, Ints, blocks, unit
from taxofit.training.device import Scratch, pairs_per_step
from taxofit.training.losses import Batches, Gradient, term_gradient
from taxofit.training.plan import Fit, FullBatchPlan, Plan, Term

OnEpoch = Callable[[dict[str, float]], None]


def compact(vectors: Floats, used: Sequence[Ints]) -> tuple[Ints, Ints, Floats]:
    """The rows in use, each one's place among them, and their vectors at unit length."""
    is_used = np.zeros(len(vectors), bool)
    for part in used:
        is_used[part] = True
    rows = np.flatnonzero(is_used)
    return rows, (np.cumsum(is_used) - 1).astype(np.int32), unit(vectors[rows])


class _LoadedTerm:
    """A term's pairs on the device, ready to be dealt into batches."""

    def __init__(self, term: Term, places: Ints, device: torch.device) -> None:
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
        step = max(pairs_per_step(generator.device) // batch_size, 1) * batch_size
        for span in [*blocks(whole, step), slice(whole, self.size)]:
            if width := min(batch_size, span.stop - span.start):
                margin, weight, direction = numbers[span].view(-1, width, 3).mT.contiguous().split(1, dim=1)
                dealt = rows[span].view(-1, width, rows.shape[1]).mT
                batches = Batches(dealt, margin, weight, direction if self._directed else None)
                yield (span.start + span.stop) / 2 / self.size, batches


class _AdaGrad:
    """One accumulator for each row, in place of one for each number."""

    def __init__(self, table: Tensor, plan: Plan) -> None:
        self.table, self.plan = table, plan
        self.origin = table.clone() if plan.preservation else table
        self.squares = torch.full_like(table[:, 0], plan.initial_accumulator + TINY)
        self.travel = torch.zeros_like(self.squares)

    def step(self, found: Gradient, batches: Batches) -> None:
        _, rows, gradient, _ = found
        rows = rows.long()
        squares = torch.linalg.vector_norm(gradient, dim=1).square_().div_(gradient.shape[1])
        self.squares.index_add_(0, rows, squares)
        rates = self.squares.index_select(0, rows).rsqrt_().mul_(self.plan.rate)
        self.travel.index_add_(0, rows, rates)
        self.table.index_add_(0, rows, gradient.mul_(rates.neg_()[:, None]))

    def end_epoch(self) -> None:
        """Apply μ‖w - w₀‖ as a proximal step: the pulls of a whole epoch at once, never past the origin."""
        if self.plan.preservation:
            for block in blocks(len(self.table), 2048):
                distance = torch.linalg.vector_norm(self.table[block] - self.origin[block], dim=1).clamp_(min=TINY)
                share = (self.plan.preservation * self.travel[block] / distance).clamp_(max=1)
                self.table[block].lerp_(self.origin[block], share[:, None])
            self.travel.zero_()


class _MeanGradient:
    """Gathers a whole pass, then moves each word by the mean over its violated hinges."""

    def __init__(self, table: Tensor, plan: FullBatchPlan) -> None:
        self.table, self.plan = table, plan
        self.total, self.count = torch.zeros_like(table), torch.zeros_like(table[:, 0])

    def step(self, found: Gradient, batches: Batches) -> None:
        _, rows, gradient, violated = found
        self.total.index_add_(0, rows.long(), gradient)
        # A contrastive pair has two equal hinges, and both reach each of its words.
        self.count.index_add_(0, batches.rows.flatten(), 2 * violated.flatten().float())

    def end_epoch(self) -> None:
        self.table.addcdiv_(self.total, self.count.clamp_(min=1)[:, None], value=-self.plan.rate)
        torch.nn.functional.normalize(self.table, out=self.table)
        self.total.zero_()
        self.count.zero_()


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
    terms = [_LoadedTerm(term, places, device) for term in plan.terms if len(term.rows)]
    generator = torch.Generator(device).manual_seed(seed)
    optimiser = _AdaGrad(table, plan) if isinstance(plan, Plan) else _MeanGradient(table, plan)
    if after and isinstance(optimiser, _AdaGrad):
        moved = torch.as_tensor(places[after.rows], device=device)
        table[moved] = torch.as_tensor(after.vectors, device=device)
        optimiser.squares[moved] = torch.as_tensor(after.accumulators, device=device)
    batch_size = plan.batch_size if isinstance(plan, Plan) else pairs_per_step(device)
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
    accumulators = optimiser.squares.cpu().numpy() if isinstance(optimiser, _AdaGrad) else None
    return Fit(rows, table.cpu().numpy(), history, accumulators=accumulators)
