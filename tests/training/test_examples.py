"""What the learned extractor is taught by a main text that has faults."""

from glothouse.ingest.extraction import parsing
from training.examples import labelled
from training.pages import Page

PARAGRAPHS = [" ".join(f"word{number}x{place}" for place in range(30)) + "." for number in range(8)]
STORY = "".join(f"<p>{text}</p>" for text in PARAGRAPHS)


def lessons(markup, *texts):
    """For each block, whether it is taught as main text, or None if it is not taught."""
    page = Page("wcxb", "article", "coast", markup.encode(), list(texts))
    example = labelled(page, parsing.parse(page.html).parsed)
    return [label > 0.5 if weight else None for label, weight in zip(example.labels, example.weights, strict=True)]


def test_a_main_text_that_stops_early_does_not_teach_to_stop():
    markup = f"<article>{STORY}</article><footer>Coast News</footer>"
    assert lessons(markup, "\n".join(PARAGRAPHS[:3])) == [True] * 3 + [None] * 5 + [False]
    assert lessons(markup, "\n".join(PARAGRAPHS[:7])) == [True] * 7 + [False] * 2


def test_of_equal_passages_the_first_in_each_layout_is_main_text():
    twice = f"<p>{PARAGRAPHS[0]}</p>" * 2
    markup = f'<div class="wide">{twice}</div><div class="narrow">{twice}</div>'
    assert lessons(markup, PARAGRAPHS[0]) == [True, False, True, False]


def test_an_empty_main_text_teaches_nothing():
    assert lessons(STORY, "") == [None] * 8


def test_a_lead_that_one_extractor_loses_is_main_text():
    lead = "After two years in dock, the night ferry sails again in June, with new cabins and a new captain."
    markup = f'<meta name="description" content="{lead}"><h1>Ferry</h1><p class="lead">{lead}</p>{STORY}'
    assert lessons(markup, "\n".join(PARAGRAPHS), "\n".join([lead, *PARAGRAPHS])) == [False] + [True] * 9
