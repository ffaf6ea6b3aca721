"""The settings of the cab page."""

from pydantic import Field

from fieldbot_core.schema import Section


class CabSettings(Section):
    enabled: bool = Field(default=True, description="Serve the cab page.")
    host: str = Field(
        default="127.0.0.1",
        pattern=r"^[A-Za-z0-9.:-]+$",
        description="The address to listen on; `0.0.0.0` is all. On any but this default, devices must be paired.",
    )
    port: int = Field(default=8470, ge=1, le=65535, description="The page's port.")
    lease_s: float = Field(
        default=1.0, ge=0.5, le=5, description="Stop when the page that engaged has not been heard for this long."
    )
    folder: str = Field(default="~/.ros/fieldbot/cab", description="For the pairing secret and its QR code.")

    @property
    def needs_pairing(self) -> bool:
        return self.host not in ("127.0.0.1", "::1", "localhost")
