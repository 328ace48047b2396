"""Results as plain JSON values."""

import dataclasses
import math
from collections.abc import Mapping
from datetime import datetime
from pathlib import PurePath
from typing import Any


def plain(value: Any) -> Any:
    """`value` in lists, dicts, text and finite numbers; NaN becomes None.

    A result gives its own form through `to_dict`; other dataclasses give their fields.
    """
    if value is None or isinstance(value, str | bool | int):
        return value
    if isinstance(value, float):
        return float(value) if math.isfinite(value) else None
    if dataclasses.is_dataclass(value) and not hasattr(value, "to_dict"):
        return {
            field.name: plain(getattr(value, field.name)) for field in dataclasses.fields(value)
        }
    if isinstance(value, Mapping):
        return {str(key): plain(entry) for key, entry in value.items()}
    if hasattr(value, "_asdict"):
        return plain(value._asdict())
    if isinstance(value, list | tuple):
        return [plain(entry) for entry in value]
    if isinstance(value, set | frozenset):
        return [plain(entry) for entry in sorted(value)]
    if isinstance(value, datetime):
        return value.isoformat()
    if isinstance(value, PurePath):
        return str(value)
    for method in ("to_dict", "tolist"):
        if hasattr(value, method):
            return plain(getattr(value, method)())
    raise TypeError(f"{type(value).__name__} has no JSON form")
