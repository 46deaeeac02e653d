"""One tag for a language, whichever style a model's labels have: `pt` and `por_Latn` are both `pt`."""

import re

# lid.176 uses Wikipedia's codes; these two mean something else, or nothing, in BCP 47.
_WIKIPEDIA = {"als": "gsw", "eml": "x-eml"}
_AS_IN_LID_176 = {"fil": "tl", "nb": "no"}
_USUAL_SCRIPT = {"Hani": ("Hans", "Hant"), "Hang": ("Kore",)}


def language_tag(label: str) -> str:
    if not re.fullmatch("[a-z]{3}_[A-Z][a-z]{3}", label):
        return _WIKIPEDIA.get(label, label)
    from langcodes import Language

    code, script = label.split("_")
    language = Language.get(code).prefer_macrolanguage().language or code
    is_usual = Language.make(language=language).maximize().script in (script, *_USUAL_SCRIPT.get(script, ()))
    language = _AS_IN_LID_176.get(language, language)
    return language if is_usual else f"{language}-{script}"
