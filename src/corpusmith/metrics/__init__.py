"""Scores of predictions against the truth, for all five kinds of layer. Needs no store.

    metrics.score(gold, predicted)["macro_f1"].value

A metric is a formula on statistics that add up over items, so one implementation serves
scores, intervals, significance tests and bounds.
"""

from corpusmith.metrics.benchmark import Answers, Benchmark, Expected, System
from corpusmith.metrics.frames import prepare, score
from corpusmith.metrics.gold import benchmark_of, infer_layer
from corpusmith.metrics.matching import DEFAULT_OVERLAP, Differences, differences, match
from corpusmith.metrics.mistakes import Confusion, Mistake, mistakes
from corpusmith.metrics.predictions import Predictions, PredictionsError, accept
from corpusmith.metrics.registry import METRICS, Metric, applicable, default_metric, metric_for
from corpusmith.metrics.scores import LabelScores, Scores, evaluate
from corpusmith.metrics.settings import Bootstrap, Settings

__all__ = [
    "DEFAULT_OVERLAP",
    "METRICS",
    "Answers",
    "Benchmark",
    "Bootstrap",
    "Confusion",
    "Differences",
    "Expected",
    "LabelScores",
    "Metric",
    "Mistake",
    "Predictions",
    "PredictionsError",
    "Scores",
    "Settings",
    "System",
    "accept",
    "applicable",
    "benchmark_of",
    "default_metric",
    "differences",
    "evaluate",
    "infer_layer",
    "match",
    "metric_for",
    "mistakes",
    "prepare",
    "score",
]
