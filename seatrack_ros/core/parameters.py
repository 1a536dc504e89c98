"""Settings dataclasses as checked, dotted parameters. ROS, YAML files and the docs all use this."""

import difflib
import math
import reprlib
from collections.abc import Iterator, Mapping
from dataclasses import Field, field, fields, is_dataclass, replace
from pathlib import Path
from typing import Any, TypeVar

from seatrack_ros.core.errors import InputError
from seatrack_ros.core.yaml_files import read_yaml

T = TypeVar("T")
_DEEPEST_KEY = 4  # the node, `ros__parameters`, a group and a setting


def setting(
    default: T,
    description: str,
    limits: tuple[float, float] | None = None,
    choices: tuple[str, ...] = (),
    fixed: bool = False,
) -> T:
    """A dataclass field. A `fixed` one cannot change while a node runs."""
    about = {"description": description, "limits": limits, "choices": choices, "fixed": fixed}
    return field(default=default, metadata=about)


def parameters(settings: Any, prefix: str = "") -> Iterator[tuple[str, Any, Field[Any]]]:
    """The dotted name, value and field of each setting."""
    for entry in fields(settings):
        value = getattr(settings, entry.name)
        if is_dataclass(value):
            yield from parameters(value, f"{prefix}{entry.name}.")
        else:
            yield prefix + entry.name, value, entry


def changed(settings: T, values: Mapping[str, Any], prefix: str = "") -> T:
    """A copy with the dotted or nested values applied. `prefix` stands before keys in errors."""
    known = {name: entry for name, _, entry in parameters(settings)}
    for name, value in flattened(values).items():
        if value is None and any(other.startswith(f"{name}.") for other in known):
            continue  # a group whose lines are all commented out
        if name not in known:
            raise InputError(f"unknown setting {prefix}{name}; {nearest(name, list(known))}")
        settings = _replaced(settings, name, _checked(prefix + name, value, known[name]))
    return settings


def nearest(name: str, names: list[str]) -> str:
    same_leaf = [other for other in names if other.split(".")[-1] == name.split(".")[-1].lower()]
    best = same_leaf or difflib.get_close_matches(name.lower(), names, 1, 0)
    return f"the nearest is {best[0]}"


def flattened(values: Mapping[Any, Any], prefix: str = "") -> dict[str, Any]:
    flat: dict[str, Any] = {}
    for key, value in values.items():
        name = f"{prefix}{key}"
        is_group = isinstance(value, Mapping) and prefix.count(".") + 1 < _DEEPEST_KEY
        entries = flattened(value, f"{name}.") if is_group else {name: value}
        if repeated := flat.keys() & entries.keys():  # once dotted, and once nested
            raise InputError(f"{min(repeated)} is given twice")
        flat |= entries
    return flat


def read_parameter_file(path: Path) -> dict[str, Any]:
    """The values in a ROS parameter file for one node, or in a plain YAML file."""
    values = flattened(read_yaml(path))
    values = {k: v for k, v in values.items() if v or not k.endswith("ros__parameters")}
    nodes = {name.rpartition("ros__parameters")[0] for name in values}
    if len(nodes) > 1:
        raise InputError(f"{path} holds the parameters of several nodes; keep one")
    values = {name.rpartition("ros__parameters.")[2]: value for name, value in values.items()}
    return {name: value for name, value in values.items() if not belongs_to_ros(name)}


def belongs_to_ros(name: str) -> bool:
    return name in ("use_sim_time", "start_type_description_service") or "qos_overrides" in name


def _replaced(settings: Any, name: str, value: Any) -> Any:
    head, _, rest = name.partition(".")
    inner = _replaced(getattr(settings, head), rest, value) if rest else value
    return replace(settings, **{head: inner})


def _checked(name: str, value: Any, entry: Field[Any]) -> Any:
    kind: Any = type(entry.default)
    limits = entry.metadata["limits"]
    choices = entry.metadata["choices"]
    shown = reprlib.repr(value)
    if kind is bool:
        if not isinstance(value, bool):
            raise InputError(f"{name} must be true or false, not {shown}")
        return value
    if kind is str:
        if not isinstance(value, str | None):
            raise InputError(f"{name} must be text, not {shown}")
        if choices and str(value).lower() not in choices:
            raise InputError(f"{name} must be one of {', '.join(choices)}, not {shown}")
        return str(value).lower() if choices else value or ""
    try:
        number = math.nan if isinstance(value, bool) else float(value)  # YAML reads 1e-3 as text.
    except (TypeError, ValueError, OverflowError):
        number = math.nan
    if not limits[0] <= number <= limits[1] or (kind is int and not number.is_integer()):
        what = "a whole number" if kind is int else "a number"
        raise InputError(f"{name} must be {what} from {limits[0]} to {limits[1]}, not {shown}")
    return kind(number)
