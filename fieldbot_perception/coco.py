"""The parts of a COCO file that Fieldbot reads."""

from pathlib import Path
from typing import Any

from pydantic import BaseModel, ConfigDict, FiniteFloat, ValidationError

from fieldbot_core.errors import InputError

MAX_BYTES = 1_000_000_000


class Category(BaseModel):
    model_config = ConfigDict(extra="allow")
    id: int
    name: str

    def counts_as(self, name: str) -> bool:
        return self.name.strip() == name or (self.model_extra or {}).get(f"{name}_like") is True


class Image(BaseModel):
    id: int | str
    file_name: str
    width: int | None = None
    height: int | None = None


class Annotation(BaseModel):
    image_id: int | str
    category_id: int
    bbox: tuple[FiniteFloat, FiniteFloat, FiniteFloat, FiniteFloat]
    iscrowd: bool = False
    segmentation: list[list[FiniteFloat]] | dict[str, Any] | None = None


class Coco(BaseModel):
    categories: list[Category]
    images: list[Image]
    annotations: list[Annotation]


def read_coco(file: Path) -> Coco:
    if file.stat().st_size > MAX_BYTES:
        raise InputError(f"{file} is over the limit of {MAX_BYTES // 10**9} GB; split it")
    try:
        coco = Coco.model_validate_json(file.read_text(encoding="utf-8-sig"))
    except UnicodeDecodeError as error:
        raise InputError(f"{file} is not UTF-8 text; save it as UTF-8") from error
    except ValidationError as error:
        problem = error.errors()[0]
        raise InputError(f"{file} is not a COCO file: {'.'.join(map(str, problem['loc']))} {problem['msg']}") from error
    images, categories = {str(image.id) for image in coco.images}, {category.id for category in coco.categories}
    if not images or len(images) < len(coco.images):
        raise InputError(f"{file} must list at least one image, and each id once")
    for index, item in enumerate(coco.annotations):
        if str(item.image_id) not in images or item.category_id not in categories:
            raise InputError(f"{file}: annotations.{index} names an image or a category that is not listed")
    return coco
