"""Join items into groups, from their keys or from pairs of them."""

import numpy as np


def components(count: int, left: np.ndarray, right: np.ndarray) -> np.ndarray:
    """Return for each of `count` items the lowest item that the pairs connect it with."""
    root = np.arange(count)
    while (apart := root[left] != root[right]).any():
        left, right = left[apart], right[apart]
        ends = root[left], root[right]
        np.minimum.at(root, np.maximum(*ends), np.minimum(*ends))
        while (root != (higher := root[root])).any():
            root = higher
    return root


def first_alike(keys: np.ndarray) -> np.ndarray:
    """Return for each key the place of the first that equals it."""
    _, first, number = np.unique(keys, return_index=True, return_inverse=True)
    return first[number]
