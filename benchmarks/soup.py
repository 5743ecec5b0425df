"""Measure the peak memory and the time of a soup of three large models, beside PyTorch.

    python benchmarks/soup.py [--megabytes 256]

Needs Go, PyTorch and safetensors, on Linux or macOS. Each side is a process of its
own, run on tiny models and then on large ones; what souping adds is the difference
of the peaks. The run fails if claimgrid adds a model's size, or if an element
differs from PyTorch's weighted mean by more than 1e-6.
"""

import argparse
import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path

SHARES = [0.5, 0.3, 0.2]
FILE = "model.safetensors"
TOLERANCE = 1e-6


def make(root: str, megabytes: str) -> None:
    """Write three models. Half of each is one tensor, as a wide vocabulary's embeddings are."""
    import torch
    from safetensors.torch import save_file

    rows = max(16, int(megabytes) * 2**20 // 4 // 1024) // 16
    for seed in range(len(SHARES)):
        torch.manual_seed(seed)
        tensors = {"embeddings": torch.randn(8 * rows, 1024)} | {
            f"layer.{i}": torch.randn(rows, 1024) for i in range(8)
        }
        Path(root, str(seed)).mkdir(parents=True)
        save_file(tensors, Path(root, str(seed), FILE))


def mix(root: str) -> None:
    """Make the soup in the usual way: a running sum, and one member loaded at a time."""
    from safetensors.torch import load_file, save_file

    total = {name: tensor * SHARES[0] for name, tensor in load_file(Path(root, "0", FILE)).items()}
    for seed, share in enumerate(SHARES[1:], 1):
        for name, tensor in load_file(Path(root, str(seed), FILE)).items():
            total[name].add_(tensor, alpha=share)
    save_file(total, Path(root, "pytorch.safetensors"))


def compare(root: str) -> None:
    from safetensors.torch import load_file

    ours, theirs = load_file(Path(root, "soup", FILE)), load_file(Path(root, "pytorch.safetensors"))
    worst = max(float((ours[name] - theirs[name]).abs().max()) for name in ours.keys() | theirs.keys())
    print(f"largest difference from PyTorch: {worst:.1e}")
    if not worst <= TOLERANCE:
        sys.exit("the soups differ")


def measure(command: list[str]) -> tuple[float, float, float]:
    """Return a process's peak resident MiB, its seconds, and its CPU seconds."""
    start = time.perf_counter()
    _, status, usage = os.wait4(os.posix_spawn(command[0], command, os.environ), 0)
    if status:
        sys.exit(f"{command} failed")
    peak = usage.ru_maxrss / (2**20 if sys.platform == "darwin" else 2**10)
    return peak, time.perf_counter() - start, usage.ru_utime + usage.ru_stime


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--megabytes", type=int, default=256, help="the size of each model, in MiB")
    parser.add_argument("--step", nargs="+", help=argparse.SUPPRESS)
    arguments = parser.parse_args()
    if arguments.step:
        # A child's peak counts its parent's memory, so the parent never imports PyTorch.
        globals()[arguments.step[0]](*arguments.step[1:])
        return

    step = [sys.executable, __file__, "--step"]
    with tempfile.TemporaryDirectory() as scratch:
        binary = f"{scratch}/claimgrid"
        subprocess.run(["go", "build", "-o", binary, "./cmd/claimgrid"], cwd=Path(__file__).parent.parent, check=True)
        runs: dict[str, list[tuple[float, float, float]]] = {"claimgrid": [], "PyTorch": []}
        for root, megabytes in ((f"{scratch}/tiny", 0), (f"{scratch}/large", arguments.megabytes)):
            subprocess.run([*step, "make", root, str(megabytes)], check=True)
            members = [f"{root}/{seed}" for seed in range(len(SHARES))]
            flags = ["--weights", ",".join(map(str, SHARES)), "--out", f"{root}/soup"]
            runs["claimgrid"].append(measure([binary, "train", "soup", *members, *flags]))
            runs["PyTorch"].append(measure([*step, "mix", root]))
        size = Path(members[0], FILE).stat().st_size / 2**20
        print(f"three F32 models of {size:.0f} MiB")
        for name, (tiny, large) in runs.items():
            print(
                f"{name:10} peak {large[0]:6.1f} MiB, of which souping adds {large[0] - tiny[0]:6.1f};"
                f" {large[1]:.2f} s ({large[2]:.2f} s of CPU), against {tiny[1]:.2f} s on tiny models"
            )
        subprocess.run([*step, "compare", root], check=True)
    if runs["claimgrid"][1][0] - runs["claimgrid"][0][0] >= size:
        sys.exit("souping adds a model's size or more")


if __name__ == "__main__":
    main()
