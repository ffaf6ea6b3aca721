"""Reading a user's YAML into a pydantic model, with errors that say what to mend."""

import difflib
import math
import re
import reprlib
from collections.abc import Iterable, Iterator, Mapping
from pathlib import Path
from typing import Annotated, Any, TypeVar, get_args, get_origin

from pydantic import BaseModel, ConfigDict, Field, ValidationError
from ruamel.yaml import YAML
from ruamel.yaml.error import YAMLError
from ruamel.yaml.nodes import MappingNode, SequenceNode

from fieldbot_core.errors import InputError

MAX_YAML_BYTES = 1_000_000
_MAX_YAML_VALUES = 500_000
Tree = dict[str, Any]
Topic = Annotated[str, Field(pattern=r"^(/|~/)?[A-Za-z_]\w*(/[A-Za-z_]\w*)*$")]
Model = TypeVar("Model", bound=BaseModel)


class Section(BaseModel):
    model_config = ConfigDict(
        defer_build=True, extra="forbid", frozen=True, allow_inf_nan=False, coerce_numbers_to_str=True
    )


def read_text(path: Path, max_bytes: int = MAX_YAML_BYTES) -> str:
    try:
        if path.stat().st_size > max_bytes:
            raise InputError(f"{path} is over {max_bytes // 10**6} MB; is it the right file?")
        return path.read_text(encoding="utf-8-sig")
    except OSError as error:
        raise InputError(f"cannot read {path}: {error.strerror}") from error
    except UnicodeDecodeError as error:
        raise InputError(f"{path} is not UTF-8 text; save it as UTF-8") from error


def parse_yaml(text: str, source: object) -> Any:
    """YAML 1.2, where 1e-3 is a number, 010 is ten and a key given twice is an error."""
    try:
        yaml = YAML(typ="safe", pure=True)
        root = yaml.compose(text)
        if _count_values(root, {}) > _MAX_YAML_VALUES:
            raise InputError(f"{source} has over {_MAX_YAML_VALUES:,} values once its aliases are written out")
        return root and yaml.constructor.construct_document(root)
    except (YAMLError, ValueError, TypeError, RecursionError) as error:
        raise InputError(f"{source} is not valid YAML: {error}") from error


def _count_values(node: Any, counted: dict[int, float]) -> float:
    """Aliases that nest multiply, and one that holds itself never ends."""
    if id(node) not in counted:
        counted[id(node)] = math.inf
        pairs = node.value if isinstance(node, MappingNode) else [node.value] if isinstance(node, SequenceNode) else []
        counted[id(node)] = 1 + sum(_count_values(child, counted) for children in pairs for child in children)
    return counted[id(node)]


def read_tree(path: Path) -> Tree:
    return parse_tree(read_text(path), path)


def parse_tree(text: str, path: Path) -> Tree:
    tree = parse_yaml(text, path)
    if not isinstance(tree, dict | None):
        raise InputError(f"{path} must hold `name: value` lines")
    return tree or {}


def write_tree(tree: Tree, path: Path) -> None:
    yaml = YAML(typ="safe", pure=True)
    yaml.default_flow_style = False
    yaml.representer.sort_base_mapping_type_on_output = False
    yaml.dump(tree, path)


def flatten(tree: Mapping[Any, Any], prefix: str = "") -> Tree:
    """Nested sections as dotted names. An empty one leaves none."""
    flat: Tree = {}
    for key, value in tree.items():
        flat |= flatten(value, f"{prefix}{key}.") if isinstance(value, Mapping) else {f"{prefix}{key}": value}
    return flat


def parse_assignments(assignments: Iterable[str]) -> Tree:
    """`a.b=c` words as dotted names and values."""
    flat = {}
    for assignment in assignments:
        name, equals, text = assignment.partition("=")
        if not equals or not name:
            raise InputError(f"{assignment!r} must have the form name=value")
        # Only lists and null need YAML: the schema converts the rest, and a path may hold `#` or `:`.
        flat[name.strip()] = parse_yaml(text, assignment) if text.startswith("[") or text == "null" else text
    return flat


def validate(model: type[Model], flat: Tree, source: object) -> Model:
    """Builds the model from dotted names. A later name overrides an earlier one."""
    tree: Tree = {}
    for name, value in flat.items():
        *sections, key = name.split(".")
        branch = tree
        for section in sections:
            if not isinstance(branch.get(section), dict):
                branch[section] = {}
            branch = branch[section]
        branch[key] = value
    try:
        return model.model_validate(tree)
    except ValidationError as error:
        problems = [_explain(model, problem) for problem in error.errors()]
        raise InputError(f"{source}: {'; '.join(problems)}") from error


def fields(model: type[BaseModel], prefix: str = "") -> Iterator[tuple[str, Any]]:
    """Every leaf of the schema: its dotted name and its pydantic field."""
    for name, field in model.model_fields.items():
        kinds = (field.annotation, *get_args(field.annotation))
        section: Any = next((kind for kind in kinds if hasattr(kind, "model_fields")), None)
        below = f"{name}.<name>" if get_origin(field.annotation) is dict else name
        yield from fields(section, f"{prefix}{below}.") if section else [(prefix + name, field)]


def _explain(model: type[BaseModel], problem: Any) -> str:
    name = ".".join(map(str, problem["loc"]))
    if problem["type"] == "extra_forbidden":
        name = next(iter(flatten({name: problem["input"]})), name)
        own = re.sub(r"^[^.]*\.([^.]*).*", r"\1", name)
        known = [known.replace("<name>", own) for known, _ in fields(model) if "<" not in known or name.count(".") > 1]
        same_ending = [other for other in known if other.endswith(f".{name}")]
        return f"unknown key {name}, did you mean {(same_ending or difflib.get_close_matches(name, known, 1, 0))[0]}?"
    if problem["type"] == "missing":
        return f"{name} is missing"
    if isinstance(problem["input"], dict):
        return f"{name}: {problem['msg']}".removeprefix(": ")
    return f"{name} is {reprlib.repr(problem['input'])}: {problem['msg']}"
