"""Colours stay apart for readers who lack one kind of cone."""

import re
from itertools import combinations

import numpy as np
import pytest

from renown.views.charts import PALETTE, TONES
from renown.views.html import STYLE

# Machado, Oliveira and Fernandes (2009), at full severity, on linear RGB.
SIGHT = {
    "usual": np.eye(3),
    "protanopia": [[0.152, 1.053, -0.205], [0.115, 0.786, 0.099], [-0.004, -0.048, 1.052]],
    "deuteranopia": [[0.367, 0.861, -0.228], [0.280, 0.673, 0.047], [-0.012, 0.043, 0.969]],
    "tritanopia": [[1.256, -0.077, -0.179], [-0.078, 0.931, 0.148], [0.005, 0.691, 0.304]],
}
TO_XYZ = np.array([[0.434, 0.376, 0.190], [0.213, 0.715, 0.072], [0.018, 0.109, 0.873]])
DARK = dict(re.findall(r'\[fill="(#\w+)"\] \{ fill: (#\w+)', STYLE.read_text("utf-8")))


def lab(colour, sight):
    rgb = np.array(list(bytes.fromhex(colour[1:]))) / 255
    linear = np.where(rgb > 0.04045, ((rgb + 0.055) / 1.055) ** 2.4, rgb / 12.92)
    x, y, z = np.cbrt(TO_XYZ @ (np.array(sight) @ linear).clip(0, 1))
    return np.array([116 * y, 500 * (x - y), 200 * (y - z)])


@pytest.mark.parametrize("sight", SIGHT)
@pytest.mark.parametrize("swaps", [{}, DARK], ids=["light", "dark"])
@pytest.mark.parametrize("colours", [PALETTE, TONES.values()], ids=["brands", "tones"])
def test_colours_can_be_told_apart(colours, swaps, sight):
    seen = [lab(swaps.get(colour, colour), SIGHT[sight]) for colour in colours]

    assert min(np.linalg.norm(a - b) for a, b in combinations(seen, 2)) > 20
