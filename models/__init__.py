"""Local models, and how they are fetched."""

import os

# Unless this is set before its import, onnxruntime keeps a device id and reports to Microsoft. piper inherits it.
os.environ["ORT_DISABLE_TELEMETRY"] = "1"
