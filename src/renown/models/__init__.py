"""Text classifiers behind one interface, and the weights that ship with Renown."""

import os

os.environ.setdefault(
    "ORT_DISABLE_TELEMETRY", "1"
)  # or importing ONNX Runtime reports to its maker
