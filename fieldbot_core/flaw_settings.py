"""How one simulated camera differs from its settings."""

from typing import Literal

from pydantic import Field

from fieldbot_core.schema import Section


class FlawSettings(Section):
    camera: str = Field(default="front", description="The camera that has these flaws.")
    mud_share: float = Field(default=0.0, ge=0, le=1, description="Of the lens; 1 covers it.")
    glare_share: float = Field(default=0.0, ge=0, le=1, description="Of the picture, washed out by the sun.")
    shadow_share: float = Field(default=0.0, ge=0, le=1, description="Of the picture, in the machine's own shadow.")
    side: Literal["left", "right", "top", "bottom"] = Field(default="left", description="Where those three lie.")
    dust: float = Field(default=0.0, ge=0, le=1, description="The share of the contrast that dust takes away.")
    from_m: float = Field(default=0.0, ge=0, description="Those four set in after this distance.")
    mirrored: bool = Field(default=False, description="Left and right are swapped.")
    upside_down: bool = Field(default=False, description="The picture is turned by 180°.")
    roll_deg: float = Field(default=0.0, description="Added to the mount's roll.")
    pitch_deg: float = Field(default=0.0, ge=-45, le=45, description="Added to its pitch.")
    yaw_deg: float = Field(default=0.0, description="Added to its yaw.")
    height_m: float = Field(default=0.0, description="Added to its height.")
    early_s: float = Field(default=0.0, ge=-1, le=2, description="Its stamps are this much too early.")
