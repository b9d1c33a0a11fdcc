"""ROS parameter files. The node and the commands both read them here, so that they agree.

ROS's own parser cannot serve: the commands run without ROS, and of two values for one name it
keeps a whole number over a decimal, whichever comes last.
"""

import re
from collections.abc import Iterator, Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any

import yaml

from deepwl_ros.core.errors import InputError, Report
from deepwl_ros.core.parameter_names import NAMES, Parameter

SECTION = "ros__parameters"
NODE = "waterline"
HEADING = re.compile(r"(/([A-Za-z_]\w*|\*\*?))+", re.ASCII)
BOOLEANS = {
    spelt(word): value
    for value, words in ((True, "true yes y on"), (False, "false no n off"))
    for word in words.split()
    for spelt in (str.lower, str.title, str.upper)
}
CURLY_QUOTES = tuple("\u2018\u201c\u201e")


def read_parameter_file(path: Path) -> list[Parameter]:
    """Every node's parameters, in the order of the file. What ROS would refuse is refused."""
    try:
        data = path.read_bytes()
        # The C loader is libyaml, as in ROS. The Python one refuses some tabs that ROS takes.
        for event in yaml.parse(data, yaml.CSafeLoader):
            if isinstance(event, yaml.AliasEvent):
                raise InputError(f"{_place(path, event)}: ROS reads no *alias; write the value")
        documents = list(yaml.compose_all(data, yaml.CSafeLoader))
    except OSError as error:
        raise InputError(f"cannot read {path}: {error.strerror}; check the path") from error
    except yaml.reader.ReaderError as error:
        raise InputError(f"{path} is not UTF-8 text; save it as UTF-8") from error
    except yaml.MarkedYAMLError as error:
        line = error.problem_mark.line + 1 if error.problem_mark else 1
        raise InputError(
            f"{path} is not YAML at line {line}: {error.problem}; "
            "indent with spaces, and write each parameter as 'name: value'"
        ) from error
    if not any(document.value for document in documents):
        raise InputError(f"{path} is empty; start from a copy of config/waterline.yaml")
    if not documents[-1].value:
        raise InputError(f"{path} ends with a --- line, which ROS cannot read; remove it")
    return [each for document in documents for each in _under_headings(path, document, "")]


def read_parameter_rule(rule: str) -> Parameter:
    """The `name:=value` or `node:name:=value` that follows -p."""
    target, _, text = rule.partition(":=")
    node, _, name = target.rpartition(":")
    try:
        value = _value(yaml.compose(text, yaml.CSafeLoader), f"-p {name}")
    except yaml.YAMLError as error:
        raise InputError(f"-p {name}: {text} is not a YAML value; put it in quotes") from error
    return _checked(Parameter(name, value, f"-p {rule}", f"/{node.lstrip('/') or '**'}"))


def addressed_to(node: str, parameters: Sequence[Parameter], warn: Report) -> list[Parameter]:
    """Those that ROS gives to the node of this full name."""
    ours = [each for each in parameters if _reaches(each.heading, node)]
    reached = any(each.name in NAMES for each in ours)
    if stray := [each for each in _waterline_headings(parameters) if not _reaches(each, node)]:
        cause = f"the parameters under {stray[0]} do not reach this node"
        if not reached:
            raise InputError(f"{cause}; head them with /** or {node}")
        warn(f"{cause}, which is {node}")
    elif parameters and not ours:
        warn(f"no parameter is under /** or {node}, so the defaults are used")
    _report_repeats(ours, warn)
    return ours


def node_named_in(parameters: Sequence[Parameter]) -> str:
    """The full name of the waterline node that a file was written for."""
    headings = {each.heading for each in parameters if each.name in NAMES}
    namespaces = sorted(
        {
            namespace.replace("/**", "").replace("*", "any")
            for namespace, _, name in (heading.rpartition("/") for heading in headings)
            if name == NODE or (name in ("*", "**") and namespace)
        }
    )
    names = [f"{namespace}/{NODE}" for namespace in namespaces]
    for name in names or [f"/{NODE}"]:
        if all(_reaches(each, name) for each in headings if any(_reaches(each, n) for n in names)):
            return name
    raise InputError(
        f"the parameters are for several nodes ({', '.join(names)}); keep one in a copy"
    )


def _reaches(heading: str, node: str) -> bool:
    """As in ROS, * stands for one part of a name, and ** for any number of them."""
    return re.fullmatch(heading.replace("/*", r"(/\w+)"), node) is not None


