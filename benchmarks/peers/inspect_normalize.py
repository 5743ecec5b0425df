"""Have a model normalize posts in Inspect AI, and print the mean METEOR.

Arguments: the posts' CSV file, the system message, the base URL, the log folder.
"""

import csv
import json
import sys

import inspect_ai
from inspect_ai.dataset import Sample
from inspect_ai.model import ResponseSchema
from inspect_ai.scorer import Score, Scorer, Target, mean, scorer, stderr
from inspect_ai.solver import TaskState, generate, system_message
from inspect_ai.util import JSONSchema
from nltk import word_tokenize
from nltk.translate.meteor_score import meteor_score


@scorer(metrics=[mean(), stderr()])  # type: ignore[untyped-decorator, unused-ignore]
def meteor() -> Scorer:
    async def score(state: TaskState, target: Target) -> Score:
        claim = json.loads(state.output.completion)["normalized_claim"]
        value = meteor_score([word_tokenize(target.text)], word_tokenize(claim))
        return Score(value=value)

    return score


def main() -> None:
    posts, system, base_url, logs = sys.argv[1:]
    with open(posts, encoding="utf-8", newline="") as file:
        samples = [
            Sample(f"<post>\n{row['post']}\n</post>", target=row["normalized claim"]) for row in csv.DictReader(file)
        ]
    literal = system.replace("{", "{{").replace("}", "}}")
    task = inspect_ai.Task(
        dataset=samples,
        solver=[system_message(literal), generate(cache=True)],
        scorer=meteor(),
    )
    claim = JSONSchema(type="object", properties={"normalized_claim": JSONSchema(type="string")})
    [log] = inspect_ai.eval(
        task,
        model="openai-api/bench/bench",
        model_base_url=base_url,
        model_args={"api_key": "unused"},
        temperature=0,
        response_schema=ResponseSchema(name="claim", json_schema=claim),
        max_connections=64,
        display="none",
        log_dir=logs,
    )
    if log.results is None:
        sys.exit(f"Inspect AI failed: {log.error}")
    print(log.results.scores[0].metrics["mean"].value)


if __name__ == "__main__":
    main()
