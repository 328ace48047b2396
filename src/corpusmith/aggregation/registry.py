"""The methods: what each accepts, what it does, and whom to cite."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass

from corpusmith.aggregation import sets, votes
from corpusmith.aggregation.task import Fit, Task


@dataclass(frozen=True)
class Method:
    """A way to reach the truth. `fits` has its function for each kind of layer it takes."""

    name: str
    summary: str
    fits: Mapping[str, Callable[[Task], Fit]]
    citation: str | None = None


_SETS = ("multilabel", "span", "relation")

METHODS = {
    method.name: method
    for method in (
        Method(
            "majority",
            "The commonest answer; of a set, the members that more than half gave.",
            {"label": votes.majority, "number": votes.majority}
            | dict.fromkeys(_SETS, sets.majority),
        ),
    )
}
