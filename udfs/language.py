"""Language identification."""

import functools

import pyarrow as pa

from glothouse.udfs import registry
from glothouse.udfs.arguments import per_value
from glothouse.udfs.fasttext.classifier import Classifier
from glothouse.udfs.language_tags import language_tag


@functools.cache
def _load(model: str) -> tuple[Classifier, pa.Array, pa.Array]:
    classifier = Classifier(model)
    registry.forgetters.append(classifier.forget)
    return classifier, pa.array(classifier.labels), pa.array(map(language_tag, classifier.labels))


def _predict(texts: pa.Array, model: str) -> pa.Array:
    classifier, labels, languages = _load(model)
    indexes, probabilities = classifier.predict(texts)
    chosen = pa.array(indexes, mask=indexes < 0)
    columns = labels.take(chosen), languages.take(chosen), pa.array(probabilities)
    return pa.StructArray.from_arrays(columns, ["label", "language", "probability"])


def predict_language(texts: pa.Array, models: pa.Array) -> pa.Array:
    """A fastText model's best label, that label as a language tag, and its probability."""
    return per_value(_predict, texts, models)
