"""Training the page network."""

import museagent  # noqa: F401  (turns off ONNX Runtime's telemetry before anything imports that)
