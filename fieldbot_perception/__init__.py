"""Pictures in; masks and boxes out."""

import os

# Both libraries read these once, when they are imported.
os.environ["ORT_DISABLE_TELEMETRY"] = "1"
os.environ["HF_HUB_DISABLE_TELEMETRY"] = "1"
