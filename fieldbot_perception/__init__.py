"""Pictures in; masks and boxes out."""

import os
import sys

# Both libraries read these once, when they are imported.
os.environ["ORT_DISABLE_TELEMETRY"] = "1"
os.environ["HF_HUB_DISABLE_TELEMETRY"] = "1"
# OpenVINO has no such switch. Without this module it uses a stub that sends nothing.
sys.modules.setdefault("openvino_telemetry", None)  # type: ignore[arg-type]
