"""Sequence classifiers and regressors."""

import pyarrow as pa

from glothouse.udfs.neural import runtime

_BATCH_TOKENS = {"cpu": 4096, "cuda": 32768}
_LENGTH_STEP = 8  # a text's padding follows from its own length, not from its neighbours'


def predict(texts: pa.Array, reference: str) -> tuple[pa.Array, pa.Array]:
    """The best label and its probability; for a regressor, null and its output."""
    labels: list[str | None] = [None] * len(texts)
    scores: list[float | None] = [None] * len(texts)
    with runtime.using(reference, "SequenceClassification", "medium") as loaded:
        tokenizer, model, context = loaded
        whole = texts.to_pylist()
        can_pad = tokenizer.pad_token_id is not None and model.config.pad_token_id is not None
        encoded = tokenizer(
            runtime.openings(loaded, whole, context) if tokenizer.truncation_side == "right" else whole,
            truncation=True, max_length=context,
        )  # fmt: skip
        step = _LENGTH_STEP if can_pad else 1
        lengths = [min(len(ids) + -len(ids) % step, context) for ids in encoded["input_ids"]]
        for batch in runtime.batches(lengths, _BATCH_TOKENS[model.device.type] if can_pad else 1):
            inputs = tokenizer.pad(
                {name: [rows[place] for place in batch] for name, rows in encoded.items()},
                padding=can_pad and "max_length", max_length=lengths[batch[0]], padding_side="right",
                return_tensors="pt",
            )  # fmt: skip
            outputs = model(**inputs.to(model.device)).logits.reshape(len(batch), -1)
            is_regressor = outputs.shape[1] == 1
            if model.config.problem_type == "multi_label_classification" and not is_regressor:
                outputs = outputs.sigmoid()
            elif model.config.problem_type != "regression" and not is_regressor:
                outputs = outputs.softmax(1)
            for place, score, best in zip(batch, *(one.tolist() for one in outputs.max(1)), strict=True):
                labels[place], scores[place] = None if is_regressor else model.config.id2label[best], score
    return pa.array(labels, pa.string()), pa.array(scores, pa.float32())
