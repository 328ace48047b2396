"""Measuring agreement on the answers that count."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any, Unpack

from corpusmith import agreement
from corpusmith.agreement import Coefficients, Options, Study, Verification
from corpusmith.corpus.workflow import Workflow
from corpusmith.store.counting import Selection, counted


@dataclass(frozen=True)
class Assessment:
    """The coefficients, and whatever else was asked for."""

    coefficients: Coefficients
    rounds: tuple[str, ...]
    verification: Verification | None
    notes: tuple[str, ...]

    def after(self, notes: Sequence[str]) -> "Assessment":
        """With the notes of an earlier step, such as reading a file, in front."""
        return replace(self, notes=(*notes, *self.notes))

    def to_dict(self) -> dict[str, Any]:
        fields = {**self.coefficients.to_dict(), "rounds": self.rounds, "notes": self.notes}
        return {**fields, "verification": self.verification} if self.verification else fields


class Agreement(Workflow):
    def measure(
        self,
        layer: str | None = None,
        *,
        measures: Sequence[str] = (),
        rounds: Sequence[str] | None = None,
        models: bool = False,
        verify: bool = False,
        **options: Unpack[Options],
    ) -> Assessment:
        """A layer's coefficients. `options` are those of the `agreement` package."""
        with self._store.reading() as tx:
            answers = counted(tx, layer, Selection(rounds, models=models))
        study = Study.of(answers.judgements, **options)
        coefficients = agreement.measure(study, measures)
        return Assessment(
            coefficients,
            answers.rounds,
            agreement.verify(study) if verify else None,
            (*answers.notes, *coefficients.notes),
        )
