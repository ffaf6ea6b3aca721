"""What is used at a desk: command line, replay, simulator and reports."""

import os

# NumPy reads this when it is imported. On Fieldbot's small matrices, its further threads only spin and take cores.
os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
