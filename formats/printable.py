"""Users' text, made safe to show in a terminal."""

import unicodedata


def printable(text: str) -> str:
    """A title must not be able to move the cursor or to colour the terminal."""
    if text.isprintable():
        return text
    return "".join(ascii(letter)[1:-1] if unicodedata.category(letter) == "Cc" else letter for letter in text)
