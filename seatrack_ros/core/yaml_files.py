"""YAML as people mean it: `045` is 45, and no key is given twice."""

import re
from collections.abc import Iterator, Mapping, Sequence
from itertools import pairwise
from pathlib import Path
from typing import Any

import yaml

from seatrack_ros.core.errors import InputError, without_passwords
from seatrack_ros.core.files import read_text

_TAG = "tag:yaml.org,2002:"
_READ_AS_OCTAL = re.compile(r"[-+]?0[0-7]+")
_SHOWN_LETTERS = 60
_DEEPEST_ROS_KEY = 12  # namespaces, the node, `ros__parameters` and a setting's groups


class _Loader(yaml.CSafeLoader):
    """ROS parses with libyaml too, so the two take the same files."""

    def construct_document(self, node: yaml.Node) -> Any:
        for mapping in _mappings(node):
            if repeated := next(_repeated_keys(mapping), None):
                raise yaml.YAMLError(_given_twice(repeated))
            for key, _ in mapping.value:
                if key.tag == _TAG + "bool":  # A key such as `no` or `on` is a name.
                    key.tag = _TAG + "str"
        return super().construct_document(node)

    def decimal(self, node: yaml.ScalarNode) -> int | float | str:
        """YAML 1.1 would read 045 in base 8, and 1:30 in base 60. What is no decimal stays text."""
        try:
            return int(node.value) if node.tag == _TAG + "int" else float(node.value)
        except ValueError:
            return str(node.value)


_Loader.add_constructor(_TAG + "int", _Loader.decimal)
_Loader.add_constructor(_TAG + "float", _Loader.decimal)
_Loader.add_constructor(_TAG + "timestamp", lambda _, node: node.value)


def read_yaml(path: Path) -> dict[Any, Any]:
    try:
        document = yaml.load(read_text(path), _Loader)
    except yaml.YAMLError as error:
        raise _invalid(path, error) from error
    if not isinstance(document, dict | None):
        raise InputError(f"{path} must hold `key: value` lines")
    return document or {}


def as_written(given: Mapping[str, Any], arguments: Sequence[str]) -> dict[str, Any]:
    """A node's parameters, with those that ROS read in base 8 put right.

    ROS keeps no trace of how a number was spelt, so its command line and files are read again.
    """
    values = dict(given)
    for name, text in _spellings(arguments, set(given)):
        if type(given.get(name)) is not int:
            continue
        if _READ_AS_OCTAL.fullmatch(text) and int(text, 8) == given[name]:
            values[name] = int(text)
        elif text == str(given[name]):  # As in ROS, the last one counts.
            values[name] = given[name]
    return values


def _spellings(arguments: Sequence[str], names: set[str]) -> Iterator[tuple[str, str]]:
    for flag, argument in pairwise(arguments):
        if flag in ("-p", "--param"):
            name, _, text = argument.partition(":=")
            yield name.rpartition(":")[2], text.strip()  # It may start with `node:`.
        elif flag == "--params-file":
            yield from _spellings_in_file(Path(argument), names)


def _spellings_in_file(path: Path, names: set[str]) -> Iterator[tuple[str, str]]:
    def below(node: yaml.Node, keys: tuple[str, ...]) -> Iterator[tuple[str, str]]:
        if isinstance(node, yaml.ScalarNode):
            yield _parameter_name(keys), node.value
        elif isinstance(node, yaml.MappingNode) and len(keys) < _DEEPEST_ROS_KEY:
            for key in _repeated_keys(node):
                if _parameter_name((*keys, key.value)) in names:
                    raise yaml.YAMLError(_given_twice(key))
            for key, value in node.value:
                yield from below(value, (*keys, str(key.value)))

    try:
        for document in yaml.compose_all(path.read_bytes(), _Loader):
            yield from below(document, ())
    except yaml.YAMLError as error:
        raise _invalid(path, error) from error


def _parameter_name(keys: tuple[str, ...]) -> str:
    return ".".join(keys).partition("ros__parameters.")[2]


def _mappings(root: yaml.Node) -> Iterator[yaml.MappingNode]:
    """Each one once, however often aliases name it."""
    waiting = [root]
    visited = set()
    while waiting:
        if (node := waiting.pop()) in visited:
            continue
        visited.add(node)
        if isinstance(node, yaml.MappingNode):
            yield node
            waiting += [value for _, value in node.value]
        elif isinstance(node, yaml.SequenceNode):
            waiting += node.value


def _repeated_keys(mapping: yaml.MappingNode) -> Iterator[yaml.ScalarNode]:
    names = set()
    for key, _ in mapping.value:
        if isinstance(key, yaml.ScalarNode) and key.tag != _TAG + "merge":
            if key.value in names:
                yield key
            names.add(key.value)


def _given_twice(key: yaml.ScalarNode) -> str:
    return f"{key.value} is given twice; see line {key.start_mark.line + 1}"


def _invalid(path: Path, error: yaml.YAMLError) -> InputError:
    cause = re.sub(r'in "<\w+ string>", ', "at ", " ".join(str(error).split()))
    if mark := getattr(error, "problem_mark", None):  # The line's repr shows a tab or an odd space.
        lines = path.read_text(errors="replace").split("\n")[mark.line : mark.line + 1]
        cause += "".join(f": {without_passwords(line)[:_SHOWN_LETTERS]!r}" for line in lines)
    return InputError(f"{path} is not valid YAML: {cause}")
