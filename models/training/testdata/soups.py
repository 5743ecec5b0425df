"""The PyTorch side of the soup test.

soups.py make DIR     writes a tiny encoder, and three members in each type, sharded in different ways
soups.py check FILE   loads each soup that a JSON file lists, and compares it with its members' weighted mean
"""

import json
import sys
from pathlib import Path

import torch
from transformers import (
    AutoModelForSequenceClassification,
    AutoTokenizer,
    BertConfig,
    BertModel,
    BertTokenizer,
    PreTrainedModel,
)

WORDS = ["[PAD]", "[UNK]", "[CLS]", "[SEP]", "[MASK]", "tolls", "rose", "good", "evening"]


def make(root: Path) -> None:
    config = BertConfig(
        vocab_size=len(WORDS), hidden_size=16, num_hidden_layers=1, num_attention_heads=2, intermediate_size=32
    )
    tokenizer = BertTokenizer(vocab={word: i for i, word in enumerate(WORDS)})
    torch.manual_seed(0)
    BertModel(config).save_pretrained(root / "base")
    tokenizer.save_pretrained(root / "base")
    for dtype in ("float32", "float16", "bfloat16"):
        for member, shard in enumerate(("4KB", "1GB", "9KB")):
            model = AutoModelForSequenceClassification.from_config(config).to(getattr(torch, dtype))
            model.save_pretrained(root / f"{dtype}-{member}", max_shard_size=shard)
            tokenizer.save_pretrained(root / f"{dtype}-{member}")


def load(folder: str) -> PreTrainedModel:
    model, info = AutoModelForSequenceClassification.from_pretrained(folder, dtype="auto", output_loading_info=True)
    assert not any(info.values()), f"{folder}: {info}"
    return model


def check(folder: str, members: list[str], shares: list[float]) -> None:
    soup, states = load(folder), [load(member).state_dict() for member in members]
    assert soup(**AutoTokenizer.from_pretrained(folder)("tolls rose", return_tensors="pt")).logits.isfinite().all()
    moved = 0.0
    for name, got in soup.state_dict().items():
        # PyTorch narrows by way of float32, so a 16-bit tensor is held to half a unit of its last place instead.
        want = sum(share * state[name].double() for share, state in zip(shares, states, strict=True))
        relative = 0 if got.dtype == torch.float32 else torch.finfo(got.dtype).eps / 2
        torch.testing.assert_close(got.double(), want, atol=1e-6, rtol=relative, msg=f"{folder}: {name} differs")
        assert got.dtype == states[0][name].dtype
        moved = max(moved, float((got - states[0][name]).abs().max()))
    assert moved > 1e-3, f"{folder}: the members are too alike to show anything"


if __name__ == "__main__":
    if sys.argv[1] == "make":
        make(Path(sys.argv[2]))
    else:
        for case in json.loads(Path(sys.argv[2]).read_text()):
            check(**case)
