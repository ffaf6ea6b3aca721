"""rclpy messages from plain fields."""

import array
from functools import cache
from importlib import import_module
from typing import Any

import numpy as np

from fieldbot_machine.ros.outgoing import Fields


@cache
def message_class(type_name: str) -> Any:
    """For `package/msg/Name` or `package/Name`."""
    package, *_, name = type_name.split("/")
    return getattr(import_module(f"{package}.msg"), name)


def fill(message: Any, fields: Fields) -> Any:
    for name, value in fields.items():
        if isinstance(value, dict):
            fill(getattr(message, name), value)
        elif isinstance(value, np.ndarray):
            # On Humble, assigning bytes checks each one and takes half a second a picture.
            setattr(message, name, array.array("B", value.tobytes()))
        elif isinstance(value, list) and value and isinstance(value[0], dict):
            item = message_class(message.get_fields_and_field_types()[name].removeprefix("sequence<").removesuffix(">"))
            setattr(message, name, [fill(item(), entry) for entry in value])
        else:
            setattr(message, name, value)
    return message
