"""The command that lists the settings."""

import json

from fieldbot_core.schema import fields
from fieldbot_core.settings import Settings


def settings() -> None:
    """Print every setting with its default, as a Markdown table."""
    print("| setting | default | meaning |\n|---|---|---|")
    for name, field in fields(Settings):
        default = (
            "required"
            if field.is_required()
            else "unset"
            if field.default is None
            else json.dumps(field.default).strip('"')
        )
        print(f"| `{name}` | {default} | {field.description} |")
