"""Write an encoder as an 8-bit ONNX graph whose answer for a text never depends on its batch.

Every scale is fixed here, from calibration texts. Weights use 7 bits, because processors with
AVX2 but no VNNI add pairs of products in 16 bits, which 8-bit weights can overflow.
"""

from collections import defaultdict
from itertools import count
from pathlib import Path

import numpy as np
import onnx
import torch
from onnx import helper, numpy_helper
from torch import nn

from recipes.encoder import Encoder, Layer
from renown.models.runtime import equal_lengths

_WEIGHT_STEPS = 63
_CONTRIB = {"MatMulIntegerToFloat", "MultiHeadAttention", "Gelu"}


def _inputs_seen(model: Encoder, tokens: list[list[int]]) -> dict[nn.Module, torch.Tensor]:
    """Return the rows that reach each linear layer on the calibration texts."""
    seen = defaultdict(list)
    hooks = [
        part.register_forward_pre_hook(lambda part, x: seen[part].append(x[0].flatten(0, -2)))
        for name, part in model.named_modules()
        if isinstance(part, nn.Linear) and not name.endswith("value")
    ]
    with torch.no_grad():
        for rows in equal_lengths(tokens, 1024):
            ids = torch.tensor([tokens[row] for row in rows])
            model(ids, ids >= 0)
    for hook in hooks:
        hook.remove()
    return {part: torch.cat(rows) for part, rows in seen.items()}


