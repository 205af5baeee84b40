"""Generate api.md from the docstrings of the names in each package's `__all__`."""

import argparse
import importlib
import inspect
import pkgutil
import re
import sys
from annotationlib import Format
from collections.abc import Iterator
from functools import cached_property
from pathlib import Path
from typing import Any

import docstring_parser

import spacy_moodlex

OUTPUT_PATH = Path(__file__).with_name("api.md")
HEADER = "# API reference\n\nGenerated from the docstrings by `python docs/generate_api.py`."


def iter_packages() -> Iterator[Any]:
    yield spacy_moodlex
    for module in pkgutil.iter_modules(spacy_moodlex.__path__, "spacy_moodlex."):
        if module.ispkg and hasattr(package := importlib.import_module(module.name), "__all__"):
            yield package


def get_signature(function: Any) -> inspect.Signature:
    signature = inspect.signature(function, annotation_format=Format.STRING)
    return signature.replace(parameters=[item for item in signature.parameters.values() if item.name != "self"])


def format_signature(name: str, function: Any) -> str:
    # NamedTuple wraps annotations in ForwardRef, and an object's default repr contains its address.
    text = get_signature(function).format(max_width=110 - len(name), quote_annotation_strings=False)
    text = re.sub(r"ForwardRef\('(.*?)'.*?\)", r"\1", re.sub(r" at 0x\w+", "", text))
    return f"```text\n{name}{text}\n```"


def format_docstring(text: str | None) -> Iterator[str]:
    """Convert a numpydoc docstring to Markdown paragraphs, with a list for each section."""
    docstring = docstring_parser.parse(inspect.cleandoc(text or ""), docstring_parser.Style.NUMPYDOC)
    if docstring.description:
        yield docstring.description.strip()
    sections: dict[str, list[str]] = {}
    for item in docstring.meta:
        title = {"param": "Parameters", "attribute": "Attributes"}.get(item.args[0], item.args[0].capitalize())
        name = getattr(item, "arg_name", None) or getattr(item, "type_name", None)
        parts = [name and f"`{name}`", " ".join((item.description or "").split())]
        sections.setdefault(title, []).append("- " + ": ".join(filter(None, parts)))
    for title, lines in sections.items():
        yield from (f"**{title}**", "\n".join(lines))


def iter_members(cls: type) -> Iterator[tuple[str, Any]]:
    """Yield the documented public methods and properties that this project defines, inherited ones included."""
    bases = [base for base in reversed(cls.__mro__) if base.__module__.startswith("spacy_moodlex")]
    for name, member in {name: member for base in bases for name, member in vars(base).items()}.items():
        is_property = isinstance(member, property | cached_property)
        if not name.startswith("_") and (is_property or inspect.isroutine(member)) and member.__doc__:
            if is_property:
                yield name, member
            elif inspect.isfunction(getattr(member, "__func__", member)):
                yield name, getattr(cls, name)


def format_object(name: str, value: Any, level: int = 3) -> Iterator[str]:
    yield f"{'#' * level} `{name}`"
    is_exception = inspect.isclass(value) and issubclass(value, BaseException)
    if callable(value) and not is_exception:
        yield format_signature(name, value)
    if callable(value) or isinstance(value, property | cached_property):
        yield from format_docstring(value.__doc__)
    else:
        yield f"A constant of type `{type(value).__name__}`."
    if inspect.isclass(value):
        for member_name, member in iter_members(value):
            yield from format_object(f"{name}.{member_name}", member, level + 1)


def generate_page() -> str:
    """Document each object under the first package that exports it."""
    paragraphs, documented_ids = [HEADER], set()
    for package in iter_packages():
        paragraphs += [f"## `{package.__name__}`", *format_docstring(package.__doc__)]
        for name in package.__all__:
            if id(value := getattr(package, name)) not in documented_ids:
                documented_ids.add(id(value))
                paragraphs += format_object(name, value)
    return "\n\n".join(paragraphs) + "\n"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--check", action="store_true", help="write nothing, and fail if api.md is out of date")
    if not parser.parse_args().check:
        OUTPUT_PATH.write_text(generate_page(), "utf-8")
    elif OUTPUT_PATH.read_text("utf-8") != generate_page():
        sys.exit("docs/api.md is out of date; run `python docs/generate_api.py`")


if __name__ == "__main__":
    main()
