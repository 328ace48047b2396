"""Dividing items into parts or folds: stratified, grouped and free of leaks, all at once.

>>> result = splitting.split(frame, parts={"train": 0.8, "test": 0.2}, stratify="label")
>>> result.to_frame()  # item, part
"""

from corpusmith.splitting.balance import Balance, PartBalance, StratumBalance, assess
from corpusmith.splitting.design import Design, parse_parts
from corpusmith.splitting.divide import divide, extend, split
from corpusmith.splitting.given import as_given, by_time, extend_as_given, extend_by_time
from corpusmith.splitting.leaks import Leak
from corpusmith.splitting.population import Population
from corpusmith.splitting.result import UNUSED, Split

__all__ = [
    "UNUSED",
    "Balance",
    "Design",
    "Leak",
    "PartBalance",
    "Population",
    "Split",
    "StratumBalance",
    "as_given",
    "assess",
    "by_time",
    "divide",
    "extend",
    "extend_as_given",
    "extend_by_time",
    "parse_parts",
    "split",
]
