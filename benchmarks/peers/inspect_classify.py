"""Classify texts by their length in Inspect AI, and print the accuracy.

Arguments: the items' JSON Lines file, the log folder.
"""

import json
import sys

import inspect_ai
from inspect_ai.dataset import Sample
from inspect_ai.model import ModelOutput
from inspect_ai.scorer import match
from inspect_ai.solver import Generate, Solver, TaskState, solver


@solver  # type: ignore[untyped-decorator, unused-ignore]
def by_length() -> Solver:
    async def solve(state: TaskState, generate: Generate) -> TaskState:
        state.output = ModelOutput.from_content("mine", "True" if len(state.input_text) % 2 else "False")
        return state

    return solve


def main() -> None:
    posts, logs = sys.argv[1:]
    with open(posts, encoding="utf-8") as file:
        samples = [Sample(row["text"], target=row["label"]) for row in map(json.loads, file)]
    task = inspect_ai.Task(dataset=samples, solver=by_length(), scorer=match(location="exact"))
    [log] = inspect_ai.eval(task, model=None, display="none", log_dir=logs, log_realtime=False)
    if log.results is None:
        sys.exit(f"Inspect AI failed: {log.error}")
    print(log.results.scores[0].metrics["accuracy"].value)


if __name__ == "__main__":
    main()
