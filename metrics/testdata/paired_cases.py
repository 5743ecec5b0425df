"""Print paired.json: made-up samples, with what SciPy and statsmodels say of them."""

import json
from collections.abc import Callable
from typing import Any, Protocol

import numpy as np
import scipy
import statsmodels
from scipy import stats
from statsmodels.stats.multitest import multipletests

Array = np.ndarray
LABELS = 3
MOST_FOR_EXACT = 13
random = np.random.default_rng(1)


def randomization(a: Array, b: Array, statistic: Callable[..., Array]) -> dict[str, Any]:
    exact = len(a) <= MOST_FOR_EXACT
    result = stats.permutation_test(
        (a, b),
        statistic,
        permutation_type="samples",
        vectorized=True,
        n_resamples=np.inf if exact else 200_000,
        batch=5_000,
        rng=random,
    )
    return {"value": result.statistic, "randomization": result.pvalue, "exact": exact}


class TTest(Protocol):
    pvalue: float

    def confidence_interval(self) -> tuple[float, float]: ...


def student(result: TTest, scale: float = 1) -> dict[str, Any]:
    return {"t": result.pvalue, "ci95": [end * scale for end in result.confidence_interval()]}


def scores(n: int, gain: float, digits: int) -> tuple[Array, Array]:
    b = random.beta(2, 3, n)
    a = np.clip(b + gain + random.normal(0, 0.2, n), 0, 1)
    return a.round(digits), b.round(digits)


def mean_case(n: int, gain: float, digits: int) -> dict[str, Any]:
    a, b = scores(n, gain, digits)
    case = randomization(a, b, lambda x, y, axis: (x - y).mean(axis))
    return case | student(stats.ttest_rel(a, b)) | {"a": [a.tolist()], "b": [b.tolist()]}


def two_languages(first: int, second: int) -> dict[str, Any]:
    """The mean of two means, whose t-test is Welch's on one difference and minus the other."""
    (a1, b1), (a2, b2) = scores(first, 0.1, 3), scores(second, 0.05, 3)

    def statistic(x: Array, y: Array, axis: int) -> Array:
        return ((x - y)[..., :first].mean(axis) + (x - y)[..., first:].mean(axis)) / 2

    case = randomization(np.r_[a1, a2], np.r_[b1, b2], statistic)
    case |= student(stats.ttest_ind(a1 - b1, b2 - a2, equal_var=False), scale=0.5)
    return case | {"a": [a1.tolist(), a2.tolist()], "b": [b1.tolist(), b2.tolist()]}


def macro_f1(gold: Array, said: Array) -> Array:
    total = np.zeros(said.shape[:-1])
    for label in range(LABELS):
        right = ((said == label) & (gold == label)).sum(-1)
        total += 2 * right / np.maximum((said == label).sum(-1) + (gold == label).sum(), 1)
    return total / LABELS


def label_case(n: int) -> dict[str, Any]:
    """Macro-F1, with the label -1 for a failed item. The t-test is on jackknife pseudo-values."""
    gold = random.choice(LABELS, n, p=[0.6, 0.25, 0.15])
    a, b = (np.where(random.random(n) < p, gold, random.integers(-1, LABELS, n)) for p in (0.6, 0.4))
    case = randomization(a, b, lambda x, y, axis: macro_f1(gold, x) - macro_f1(gold, y))
    without = np.array([macro_f1(gold[k], a[k]) - macro_f1(gold[k], b[k]) for k in ~np.eye(n, dtype=bool)])
    pseudo = case["value"] + (n - 1) * (without.mean() - without)
    case |= student(stats.ttest_1samp(pseudo, 0))
    return case | {"gold": gold.tolist(), "a": [a.tolist()], "b": [b.tolist()]}


def holm_case(p: list[float]) -> dict[str, Any]:
    return {"p": p, "corrected": multipletests(p, method="holm")[1].tolist()}


def main() -> None:
    sizes = [(2, 0.1, 3), (5, 0.2, 3), (12, 0.1, 3), (13, 0.1, 1), (13, 0.3, 0)]
    sizes += [(65, 0.04, 3), (150, 0.04, 0), (200, 0.0, 2)]
    cases = [mean_case(*size) for size in sizes]
    cases += [two_languages(4, 8), two_languages(20, 70)]
    cases += [label_case(n) for n in (9, 13, 60, 400)]
    families = [[0.03], [0.01, 0.04, 0.03, 0.005], [0.02, 0.02, 1.0, 0.0, 0.6]]
    families.append((random.random(30) ** 4).round(6).tolist())
    print(f'{{"made_by": "SciPy {scipy.__version__}, statsmodels {statsmodels.__version__}",')
    print('"holm": [\n' + ",\n".join(json.dumps(holm_case(p)) for p in families) + "],")
    print('"cases": [\n' + ",\n".join(json.dumps(case) for case in cases) + "]}")


if __name__ == "__main__":
    main()
