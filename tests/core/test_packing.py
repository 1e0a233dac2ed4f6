"""Several texts to a row, on tiny random transformers."""

import pytest
import torch
from transformers import AutoConfig, AutoModel

from taxofit.training.transformers.packing import Packer


@pytest.mark.parametrize(
    ("kind", "shares_rows"), [("bert", True), ("roberta", True), ("mpnet", True), ("gpt2", False), ("distilbert", True)]
)
def test_packed_texts_are_read_as_if_alone(kind, shares_rows):
    torch.manual_seed(0)
    sizes = {"hidden_size": 16, "num_hidden_layers": 2, "num_attention_heads": 2, "initializer_range": 0.3}
    model = AutoModel.from_config(AutoConfig.for_model(kind, vocab_size=50, **sizes)).eval()
    ids = [torch.randint(3, 50, (size,)).tolist() for size in (1, 3, 3, 7, 12, 20, 31, 40, 90)]
    packer, shapes = Packer(model, 1, [5, 6, 7, 8]), []
    alone = torch.cat([model(input_ids=torch.tensor([each])).last_hidden_state[0] for each in ids])
    model.register_forward_hook(lambda _, inputs, output: shapes.append(output.last_hidden_state.shape[0]))

    assert torch.allclose(packer.states(ids), alone, atol=1e-3)
    assert shapes == ([3, 2] if shares_rows else [7, 2])  # 31 + 1, 20 + 12, and 7 + 3 + 3
