"""How well annotators agree, with an interval on every figure.

Every call takes a long frame of `item`, `annotator` and `label`, coded `Judgements`, or a
`Study`, and the keywords of `Options`.

    agreement.alpha(frame, scale="nominal")     # .value .low .high
    agreement.measure(frame, ["alpha", "gwet"])["gwet"]
"""

from corpusmith.agreement.front import alpha, coefficient, cohen, fleiss, measure, percent
from corpusmith.agreement.registry import MEASURES
from corpusmith.agreement.results import Coefficient, Coefficients
from corpusmith.agreement.study import Options, Study
from corpusmith.agreement.verification import Verification, verify

__all__ = [
    "MEASURES",
    "Coefficient",
    "Coefficients",
    "Options",
    "Study",
    "Verification",
    "alpha",
    "coefficient",
    "cohen",
    "fleiss",
    "measure",
    "percent",
    "verify",
]
