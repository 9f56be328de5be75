"""Turns texts into vectors, with a local model or an endpoint, on a background thread."""

import os

# ONNX Runtime's official builds report their use to Microsoft, unless this is set before they load.
os.environ.setdefault("ORT_DISABLE_TELEMETRY", "1")
