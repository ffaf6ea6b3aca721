"""The settings of the links to the steering and the valves. No link has a default address."""

import re
from typing import Annotated, Literal

from pydantic import AfterValidator, Field, model_validator

from fieldbot_core.schema import Section


def host_and_port(address: str) -> tuple[str, int]:
    parts = re.fullmatch(r"([\w.-]{1,253}):(\d{1,5})", address, re.ASCII)
    if not parts or not 0 < int(parts[2]) < 2**16:
        raise ValueError("it must have the form HOST:PORT, with a name or an IPv4 address and a port up to 65535")
    return parts[1], int(parts[2])


Address = Annotated[str, AfterValidator(lambda address: "{}:{}".format(*host_and_port(address)))]


class BaseSettings(Section):
    driver: Literal["ros", "agopengps"] = Field(
        default="ros", description="`ros` leaves `cmd_vel` to your own driver; `agopengps` steers through such a board."
    )
    address: Address | None = Field(default=None, description="`HOST:PORT` of the board; its firmware listens on 8888.")
    listen_port: int = Field(default=9999, ge=1, le=65535, description="The port to which the board sends.")
    odometry: bool = Field(
        default=True, description="Make `odom` and `fix` from the board's GNSS and IMU. False: you publish `odom`."
    )
    steering_joints: list[str] | None = Field(
        default=None,
        min_length=1,
        description="With `ros`: the joints in `joint_states` whose mean is the wheel angle. Unset: it is not checked.",
    )
    follow_deg: float = Field(default=3.0, gt=0, le=20, description="Stop when the wheel angle is further off.")
    follow_s: float = Field(default=1.0, gt=0, le=5, description="How long the wheels may take to follow a command.")

    @property
    def assisted(self) -> bool:
        """Fieldbot can neither set the speed nor brake."""
        return self.driver == "agopengps"

    @property
    def gives_odometry(self) -> bool:
        return self.driver == "agopengps" and self.odometry

    @model_validator(mode="after")
    def _board_has_an_address(self) -> "BaseSettings":
        if self.driver == "agopengps" and self.address is None:
            raise ValueError("the driver agopengps needs base.address, the HOST:PORT of the steering board")
        return self


class RelaySettings(Section):
    address: Address | None = Field(
        default=None, description="`HOST:PORT` of a Modbus TCP relay bank that switches the suction valves."
    )
    unit: int = Field(default=1, ge=0, le=255, description="Its Modbus unit number.")
    first_coil: int = Field(default=0, ge=0, le=65000, description="The coil of `nozzle_0`, counted from 0.")
    delay_s: float = Field(
        default=0.01,
        ge=0,
        le=0.2,
        description="From a command until the bank has it; the doctor measures it. Valves open that much earlier.",
    )
