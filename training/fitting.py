"""Fit the weights of names and the rounds of trees.

Each part learns from what the part before it gives on sites that it has not seen, as it will meet only those.
"""

from collections.abc import Callable, Sequence
from typing import Any, TypeVar

import lightgbm
import numpy as np
from scipy import optimize, sparse, special

from glothouse.udfs.buffers import Array
from glothouse.udfs.main_text import forest, lookup
from glothouse.udfs.main_text.batch import Batch
from glothouse.udfs.main_text.features import NAME_UNIT
from training.examples import FOLDS, Example

T = TypeVar("T")
TREES = (100, 160)  # in each round
_LEAVES, _LEAST_SITES, _NAME_PENALTY = 32, 5, 0.15
_SURELY_SAMPLED = 0.03  # a lighter block is sampled in proportion to its weight
_BOOSTING = {
    "objective": "cross_entropy", "num_leaves": _LEAVES, "learning_rate": 0.09, "feature_fraction": 0.2,
    "min_sum_hessian_in_leaf": 0.6, "lambda_l2": 3.0, "max_bin": 63, "boost_from_average": False,
    "deterministic": True, "force_col_wise": True, "num_threads": 1, "seed": 0, "verbose": -1,
}  # fmt: skip


class Fitting:
    def __init__(self, examples: Sequence[Example]) -> None:
        self.batch = Batch([one.parsed for one in examples])
        counts = [len(one.labels) for one in examples]
        self._labels = np.concatenate([one.labels for one in examples])
        self._folds = np.repeat([one.fold for one in examples], counts)
        weights = np.concatenate([one.weights for one in examples])
        is_sampled = np.random.default_rng(0).random(len(weights)) * _SURELY_SAMPLED < weights
        self._weights = np.maximum(weights, _SURELY_SAMPLED) * is_sampled
        self._sites = np.unique([one.site for one in examples], return_inverse=True)[1]

    def run(self) -> tuple[Array, list[forest.Forest], Array]:
        """The names' weights, the forests, and each block's belief from models that never saw its site."""
        batch = self.batch
        names, batch.features = self._cross_fitted(_NameModel(batch, self._sites, self._labels).fit, self._with_names)
        forests, beliefs = [], batch.first_beliefs()
        for count in TREES:
            batch.describe_context(beliefs)
            whole, beliefs = self._cross_fitted(
                lambda weights, count=count: self._fit_forest(weights, count),  # type: ignore[misc]
                lambda fitted: fitted.beliefs(batch.features),
            )
            forests.append(whole)
        return names, forests, beliefs

    def _cross_fitted(self, fit: Callable[[Array], T], apply: Callable[[T], Array]) -> tuple[T, Array]:
        whole = fit(self._weights)
        result = apply(whole).copy()
        for is_held_out in (self._folds == fold for fold in range(FOLDS)):
            np.copyto(result, apply(fit(self._weights * ~is_held_out)), where=is_held_out)
        return whole, result

    def _with_names(self, names: Array) -> Array:
        self.batch.describe_names(lookup.table(dict(names.tolist())))
        return self.batch.features

    def _fit_forest(self, weights: Array, count: int) -> forest.Forest:
        rows = np.flatnonzero(weights)
        data = lightgbm.Dataset(
            self.batch.features[:, rows].T.astype(np.float32), self._labels[rows], weight=weights[rows]
        )
        splits, values = np.zeros((count, _LEAVES - 1, 3), np.uint8), np.zeros((count, _LEAVES), np.int32)
        splits[:, :, 2] = 255  # no feature is over it
        for number, tree in enumerate(lightgbm.train(_BOOSTING, data, count).dump_model()["tree_info"]):
            _lay_out(tree["tree_structure"], 0, splits[number], values[number])
        return forest.Forest(splits, values)


def _lay_out(node: dict[str, Any], leaf: int, splits: Array, values: Array) -> None:
    """LightGBM numbers its splits in the order that it made them, so a parent comes before its children."""
    if "split_index" not in node:
        values[leaf] = round(node["leaf_value"] * forest.UNIT)
        return
    splits[node["split_index"]] = leaf, node["split_feature"], int(node["threshold"])
    _lay_out(node["left_child"], leaf, splits, values)
    _lay_out(node["right_child"], node["split_index"] + 1, splits, values)


class _NameModel:
    """A logistic regression on the words of all the elements around a block."""

    def __init__(self, batch: Batch, sites: Array, labels: Array) -> None:
        self._batch, self._labels = batch, labels
        elements = batch.elements
        counts = elements["words_end"] - elements["words"]
        owners = np.repeat(np.arange(len(elements), dtype=np.int32), counts)
        site = np.repeat(sites, batch.pages["end_element"] - batch.pages["root"])[owners]
        found, site_counts = np.unique(np.unique(batch.words.astype(np.int64) << 24 | site) >> 24, return_counts=True)
        self._known = found[(site_counts >= _LEAST_SITES) & (found > 0)]
        columns = np.searchsorted(self._known, batch.words) % len(self._known)
        is_used = (self._known[columns] == batch.words) & (elements["parent"][owners] >= 0)
        entries = 1 / np.sqrt(counts[owners[is_used]]), (owners[is_used], columns[is_used])
        self._words = sparse.csr_array(entries, (len(elements), len(self._known)))

    def fit(self, weights: Array) -> Array:
        """Rows of a word's hash and its weight."""
        rows = np.flatnonzero(weights)
        paths, used = self._paths(rows)
        words, labels, weights = self._words[used], self._labels[rows], weights[rows]

        def loss(values: Array) -> tuple[float, Array]:
            logits = paths @ (words @ values)
            total = weights @ (np.logaddexp(0, logits) - labels * logits) + _NAME_PENALTY / 2 * values @ values
            return total, words.T @ (paths.T @ (weights * (special.expit(logits) - labels))) + _NAME_PENALTY * values

        found = optimize.minimize(
            loss, np.zeros(len(self._known)), jac=True, method="L-BFGS-B", options={"maxiter": 50}
        )
        return np.column_stack([self._known, np.rint(found.x * NAME_UNIT).astype(np.int64)])

    def _paths(self, rows: Array) -> tuple[Any, Array]:
        """A matrix of the blocks by the elements around them, and those elements' numbers."""
        blocks, elements, pairs = np.arange(len(rows)), self._batch.blocks["element"][rows], []
        while len(blocks):
            pairs.append((blocks, elements))
            parents = self._batch.elements["parent"][elements]
            blocks, elements = blocks[parents >= 0], parents[parents >= 0]
        blocks, elements = map(np.concatenate, zip(*pairs, strict=True))
        used, columns = np.unique(elements, return_inverse=True)
        return sparse.csr_array((np.ones(len(blocks)), (blocks, columns))), used
