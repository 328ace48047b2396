"""Agreement, laid out for reading."""

from corpusmith.agreement import Coefficient, Coefficients, Verification
from corpusmith.core.errors import counted, quoted
from corpusmith.corpus.agreement import Assessment
from corpusmith.report.view import Aside, Table, View, figure, interval


def agreement_view(result: Assessment) -> View:
    coefficients = result.coefficients
    return [
        _heading(coefficients),
        *coefficients_view(coefficients),
        *([_verified(result.verification)] if result.verification else []),
        Aside(coefficients.signature),
    ]


def coefficients_view(result: Coefficients) -> View:
    figures = list(result.measures.values())
    rows = [
        [entry.title, figure(entry.value), interval(entry), f"{entry.items:,}"] for entry in figures
    ]
    headers = ["measure", "value", interval_header(result.confidence), "items"]
    return [Table(headers, rows), *_reasons(figures)]


def interval_header(confidence: float) -> str:
    return f"{100 * confidence:g}% interval"


def _heading(result: Coefficients) -> str:
    layer = result.layer
    line = (
        f"Layer {quoted(layer.name)} ({layer.scale or layer.kind}): "
        f"{counted(result.items, 'item')}, {counted(result.annotators, 'annotator')}, "
        f"{counted(result.annotations, 'annotation')}."
    )
    if result.dropped:
        line += f" Dropped: {counted(result.dropped, 'item')} with only one answer."
    return line


def _reasons(figures: list[Coefficient]) -> list[str]:
    titles: dict[str, list[str]] = {}
    for entry in figures:
        if entry.undefined:
            titles.setdefault(entry.undefined, []).append(entry.title)
    return [f"{', '.join(names)}: undefined, as {reason}." for reason, names in titles.items()]


def _verified(check: Verification) -> str:
    if check.skipped:
        return f"Not verified: {check.skipped}."
    part = ""
    if check.items < check.of_items:
        part = f" On the first {counted(check.items, 'item')}, all that it has memory for,"
    return (
        f"{'Verified' if check.agrees else 'NOT verified'}.{part} "
        f"{'the' if part else 'The'} krippendorff package gives α {figure(check.theirs, 10)}, "
        f"and corpusmith {figure(check.ours, 10)}."
    )
