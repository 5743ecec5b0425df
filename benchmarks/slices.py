"""Times scores by slice and `export` on 200,000 invented item results, by CPU time and peak memory.

Usage: python3 benchmarks/slices.py CLAIMGRID
"""

import json
import os
import random
import subprocess
import sys
import tempfile
from pathlib import Path

ITEMS = 100_000
CONFIG = """task = "classify"
baselines = false
dataset = [{ name = "big", format = "table", dev = "dev.jsonl" }]
system = [{ method = "predictions", grid.path = ["one.csv", "two.csv"] }]
"""
COMMANDS = {
    "run without slices": ["run", "big.toml", "--out", "plain"],
    "run with 45 slices": [
        "run",
        "big.toml",
        "--out",
        "sliced",
        "--set",
        "dataset.big.slices=['party', 'who', 'topics']",
    ],
    "export to Parquet": ["export", "sliced", "--out", "items.parquet"],
    "export to CSV": ["export", "sliced", "--out", "items.csv"],
    "compare --slice": ["compare", "sliced", "--slice", "party=v"],
}


def write_data(folder: Path) -> None:
    chance = random.Random(1)
    words = [f"w{i}" for i in range(5000)]
    with (folder / "dev.jsonl").open("w") as rows:
        for i in range(ITEMS):
            row = {
                "id": f"i{i}",
                "text": " ".join(chance.choices(words, k=25)),
                "label": chance.choice("abc"),
                "party": chance.choice("vwxyz"),
                "who": f"s{int(chance.paretovariate(0.5))}",
                "topics": chance.sample(words[:60], 3),
            }
            print(json.dumps(row), file=rows)
    for name in ("one.csv", "two.csv"):
        (folder / name).write_text("id,prediction\n" + "".join(f"i{i},{chance.choice('abc')}\n" for i in range(ITEMS)))
    (folder / "big.toml").write_text(CONFIG)


def main(claimgrid: Path) -> None:
    with tempfile.TemporaryDirectory() as folder:
        write_data(Path(folder))
        environment = os.environ | {"CLAIMGRID_CACHE": f"{folder}/cache"}
        for name, arguments in COMMANDS.items():
            process = subprocess.Popen([claimgrid, *arguments], cwd=folder, env=environment, stdout=subprocess.DEVNULL)
            _, status, usage = os.wait4(process.pid, 0)
            if status != 0:
                sys.exit(f"{name} failed")
            print(f"{name}: {usage.ru_utime + usage.ru_stime:.1f} s of CPU, {usage.ru_maxrss // 1024} MB")


if __name__ == "__main__":
    main(Path(sys.argv[1]).resolve())
