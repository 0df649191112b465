"""Measure the map's curves and exponents."""

import json
import warnings
from pathlib import Path
from typing import Any

import numpy as np
from tqdm import tqdm

import samplescope as ss
from samplescope.engine.execution.executors import Where
from samplescope.engine.storage.whole_file import whole_file
from samplescope.engine.summary import Z95
from samplescope.planning.targets import target_of
from samplescope_dashboard.atlas.problems import PROBLEMS, Problem

FIGURES = Path(__file__).parent / "figures.json"
TRIALS, PRECISION = 200, 0.04
SLIGHT = 0.02  # a bend that moves no n by more is not worth a mark


def measure_all(path: Path | None) -> None:
    """Write every problem's figures."""
    figures = {key: measure(problem) for key, problem in tqdm(PROBLEMS.items(), disable=None)}
    lines = ",\n".join(f"{json.dumps(key)}: {json.dumps(each)}" for key, each in figures.items())
    with whole_file(path or FIGURES, replace=True) as draft:
        draft.write_text(f"{{\n{lines}\n}}\n", "utf-8")


def measure(problem: Problem, executor: Where = None) -> list[dict[str, Any]]:
    """Return each estimator's curve, and the exponents of its n with their 95% intervals."""
    found, run = [], {"executor": executor, "progress": False}
    metric = metric_of(problem)
    is_event = problem.study.metrics[metric].is_event
    for estimator in problem.study.estimators:
        study = problem.study.with_estimator(estimator.key)
        curve = ss.sweep(study, problem.sizes, trials=TRIALS, metrics=[metric], **run)  # type: ignore[arg-type]
        heights = curve.summary(metric)["mean" if is_event else "median"]
        line = {"estimator": estimator.title, "curve": [float(f"{y:.3g}") for y in heights]}
        bound = problem.names.get("epsilon", "at_most")
        aims: dict[str, Any] = {
            "metric": metric,
            "success_rate": 0.5,
            "precision": PRECISION,
            **run,
        }
        if not isinstance(problem.epsilon, str):
            line["epsilon"] = _exponent(ss.plan(study, **aims, **{bound: problem.epsilon}), bound)  # type: ignore[arg-type]
            aims |= {"at_most": problem.epsilon[0]} if bound == "at_most" else {}
        if not isinstance(problem.k, str):
            name = problem.names.get("k", "k")
            line["k"] = _exponent(ss.plan(study, **aims, **{name: problem.k}), name)  # type: ignore[arg-type]
        found.append(line)
    return found


def metric_of(problem: Problem) -> str:
    """Return the metric that a problem's card is about."""
    return target_of(problem.study, {}).metric


def _exponent(grid: Any, against: str) -> dict[str, Any]:
    points = grid.summary()
    if not points["reached"].all():
        raise ss.SampleScopeError(f"A point of the map was not reached.\n{grid}")
    with warnings.catch_warnings(action="ignore"):  # the card itself says where the points bend
        law = grid.exponents(against).iloc[0]
    misfit = np.abs(points["n"] / (law["constant"] * points[against] ** law["exponent"]) - 1).max()
    exponent, reach = float(law["exponent"]), Z95 * float(law["exponent_se"])
    return {
        "exponent": round(exponent, 3),
        "reach": round(reach, 3),
        "straight": bool(law["straight"] or misfit < SLIGHT),
    }
