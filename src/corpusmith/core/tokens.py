"""Tokens, for figures that count them. No language is assumed."""

import re

# Thai, Lao, Myanmar, Khmer, kana and Han are written without spaces: each character is a token.
_UNSPACED = (
    "\u0e00-\u0eff\u1000-\u109f\u1780-\u17ff\u3040-\u30ff\u3400-\u9fff\uf900-\ufaff"
    "\U00020000-\U0003ffff"
)
_MARKS = "\u0300-\u036f\u0591-\u05bd\u05bf\u05c1\u05c2\u05c7\u064b-\u065f\u0900-\u0963\u0966-\u0dff"
TOKEN = re.compile(rf"(?:[^\W{_UNSPACED}]|[{_MARKS}])+|\S")


def token_bounds(text: str) -> list[tuple[int, int]]:
    """Runs of letters and digits; punctuation, and scripts without spaces, by the character."""
    return [found.span() for found in TOKEN.finditer(text)]
