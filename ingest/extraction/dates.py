"""The day on which a page says that it was published."""

import contextlib
import datetime
import re
from collections.abc import Iterator

from glothouse.ingest.extraction.parsing import Page

# In the order in which they are believed.
_DECLARED = (
    *("article:published_time", "<ld+json>", "datepublished", "og:published_time", "og:article:published_time"),
    *("citation_publication_date", "citation_date", "dcterms.issued", "dc.date.issued", "parsely-pub-date"),
    *("publish-date", "publish_date", "publishdate", "pubdate", "dcterms.created", "dcterms.date", "dc.date", "date"),
)
_MONTHS = ["jan", "feb", "mar", "apr", "may", "jun", "jul", "aug", "sep", "oct", "nov", "dec"]
_YEAR, _DAY, _MONTH = r"(?P<year>(?:19|20)\d\d)", r"(?P<day>\d\d?)", r"(?P<month>\d\d?)"
_LATE_DAY = r"(?P<day>1[3-9]|[23]\d)"  # which cannot be a month
_NAME = rf"(?P<month>{'|'.join(_MONTHS)})(?:uary|ruary|ch|il|e|y|ust|t|tember|ober|ember)?\.?"
_WRITTEN = [
    re.compile(rf"(?<![\d.]){pattern}(?!\d)", re.I | re.A)
    for pattern in (
        rf"{_YEAR}(?:[-/.]|[年년] ?){_MONTH}(?:[-/.]|[月월] ?){_DAY}",
        rf"{_DAY}\. ?{_MONTH}\. ?{_YEAR}",
        rf"{_LATE_DAY}[-/]{_MONTH}[-/]{_YEAR}",
        rf"{_MONTH}[-/]{_LATE_DAY}[-/]{_YEAR}",
        rf"{_NAME} {_DAY}(?:st|nd|rd|th)?,? {_YEAR}",
        rf"{_DAY}(?:st|nd|rd|th|\.)? {_NAME},? {_YEAR}",
        rf"^{_YEAR}(?P<month>\d\d)(?P<day>\d\d)",
    )
]
_TIME = re.compile(rb'<time [^>]*?datetime="([^"]*)')
_BYLINE = re.compile(rb">\s*+([^<]{0,60}?(?:19|20)\d\d[^<]{0,30}+)\s*+<")  # a longer text is a sentence
_REVISION = re.compile(r"(?i)(?:updated|modified|revised)\b.*?(?:19|20)\d\d")
_VERSION = re.compile(r"(?i)\bv(?:ersion)? ?[\d.]+")
_FOOTER = re.compile(rb'<footer| (?:class|id)="[^"]*(?i:foot)')
_BEFORE, _AFTER = 400, 2500  # bytes of markup around the headline


def published(page: Page, headline: int | None) -> str | None:
    """As YYYY-MM-DD, in the page's own time zone. `headline` is a position in its body."""
    return next(filter(None, map(_day, _candidates(page, headline))), None)


def _candidates(page: Page, headline: int | None) -> Iterator[str]:
    yield from filter(None, map(page.declared.get, _DECLARED))
    if headline is None:
        return
    body = page.parsed.body
    for near in body[headline : headline + _AFTER], body[max(headline - _BEFORE, 0) : headline]:
        yield from (one.decode(errors="replace") for one in _TIME.findall(near))
        texts = (one.decode(errors="replace") for one in _BYLINE.findall(_FOOTER.split(near, 1)[0]))
        bylines = [_VERSION.sub("", " ".join(text.split())) for text in texts]
        yield from (_REVISION.sub("", byline) for byline in bylines)
        yield from bylines  # a revision's day, if the page shows no other


def _day(text: str) -> str | None:
    for pattern in _WRITTEN:
        if found := pattern.search(text):
            month = int(found["month"]) if found["month"].isdigit() else _MONTHS.index(found["month"].lower()) + 1
            with contextlib.suppress(ValueError):
                day = datetime.date(int(found["year"]), month, int(found["day"])).isoformat()
                return None if day == "1970-01-01" else day  # what a missing time is printed as
    return None
