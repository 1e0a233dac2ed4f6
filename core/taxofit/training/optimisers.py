"""How the engine's gradients move the table."""

import torch
from torch import Tensor

from taxofit.support.arrays import TINY, blocks
from taxofit.training.losses import Batches, Gradient
from taxofit.training.plan import FullBatchPlan, Plan


class AdaGrad:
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
        rates[1:] *= rows[1:] != rows[:-1]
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


class MeanGradient:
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