def _waterline_headings(parameters: Sequence[Parameter]) -> Iterator[str]:
    """Those that were surely meant for a waterline node, by their name or by what they hold."""
    for heading in dict.fromkeys(each.heading for each in parameters):
        known = [each.name in NAMES for each in parameters if each.heading == heading]
        named = re.search("waterline|deepwl", heading, re.IGNORECASE)
        if sum(known) > (0 if named else max(1, len(known) / 2)):
            yield heading


def _report_repeats(parameters: list[Parameter], warn: Report) -> None:
    seen: dict[tuple[str, str], Parameter] = {}
    for each in parameters:
        source = each.place.partition(" line ")[0] + each.heading
        earlier = seen.get((source, each.name), each)
        if each.name in NAMES and earlier.value != each.value:
            warn(f"{each.place} sets {each.name} to {each.value}, which replaces {earlier.place}")
        seen[source, each.name] = each


def _under_headings(path: Path, tree: yaml.Node, heading: str) -> Iterator[Parameter]:
    if not isinstance(tree, yaml.MappingNode):
        raise InputError(
            f"{_place(path, tree)} has no {SECTION} above it; "
            "indent the parameters as in config/waterline.yaml"
        )
    for key, branch in _entries(path, tree):
        if key.value != SECTION:
            part = key.value if heading else key.value.removeprefix("/")
            yield from _under_headings(path, branch, f"{heading}/{part}")
        elif not HEADING.fullmatch(heading):
            raise InputError(f"{_place(path, key)} has no valid node name above it; write /**:")
        elif not isinstance(branch, yaml.MappingNode):
            raise InputError(f"{_place(path, key)}: indent 'name: value' lines under {SECTION}")
        else:
            yield from _in_section(path, branch, heading, "")


def _in_section(path: Path, tree: yaml.Node, heading: str, prefix: str) -> Iterator[Parameter]:
    for key, branch in _entries(path, tree):
        name, place = f"{prefix}{key.value}", _place(path, key)
        if not isinstance(branch, yaml.MappingNode):
            yield _checked(Parameter(name, _value(branch, f"{place}: {name}"), place, heading))
        elif name in NAMES and heading.endswith(("*", NODE)):
            raise InputError(f"{place}: {name} takes one value; write it on the same line")
        else:
            yield from _in_section(path, branch, heading, f"{name}.")


def _checked(parameter: Parameter) -> Parameter:
    """ROS reads use_sim_time by itself, and a wrong type would crash the node as it is made."""
    is_our_clock = parameter.name == "use_sim_time" and parameter.heading.endswith(("*", NODE))
    if is_our_clock and not isinstance(parameter.value, bool):
        raise InputError(f"{parameter.place}: use_sim_time must be true or false, with no quotes")
    return parameter


def _entries(path: Path, tree: yaml.Node) -> Iterator[tuple[yaml.Node, yaml.Node]]:
    for key, branch in tree.value:
        if not (isinstance(key, yaml.ScalarNode) and key.value):
            raise InputError(f"{_place(path, key)} has no name; write 'name: value'")
        yield key, branch


def _value(node: yaml.Node | None, what: str) -> Any:
    if isinstance(node, yaml.SequenceNode):
        if not all(isinstance(each, yaml.ScalarNode) for each in node.value):
            raise InputError(f"{what} is a nested list, which ROS cannot read; write it as text")
        values = [_value(each, what) for each in node.value]
        if len({type(each) for each in values}) > 1:
            raise InputError(f"{what} mixes types in one list, which ROS cannot read")
        return values
    if not isinstance(node, yaml.ScalarNode) or not (node.value or node.style):
        raise InputError(f'{what} has no value; write one, or "" for empty text')
    if node.value.startswith(CURLY_QUOTES):
        raise InputError(f'{what} has curly quotes, which YAML takes for letters; type " instead')
    if not node.style and node.value.isascii() and "_" not in node.value:
        # Numbers are decimal: ROS would read a yaw of 045 as octal, 37.
        for number in (int, float, lambda text: int(text, 0)):
            with suppress(ValueError):
                return number(re.sub(r"(?i)\.(?=inf|nan)", "", node.value))
        return BOOLEANS.get(node.value, node.value)
    return node.value


def _place(path: Path, marked: Any) -> str:
    return f"{path} line {marked.start_mark.line + 1}"
