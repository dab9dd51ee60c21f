"""Text classifiers behind one interface, and the weights that ship with Renown."""

import os

# Without this, importing ONNX Runtime reports to its maker.
os.environ.setdefault("ORT_DISABLE_TELEMETRY", "1")
