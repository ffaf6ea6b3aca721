"""The settings of the view check."""

from pydantic import Field

from fieldbot_core.schema import Section


class ViewSettings(Section):
    enabled: bool = Field(default=True, description="False: a dirty lens or a wrong mount goes unnoticed.")
    motion: bool = Field(
        default=True, description="False: it only looks for dirt and glare. `replay.speed_m_s` implies that."
    )
    max_angle_deg: float = Field(
        default=6.0, ge=1, le=20, description="A camera's angles are corrected this far. Beyond it, the machine stops."
    )
    max_slip_deg: float = Field(
        default=2.0,
        ge=0,
        le=20,
        description="With one camera and no tilt, a drift under this is taken for slip and left to the steering.",
    )
