import time

import numpy as np
import shapely

from fieldbot_core.causes import Cause
from fieldbot_core.values import Fix
from fieldbot_machine.ros import outgoing
from fieldbot_sim import gnss

from support import FRONT, FRONT_MOUNT, field_picture


def test_with_a_boundary_the_nodes_engage_only_once_fixes_come(start, tmp_path):
    gnss.write_boundary(shapely.box(-20, -20, 20, 20), boundary := tmp_path / "field.geojson")
    bed = start("tractor", FRONT_MOUNT | {"people.enabled": False, "field.boundary": str(boundary)})
    bed.cameras["front"] = field_picture(), FRONT.lens
    bed.until(lambda: bed.status.refusal and bed.status.refusal.cause is Cause.NO_POSITION)
    longitude_deg, latitude_deg = gnss.to_globe(np.zeros(2)).tolist()
    bed.node.create_timer(
        0.2, lambda: bed.send("fix", outgoing.fix(Fix(time.time(), latitude_deg, longitude_deg, 0.02)))
    )
    bed.until(lambda: bed.status.refusal is None)
    bed.until(lambda: "navigation" in bed.diagnosis())
    assert "position" not in bed.diagnosis()
