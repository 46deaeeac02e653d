"""Crawled text is hostile. These keep it text, wherever it is shown."""

import re

# Controls drive a terminal, and direction overrides would reorder the cells after them.
_UNSAFE = re.compile("[\x00-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069]")
_NAMED = {"\n": r"\n", "\t": r"\t", "\r": r"\r"}
_LATEX = {character: "\\" + character for character in "&%$#_{}"} | {
    "\\": r"\textbackslash{}",
    "~": r"\textasciitilde{}",
    "^": r"\textasciicircum{}",
    "<": r"\textless{}",
    ">": r"\textgreater{}",
    "|": r"\textbar{}",
    "[": "{[}",  # after a row's end it would be an argument
    "*": "{*}",
}


def terminal(text: str, keep: str = "") -> str:
    def shown(match: re.Match[str]) -> str:
        return match[0] if match[0] in keep else _NAMED.get(match[0], f"\\u{ord(match[0]):04x}")

    return _UNSAFE.sub(shown, text)


def markdown(text: str) -> str:
    return re.sub(r"[\\`*\[\]<>|&~$]|(?<![^\W_])_|_(?![^\W_])", r"\\\g<0>", terminal(text))


def latex(text: str) -> str:
    return terminal(text).translate(str.maketrans(_LATEX))


def spreadsheet(text: str) -> str:
    """A leading apostrophe keeps a cell from being run as a formula."""
    return "'" + text if text.lstrip(" ").startswith(("=", "+", "-", "@", "\t", "\r", "\n")) else text
