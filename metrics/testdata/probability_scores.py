"""Print probability_scores.json: made-up probabilities, with scikit-learn's scores of them."""

import json
from typing import Any

import numpy as np
import sklearn
from sklearn.calibration import calibration_curve
from sklearn.metrics import average_precision_score

random = np.random.default_rng(1)


def calibration_error(right: np.ndarray, confidence: np.ndarray, bins: int) -> float:
    """scikit-learn gives each bin's accuracy and confidence, but not its size."""
    accuracy, mean = calibration_curve(right, confidence, n_bins=bins)
    sizes = np.bincount(np.searchsorted(np.linspace(0, 1, bins + 1)[1:-1], confidence))
    return float(np.average(np.abs(accuracy - mean), weights=sizes[sizes > 0]))


def case(labels: str, items: int, steps: int) -> dict[str, Any]:
    """The probabilities are multiples of 1/steps, so few steps make many ties."""
    chances = random.dirichlet([0.7] * len(labels), items)
    probabilities = random.multinomial(steps, chances) / steps
    gold = random.multinomial(1, 0.7 * chances + 0.3 / len(labels))
    scores = {f"AP:{label}": average_precision_score(gold[:, k], probabilities[:, k]) for k, label in enumerate(labels)}
    scores["macro-AP"] = average_precision_score(gold, probabilities, average="macro")
    right = probabilities.argmax(axis=1) == gold.argmax(axis=1)
    for name, bins in {"1-ECE": 15, "1-ECE:bins=4": 4}.items():
        scores[name] = 1 - calibration_error(right, probabilities.max(axis=1), bins)
    letters = "".join(labels[k] for k in gold.argmax(axis=1))
    return {"labels": labels, "gold": letters, "probabilities": probabilities.tolist(), "scores": scores}


def main() -> None:
    cases = [case("ab", 40, 4), case("ab", 60, 1024), case("ab", 9, 1), case("abc", 50, 8), case("abcd", 40, 64)]
    print(f'{{"made_by": "scikit-learn {sklearn.__version__}", "cases": [')
    print(",\n".join(map(json.dumps, cases)) + "]}")


if __name__ == "__main__":
    main()
