"""Boosted trees as plain arrays, so that a saved scorer needs no tree library and no version of one."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

DEPTH = 3
_SPLITS = 2**DEPTH - 1


def flatten(forests: Sequence[Sequence[Mapping[str, Any]]]) -> dict[str, NDArray[Any]]:
    """LightGBM's dumped trees, one list for each output, as full binary trees."""
    shape = (len(forests), max(map(len, forests)))
    columns = np.zeros((*shape, _SPLITS), np.uint8)
    cuts = np.full((*shape, _SPLITS), np.inf, np.float32)
    leaves = np.zeros((*shape, _SPLITS + 1), np.float32)

    def place(tree: tuple[int, int], node: Mapping[str, Any], index: int) -> None:
        if index >= _SPLITS:
            leaves[tree][index - _SPLITS] = node["leaf_value"]
        elif "leaf_value" in node:
            place(tree, node, 2 * index + 1)  # an infinite cut always goes left
        else:
            columns[tree][index], cuts[tree][index] = node["split_feature"], node["threshold"]
            place(tree, node["left_child"], 2 * index + 1)
            place(tree, node["right_child"], 2 * index + 2)

    for output, forest in enumerate(forests):
        for number, dumped in enumerate(forest):
            place((output, number), dumped["tree_structure"], 0)
    return {"columns": columns, "cuts": cuts, "leaves": leaves}


def predict(arrays: Mapping[str, NDArray[Any]], inputs: NDArray[np.float32]) -> NDArray[np.float32]:
    """A row for each input row and a column for each output."""
    outputs, count, _ = arrays["leaves"].shape
    trees = np.arange(outputs * count, dtype=np.int32)
    columns, cuts = arrays["columns"].ravel(), arrays["cuts"].ravel()
    nodes = np.zeros((len(inputs), len(trees)), np.int32)
    for _ in range(DEPTH):
        at = trees * _SPLITS + nodes
        nodes = 2 * nodes + 1 + (np.take_along_axis(inputs, columns[at], axis=1) > cuts[at])
    leaves = arrays["leaves"].ravel()[trees * (_SPLITS + 1) + nodes - _SPLITS]
    return leaves.reshape(len(inputs), outputs, count).sum(-1)
