"""Label files in JSON."""

from pathlib import Path
from typing import Any, TypeVar

from pydantic import BaseModel, ValidationError
from pydantic_core import from_json

from fieldbot_core.errors import InputError
from fieldbot_core.schema import read_text
from fieldbot_learn.labels.files import MAX_LABEL_BYTES

Model = TypeVar("Model", bound=BaseModel)


def read_json(file: Path) -> Any:
    try:
        return from_json(read_text(file, MAX_LABEL_BYTES))
    except ValueError as error:
        raise InputError(f"{file} is not valid JSON: {error}") from error


def parse(model: type[Model], tree: Any, file: Path) -> Model:
    try:
        return model.model_validate(tree)
    except ValidationError as error:
        problem = error.errors()[0]
        place = ".".join(map(str, problem["loc"]))
        raise InputError(f"{file} is not a {model.__name__} file: {place}: {problem['msg']}") from error