def _activation_scale(rows: torch.Tensor) -> tuple[float, int]:
    """Return the step and zero point that lose least, by squared error, in 256 levels."""
    sample, best = rows[:: len(rows) // 2000 + 1], (np.inf, 1.0, 0)
    least, most = min(rows.min().item(), 0), rows.max().item()
    for keep in np.linspace(0.3, 1, 8):
        low = least if -least < 0.1 * most else least * keep
        step = (most * keep - low) / 255
        zero = round(-low / step)
        rounded = torch.fake_quantize_per_tensor_affine(sample, step, zero, 0, 255)
        best = min(best, ((rounded - sample).square().mean().item(), step, zero))
    return best[1:]


def _rounded(weight: torch.Tensor, rows: torch.Tensor) -> tuple[torch.Tensor, torch.Tensor]:
    """Round one input's weights at a time, and let the rest make up for its error (GPTQ)."""
    weight, scale = weight.clone(), weight.abs().amax(1) / _WEIGHT_STEPS
    moments = (rows.T @ rows).double()
    moments += 0.01 * moments.diag().mean() * torch.eye(len(moments))
    spread = torch.linalg.cholesky(torch.linalg.inv(moments), upper=True).float()
    steps = torch.zeros_like(weight)
    for at in range(weight.size(1)):
        steps[:, at] = (weight[:, at] / scale).round().clamp(-_WEIGHT_STEPS, _WEIGHT_STEPS)
        error = (weight[:, at] - steps[:, at] * scale) / spread[at, at]
        weight[:, at:].addr_(error, spread[at, at:], alpha=-1)
    return steps, scale


class _Graph:
    def __init__(self, seen: dict[nn.Module, torch.Tensor]) -> None:
        self.nodes: list[onnx.NodeProto] = []
        self.constants: list[onnx.TensorProto] = []
        self._seen, self._names = seen, (f"t{n}" for n in count())

    def op(self, kind: str, *inputs: object, **attributes: object) -> str:
        """Add a node; inputs that are not names become constants."""
        names = [given if isinstance(given, str) else self._constant(given) for given in inputs]
        domain, output = "com.microsoft" * (kind in _CONTRIB), next(self._names)
        self.nodes.append(helper.make_node(kind, names, [output], domain=domain, **attributes))
        return output

    def _constant(self, value: object) -> str:
        array = value.detach().numpy() if isinstance(value, torch.Tensor) else np.asarray(value)
        self.constants.append(numpy_helper.from_array(array, next(self._names)))
        return self.constants[-1].name

    def linear(self, x: str, *parts: nn.Linear, smooth: bool = False) -> list[str]:
        """Quantise `x` once, and multiply it by each part's weights.

        With `smooth`, the few channels that a layer norm makes very large are first scaled down,
        and their weights up (SmoothQuant).
        """
        rows = next(self._seen[part] for part in reversed(parts) if part in self._seen)
        shrink = torch.ones(rows.size(1))
        if smooth:
            peaks = rows.abs().amax(0)
            shrink = (peaks / peaks.median()).clamp(min=1) ** 0.75
            x, rows = self.op("Mul", x, 1 / shrink), rows / shrink
        step, zero = _activation_scale(rows)
        small = self.op("QuantizeLinear", x, np.float32(step), np.uint8(zero))
        steps, scales = _rounded(torch.cat([part.weight for part in parts]) * shrink, rows)
        return [
            self.op(
                "MatMulIntegerToFloat",
                small,
                weight.T.to(torch.int8),
                np.float32(step),
                scale,
                np.uint8(zero),
                "",
                part.bias,
            )
            for part, weight, scale in zip(
                parts, steps.chunk(len(parts)), scales.chunk(len(parts)), strict=True
            )
        ]

    def norm(self, x: str, skip: str, norm: nn.LayerNorm) -> str:
        """Add a residual and normalise."""
        return self.op(
            "LayerNormalization", self.op("Add", x, skip), norm.weight, norm.bias, epsilon=norm.eps
        )

    def layer(self, x: str, layer: Layer, first_only: bool) -> str:
        """Add what `Layer.forward` computes."""
        if first_only:
            key, value = self.linear(x, layer.key, layer.value, smooth=True)
            x = self.op("Slice", x, [0], [1], [1])
            (query,) = self.linear(x, layer.query, smooth=True)
        else:
            query, key, value = self.linear(x, layer.query, layer.key, layer.value, smooth=True)
        attended = self.op("MultiHeadAttention", query, key, value, num_heads=layer.heads)
        x = self.norm(*self.linear(attended, layer.mix), x, layer.mix_norm)
        wide = self.op("Gelu", *self.linear(x, layer.up, smooth=True))
        return self.norm(*self.linear(wide, layer.down), x, layer.norm)


@torch.no_grad()
def export(model: Encoder, calibration: list[list[int]], folder: Path) -> None:
    """Write model.onnx, which gives the model's first view, and tokenizer.json."""
    graph = _Graph(_inputs_seen(model.cpu().eval(), calibration))
    op, words = graph.op, model.words.weight
    scales = words.abs().amax(1, keepdim=True) / 127
    table = op("Gather", (words / scales).round().to(torch.int8), "input_ids")
    x = op("Mul", op("Cast", table, to=onnx.TensorProto.FLOAT), op("Gather", scales, "input_ids"))
    x = op("Add", x, op("Slice", model.positions, [0], op("Shape", "input_ids", start=1)))
    x = op("LayerNormalization", x, model.norm.weight, model.norm.bias, epsilon=model.norm.eps)
    for layer in model.layers:
        x = graph.layer(x, layer, first_only=layer is model.layers[-1])
    # A float matrix product adds in an order that depends on the batch's size; this does not.
    weight, bias = model.head.weight[:3], model.head.bias[:3]
    logits = op("Add", op("ReduceSum", op("Mul", x, weight), [2], keepdims=0), bias)
    ids = helper.make_tensor_value_info("input_ids", onnx.TensorProto.INT64, ["rows", "tokens"])
    out = helper.make_tensor_value_info(logits, onnx.TensorProto.FLOAT, ["rows", 3])
    folder.mkdir(parents=True, exist_ok=True)
    onnx.save(
        helper.make_model(
            helper.make_graph(graph.nodes, "accurate", [ids], [out], graph.constants),
            opset_imports=[helper.make_opsetid("", 17), helper.make_opsetid("com.microsoft", 1)],
            ir_version=9,
        ),
        folder / "model.onnx",
    )
    model.tokenizer.save(str(folder / "tokenizer.json"), pretty=False)
