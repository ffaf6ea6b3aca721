"""The settings of each model."""

from typing import Literal

from pydantic import Field

from fieldbot_core.schema import Section

BackendName = Literal["auto", "cpu", "cuda", "tensorrt", "openvino", "torch"]
_MODEL = "A shipped model's name or a bundle's folder."
_BACKEND = "`auto` chooses for the processor. Or ONNX Runtime's `cpu`, `cuda` or `tensorrt`; `openvino`; or `torch`."
_MAX_HZ = "Pictures that come faster are skipped."


class ModelSettings(Section):
    model: str = Field(default="road", description=_MODEL)
    backend: BackendName = Field(default="auto", description=_BACKEND)
    threads: int = Field(default=1, ge=1, le=64, description="Threads for inference.")


class DetectorSettings(ModelSettings):
    model: str = Field(default="film", description=_MODEL)
    input_px: int | None = Field(
        default=None,
        ge=64,
        le=2048,
        description="Scale pictures to this long side; more finds smaller things. Unset: the bundle's size.",
    )
    min_score: float | None = Field(default=None, ge=0, le=1, description="Unset: the bundle's threshold.")
    max_hz: float = Field(default=15.0, gt=0, description=_MAX_HZ)


class PeopleSettings(DetectorSettings):
    model: str = Field(default="people", description=_MODEL)
    max_hz: float = Field(default=10.0, gt=0, description=_MAX_HZ)
    enabled: bool = Field(default=True, description="False: the machine does not stop for people.")


class ExcavatorSettings(DetectorSettings):
    model: str = Field(default="excavator", description=_MODEL)
    max_hz: float = Field(default=2.0, gt=0, description=_MAX_HZ)


class ApplianceSettings(DetectorSettings):
    model: str = Field(default="appliance", description=_MODEL)


class FilmSettings(DetectorSettings):
    input_px: int | None = Field(
        default=None,
        ge=64,
        le=2048,
        description="Scale pictures to this long side. Unset: the bundle's size, or up to twice that as time allows.",
    )
    looks: float = Field(
        default=2.5, ge=1.5, le=100, description="Looks at each piece of ground; up to twice that in spare time."
    )
