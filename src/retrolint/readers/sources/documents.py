"""Files that are parsed whole: JSON, YAML and Inspect's archives."""

import io
import json
import re
import zipfile
from collections.abc import Iterator
from functools import cache
from typing import Any, BinaryIO, cast

import msgspec

from retrolint.readers import limits
from retrolint.readers.sources.files import decompressed, read_at_most
from retrolint.readers.values import Json, as_dict, in_natural_order, load_record, loads, plain

_ZSTANDARD = 93  # a zip method that Python's zipfile knows only from 3.14
_ALIASED_NODES = 10_000_000


def load_json(data: bytes) -> Any:
    try:
        return loads(data)
    except json.JSONDecodeError as error:
        if error.msg != "Extra data":
            raise
        return list(_concatenated(error.doc))


def _concatenated(text: str) -> Iterator[Any]:
    """Values one after another, as `jq` prints them."""
    decoder, value_start, position = json.JSONDecoder(strict=False), re.compile(r"[^\s,]"), 0
    while found := value_start.search(text, position):
        value, position = decoder.raw_decode(text, found.start())
        yield from plain(value if isinstance(value, list) else [value])


def rows_with_bytes(data: bytes, path: tuple[str, ...]) -> list[Any] | None:
    """The list at `path` again, with each row's bodies as their exact bytes. None for JSON that is not strict."""
    try:
        value: Any = data
        for key in path:
            value = msgspec.json.decode(value, type=dict[str, msgspec.Raw])[key]
        return [load_record(bytes(row)) for row in msgspec.json.decode(value, type=list[msgspec.Raw])]
    except (msgspec.DecodeError, KeyError):
        return None


def load_yaml(data: bytes) -> Any:
    import yaml

    try:
        _check_bounds(data)
        return plain(yaml.load(data, _yaml_loader()))
    except yaml.YAMLError as error:
        where = f" on line {mark.line + 1}" if (mark := getattr(error, "problem_mark", None)) else ""
        raise ValueError(f"not valid YAML: {getattr(error, 'problem', None) or 'unreadable text'}{where}") from error


@cache
def _yaml_loader() -> Any:
    import yaml

    def untagged(loader: Any, node: yaml.Node) -> Any:
        """Cassettes name Python and Ruby classes. Only the data is wanted."""
        if isinstance(node, yaml.ScalarNode):
            return loader.construct_yaml_binary(node) if node.tag == "!binary" else loader.construct_scalar(node)
        return (
            loader.construct_sequence(node) if isinstance(node, yaml.SequenceNode) else loader.construct_mapping(node)
        )

    loader: Any = type("Loader", (yaml.CSafeLoader,), {})
    for tag in (None, "tag:yaml.org,2002:timestamp", "tag:yaml.org,2002:value"):
        loader.add_constructor(tag, untagged)
    return loader


def _check_bounds(data: bytes) -> None:
    """The C loader overflows its stack on deep nesting, and aliases can multiply a few lines into billions."""
    import yaml

    aliased = 0
    open_collections: list[tuple[str | None, int]] = []
    sizes: dict[str | None, int] = {}
    for nodes, event in enumerate(yaml.parse(data, yaml.CSafeLoader)):
        if isinstance(event, yaml.CollectionStartEvent):
            open_collections.append((event.anchor, nodes + aliased))
            if len(open_collections) > limits.NESTING:
                raise limits.too_deep()
        elif isinstance(event, yaml.CollectionEndEvent):
            anchor, start = open_collections.pop()
            sizes[anchor] = nodes + aliased - start
        elif isinstance(event, yaml.AliasEvent) and (aliased := aliased + sizes.get(event.anchor, 1)) > _ALIASED_NODES:
            raise limits.LimitError(f"YAML aliases expand past the limit of {_ALIASED_NODES:,} values")


def load_inspect_archive(archive: zipfile.ZipFile) -> Json | None:
    """The log that the archive holds, with its samples read one at a time. A run that crashed has no header."""
    names = archive.namelist()
    header = next((name for name in ("header.json", "_journal/start.json") if name in names), None)
    if header is None:
        return None
    samples = sorted({name for name in names if name.startswith("samples/") and name.endswith(".json")}, key=_by_epoch)
    return as_dict(_member(archive, header)) | {"samples": (as_dict(_member(archive, name)) for name in samples)}


def _by_epoch(name: str) -> list[str]:
    sample, _, epoch = name.rpartition("_epoch_")
    return [in_natural_order(epoch), in_natural_order(sample)]


def _member(archive: zipfile.ZipFile, name: str) -> Any:
    entry = archive.getinfo(name)
    if entry.compress_type == _ZSTANDARD:
        entry.compress_type, entry.file_size = zipfile.ZIP_STORED, entry.compress_size
        del entry.CRC  # which is of the decompressed bytes
    with archive.open(entry) as member:
        stream: BinaryIO = decompressed(cast(io.BufferedReader, member))
        return loads(read_at_most(stream, limits.RECORD_BYTES, name))
