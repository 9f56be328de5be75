"""Indexes a workspace by keywords and by meaning, and searches it."""

import os

# ONNX Runtime's official builds report their use to Microsoft, unless this is set before they load.
os.environ.setdefault("ORT_DISABLE_TELEMETRY", "1")
