"""Needs only numpy, scipy, torch and pytest, so that it runs on a bare GPU machine with `--noconftest`."""

import subprocess
import sys

import numpy as np
import pytest
import torch
from torch.nn.functional import cosine_similarity

from benchmarks.engine import planted_problem
from taxofit.support.arrays import lengths, pair_cosines, unit
from taxofit.training.device import Scratch
from taxofit.training.engine import train
from taxofit.training.losses import Batches, term_gradient
from taxofit.training.mining import mine_negatives
from taxofit.training.plan import LossTerm, Plan

NO_GPU = pytest.mark.skipif(not torch.cuda.is_available(), reason="needs a CUDA device")


@pytest.fixture(params=["cpu", pytest.param("cuda", marks=[pytest.mark.gpu, NO_GPU])])
def device(request):
    return torch.device(request.param)


def loss_by_loops(table, term, batches):
    """Eq. 3 to 5, a word at a time."""

    def cos(a, b):
        return cosine_similarity(table[a], table[b], dim=0)

    total = 0
    for number, batch in enumerate(batches.rows.mT.tolist()):
        for place, (first, second, *given) in enumerate(batch):
            for word, partner in (first, second), (second, first):
                others = [cos(word, other) for pair in batch for other in pair[:2] if other not in (word, partner)]
                mined = {"closest": max(others, default=0), "farthest": min(others, default=0), "none": 0}
                gap = (cos(word, given[0]) if given else mined[term.negative]) - cos(word, partner)
                hinge = torch.relu(batches.margin[number, 0, place] + (-gap if term.repel else gap))
                total = total + batches.weight[number, 0, place] * hinge
            if batches.direction is not None:
                narrow, broad = table[first].norm(), table[second].norm()
                total = total + batches.direction[number, 0, place] * (narrow - broad) / (narrow + broad)
    return total


@pytest.mark.parametrize("size", [1, 5])
@pytest.mark.parametrize(
    ("negative", "repel", "directed"),
    [
        ("closest", False, False),
        ("closest", False, True),
        ("farthest", True, False),
        ("none", True, False),
        ("none", False, False),
        ("given", False, False),
    ],
)
def test_losses_match_plain_loops_and_gradients_match_autograd(device, negative, repel, directed, size):
    random = np.random.default_rng(1)
    table = torch.tensor(random.standard_normal((9, 6)), dtype=torch.float32, device=device)
    # Nine words in batches of ten places: repeats are certain.
    rows = [[random.choice(9, 3 if negative == "given" else 2, replace=False) for _ in range(size)] for _ in range(3)]
    margin, weight, direction = torch.tensor(
        random.uniform(0.1, 1, (3, 3, 1, size)), dtype=torch.float32, device=device
    )
    batches = Batches(torch.tensor(np.array(rows), device=device).mT, margin, weight, direction if directed else None)
    term = LossTerm("t", np.empty(0), 0, repel=repel, negative=negative)

    found = term_gradient(table, term, batches, torch.Generator(device), Scratch(device))
    expected = loss_by_loops(table.requires_grad_(), term, batches)
    expected.backward()

    torch.testing.assert_close(found.loss, expected.detach())
    torch.testing.assert_close(torch.zeros_like(table).index_add(0, found.rows, found.values), table.grad)


def test_a_drawn_negative_is_taken_unless_it_is_of_the_pair(device):
    vectors = torch.tensor([[[1.0, 0], [0.8, 0.6], [0, 1], [-1, 0]]], device=device)  # pairs (0, 2) and (1, 3)
    rows, drawn = torch.tensor([[[0, 1, 2, 3]], [[3, 3, -1, -1]]], device=device)

    negatives, _ = mine_negatives(
        vectors @ vectors.mT, torch.ones(1, 4, device=device), rows, False, drawn, Scratch(device)
    )

    assert negatives.tolist() == [[3, 0, 1, 2]]


def test_a_first_adagrad_step_has_the_rate_as_its_root_mean_square(device):
    plan = Plan([LossTerm("t", np.array([[0, 1]]), 1.0, negative="none")], epochs=1, rate=0.1)

    moved = train(np.eye(2, 4, dtype=np.float32), plan, 0, device).vectors

    assert moved == pytest.approx(np.array([[1, 0.1 * 4**0.5, 0, 0], [0.1 * 4**0.5, 1, 0, 0]]))


@pytest.mark.parametrize(("preservation", "left"), [(0.25, 0.2 - 0.25 * 0.1), (5, 0)])
def test_preservation_pulls_back_by_mu_times_the_step_size_and_stops_at_the_origin(device, preservation, left):
    # The gradient is 2 long, so its mean square is 1 and the step size is the rate.
    plan = Plan([LossTerm("t", np.array([[0, 1]]), 1.0, negative="none")], 1, 0.1, preservation=preservation)

    assert train(np.eye(2, 4, dtype=np.float32), plan, 0, device).vectors[0, 1] == pytest.approx(left)


def test_training_finds_a_planted_answer(device):
    vectors, plan = planted_problem(words=2000, dimensions=100, pairs=30_000, epochs=30)
    fit, table = train(vectors, plan, 0, device), unit(vectors)
    table[fit.rows] = fit.vectors
    synonyms, antonyms, hypernyms = (term.rows.T for term in plan.terms)

    assert abs(pair_cosines(vectors, *synonyms).mean() - pair_cosines(vectors, *antonyms).mean()) < 0.02
    assert pair_cosines(table, *synonyms).mean() > pair_cosines(table, *antonyms).mean() + 0.3
    assert np.less(*lengths(table[hypernyms])).mean() > 0.95


def test_the_same_seed_gives_the_same_bytes_on_a_cpu():
    problem = planted_problem(words=2000, dimensions=50, pairs=30_000, epochs=2)
    first, again, other = (train(*problem, seed, torch.device("cpu")).vectors.tobytes() for seed in (3, 3, 4))

    assert first == again != other


def test_the_engine_needs_no_library_of_the_service():
    code = "import sys, benchmarks.engine; print({'faiss', 'nltk', 'pydantic'} & set(sys.modules))"

    assert subprocess.check_output([sys.executable, "-c", code], text=True) == "set()\n"


def test_the_steps_that_a_gpu_takes_without_waiting_move_the_table_as_a_cpus_do(monkeypatch):
    random = np.random.default_rng(0)
    vectors, pairs = random.standard_normal((40, 8), np.float32), random.integers(40, size=(300, 2))
    plan = Plan([LossTerm("synonym", pairs, 0.6, 1.0)], 3, 0.05, 16, preservation=0.1)
    on_cpu = train(vectors, plan, 0, torch.device("cpu")).vectors

    monkeypatch.setattr("taxofit.training.losses.runs_ahead", lambda device: True)

    assert np.array_equal(train(vectors, plan, 0, torch.device("cpu")).vectors, on_cpu)
