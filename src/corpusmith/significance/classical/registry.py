"""The classical tests, and the samples that each accepts."""

from collections.abc import Callable
from dataclasses import dataclass

from corpusmith.significance.classical import parametric, ranks
from corpusmith.significance.classical.assumptions import EQUAL_VARIANCES, NORMALITY
from corpusmith.significance.classical.samples import Finding, Study


@dataclass(frozen=True)
class Classical:
    """`paired` is True or False if the test is only for such samples, else None.

    `assumes` names what is checked before it: normality, and equal variances.
    """

    name: str
    run: Callable[[Study], Finding]
    fewest: int
    most: int | None
    paired: bool | None = None
    assumes: tuple[str, ...] = ()


_BOTH = (NORMALITY, EQUAL_VARIANCES)
TESTS = {
    test.name: test
    for test in (
        Classical("t", parametric.student, 1, 2, None, _BOTH),
        Classical("z", parametric.z_test, 1, 2),
        Classical("welch", parametric.welch, 2, None, False, (NORMALITY,)),
        Classical("wilcoxon", ranks.wilcoxon, 1, 2, True),
        Classical("mann-whitney", ranks.mann_whitney, 2, 2, False),
        Classical("anova", parametric.anova, 2, None, None, _BOTH),
        Classical("kruskal", ranks.kruskal, 2, None, False),
        Classical("friedman", ranks.friedman, 3, None, True),
        Classical("binomial", ranks.binomial, 1, 2, True),
        Classical("gamma", ranks.gamma, 2, 2, True),
    )
}
