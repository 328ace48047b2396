"""The one line that lets a reader repeat a figure."""

from corpusmith.core.version import __version__


def signature(**settings: object) -> str:
    """`corpusmith:0.1.0|key:value|...`. Give the seed and a hash of the data (`data`) last.

    Settings that are None are left out, and lists are joined by commas.
    """
    parts = [f"corpusmith:{__version__}"]
    for key, value in settings.items():
        if value is not None:
            text = ",".join(map(str, value)) if isinstance(value, list | tuple) else str(value)
            parts.append(f"{key}:{' '.join(text.split())}")
    return "|".join(parts)
