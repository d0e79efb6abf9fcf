"""Computes each metric's correlations and three fits over the complete table in SciPy, and prints them as JSON.

usage: scipy_fits.py SCORES.csv STARTS
"""

import json
import sys
import warnings
from typing import Any, Callable

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from scipy import optimize, special, stats

Array = NDArray[np.float64]


def evaluate_logistic4(x: Array, b1: float, b2: float, b3: float, b4: float) -> Any:
    return b2 + (b1 - b2) * special.expit((x - b3) / abs(b4))


def evaluate_logistic5(x: Array, b1: float, b2: float, b3: float, b4: float, b5: float) -> Any:
    return b1 * (special.expit(b2 * (x - b3)) - 0.5) + b4 * x + b5


def compute_min_sse(curve: Callable[..., Any], z: Array, y: Array, starts: list[list[float]]) -> float:
    best = np.inf
    for start in starts:
        try:
            parameters = optimize.curve_fit(curve, z, y, start, maxfev=2000)[0]
        except RuntimeError:
            continue
        best = min(best, np.sum((curve(z, *parameters) - y) ** 2))
    return float(best)


def compute_monotone_cubic_sse(z: Array, y: Array, sign: float) -> float:
    basis = np.vander(z, 4, increasing=True)
    grid = np.linspace(0, 1, 101)
    slopes = sign * np.column_stack([0 * grid, grid ** 0, 2 * grid, 3 * grid ** 2])
    fit = optimize.minimize(lambda b: np.mean((basis @ b - y) ** 2), np.zeros(4), method="SLSQP", tol=1e-10,
                            jac=lambda b: 2 * basis.T @ (basis @ b - y) / len(y),
                            constraints=optimize.LinearConstraint(slopes, 0, np.inf))
    return float(fit.fun * len(y))


def validate_metric(x: Array, y: Array, starts: int) -> dict[str, float]:
    z = (x - x.min()) / np.ptp(x)
    results = {"pearson": stats.pearsonr(x, y)[0], "spearman": stats.spearmanr(x, y)[0],
               "kendall": stats.kendalltau(x, y)[0]}
    sign = np.sign(results["pearson"])
    first, last = (y.min(), y.max()) if sign > 0 else (y.max(), y.min())
    random = np.random.default_rng(1)
    steps = [(z.mean(), 1 / z.std())] + [(random.choice(z), 10 ** random.uniform(0, 2.5)) for _ in range(starts - 1)]
    results["logistic4"] = compute_min_sse(evaluate_logistic4, z, y,
                                           [[last, first, centre, 1 / slope] for centre, slope in steps])
    results["logistic5"] = compute_min_sse(evaluate_logistic5, z, y,
                                           [[last - first, slope, centre, 0, y.mean()] for centre, slope in steps])
    results["cubic"] = compute_monotone_cubic_sse(z, y, sign)
    return results


if __name__ == "__main__":
    warnings.simplefilter("ignore")
    table = pd.read_csv(sys.argv[1])
    results = {}
    for metric in table.columns.drop(["stimulus", "content", "mos"]):
        rows = table[[metric, "mos"]].dropna().to_numpy()
        results[metric] = validate_metric(rows[:, 0], rows[:, 1], int(sys.argv[2]))
    print(json.dumps(results))
