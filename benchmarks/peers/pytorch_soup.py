"""Make models to average, average them with PyTorch, and compare that soup with another.

pytorch_soup.py make MEMBER...
pytorch_soup.py mix OUT SHARES MEMBER...      SHARES are separated by commas
pytorch_soup.py compare SOUP SOUP             prints the largest difference
"""

import sys
from pathlib import Path

import torch
from safetensors.torch import load_file, save_file

FILE = "model.safetensors"
ROWS, COLUMNS = 4096, 1024  # sixteen such matrices take 256 MiB


def save(tensors: dict[str, torch.Tensor], folder: str) -> None:
    Path(folder).mkdir(exist_ok=True)
    save_file(tensors, Path(folder, FILE))


def make(*members: str) -> None:
    """Half of each model is one tensor, as a wide vocabulary's embeddings are."""
    torch.manual_seed(1)
    for member in members:
        layers = {f"layer.{i}": torch.randn(ROWS, COLUMNS) for i in range(8)}
        save({"embeddings": torch.randn(8 * ROWS, COLUMNS), **layers}, member)


def mix(out: str, shares: str, *members: str) -> None:
    """Make the soup in the usual way: a running sum, and one member loaded at a time."""
    first, *rest = map(float, shares.split(","))
    total = {name: tensor * first for name, tensor in load_file(Path(members[0], FILE)).items()}
    for share, member in zip(rest, members[1:], strict=True):
        for name, tensor in load_file(Path(member, FILE)).items():
            total[name].add_(tensor, alpha=share)
    save(total, out)


def compare(one: str, other: str) -> None:
    a, b = load_file(Path(one, FILE)), load_file(Path(other, FILE))
    print(torch.stack([(a[name] - b[name]).abs().max() for name in a.keys() | b.keys()]).max().item())


if __name__ == "__main__":
    step, *arguments = sys.argv[1:]
    if step == "make":
        make(*arguments)
    elif step == "mix":
        mix(*arguments)
    else:
        compare(*arguments)
