"""Run an ONNX text classifier on all cores, or on a GPU."""

from collections.abc import Sequence
from itertools import groupby
from pathlib import Path

import numpy as np
import onnxruntime

from renown.errors import InputError
from renown.threads import on_all_cores

_GPU_PROVIDERS = ("CUDAExecutionProvider", "DmlExecutionProvider")


def equal_lengths(tokens: Sequence[list[int]], most_tokens: int) -> list[list[int]]:
    """Group rows into batches of one length, so that no row is padded or sees another."""
    order = sorted(range(len(tokens)), key=lambda row: -len(tokens[row]))
    batches = []
    for length, group in groupby(order, key=lambda row: len(tokens[row])):
        rows, size = list(group), max(1, most_tokens // max(length, 1))
        batches += [rows[start : start + size] for start in range(0, len(rows), size)]
    return batches


class Network:
    """An ONNX graph from token ids to logits."""

    def __init__(self, path: Path, gpu: bool = False) -> None:
        onnxruntime.disable_telemetry_events()
        providers = [
            p for p in _GPU_PROVIDERS if gpu and p in onnxruntime.get_available_providers()
        ]
        if gpu and not providers:
            raise InputError(
                "ONNX Runtime finds no GPU. Install onnxruntime-gpu in place of onnxruntime, "
                "or leave out --gpu."
            )
        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = 1  # a batch per core is faster than all cores per batch
        options.log_severity_level = 3
        self._gpu = gpu
        self._session = onnxruntime.InferenceSession(
            path,
            options,
            [*providers, "CPUExecutionProvider"],
            disabled_optimizers=[] if gpu else ["SkipLayerNormFusion"],  # fused, it is far slower
        )
        self._inputs = [given.name for given in self._session.get_inputs()]

    def logits(self, tokens: Sequence[list[int]]) -> np.ndarray:
        """Return the logits of each row of token ids."""

        def run(rows: list[int]) -> np.ndarray:
            ids = np.array([tokens[row] for row in rows], np.int64)
            given = {
                "input_ids": ids,
                "attention_mask": np.ones_like(ids),
                "token_type_ids": 0 * ids,
            }
            return np.asarray(
                self._session.run(None, {name: given[name] for name in self._inputs})[0]
            )

        batches = equal_lengths(tokens, 16384 if self._gpu else 384)
        results = list(map(run, batches)) if self._gpu else on_all_cores(run, batches)
        return np.concatenate(results)[np.argsort(np.concatenate(batches))]
