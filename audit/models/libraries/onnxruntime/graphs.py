"""What an ONNX graph says of its files, its inputs and its classes."""

from collections.abc import Iterator, Mapping
from typing import Any

from audit.models.libraries.onnxruntime import LIBRARY

_UNCHANGED = ("Identity", "Cast", "Reshape", "Flatten")  # operators that leave each column where it is
Cell = tuple[str, int]  # an input's name, and a column of it


def _onnx() -> Any:
    return LIBRARY.imported("An ONNX model", "onnx")


def parsed(content: bytes) -> Any:
    return _onnx().ModelProto.FromString(content)


def _external_tensors(message: Any) -> Iterator[tuple[Any, dict[str, str]]]:
    """Wherever they are nested, each with its file's location, offset and length."""
    if isinstance(message, _onnx().TensorProto):
        if message.data_location == message.EXTERNAL:
            yield message, {entry.key: entry.value for entry in message.external_data}
        return
    for field, value in message.ListFields():
        if field.message_type:
            for part in [value] if hasattr(value, "ListFields") else value:
                yield from _external_tensors(part)


def external_files(model: Any) -> list[str]:
    return sorted({place["location"] for _, place in _external_tensors(model)})


def take_in(model: Any, files: Mapping[str, bytes]) -> None:
    """Moves the files' data into the graph, so that onnxruntime opens nothing that wasn't hashed."""
    for tensor, place in list(_external_tensors(model)):
        content, start = files[place["location"]], int(place.get("offset", 0))
        tensor.raw_data = content[start : start + int(place.get("length", len(content)))]
        tensor.ClearField("external_data")
        tensor.ClearField("data_location")


def used_inputs(graph: Any) -> set[str]:
    """The names of all the values that some node reads."""
    names = {output.name for output in graph.output}
    for node in graph.node:
        names.update(node.input)
        for attribute in node.attribute:
            if attribute.HasField("g"):
                names |= used_inputs(attribute.g)
    return names


def classes(graph: Any, output: str) -> list[Any]:
    """The labels that the nodes behind this output choose among; empty if they don't list them."""
    makers = {name: node for node in graph.node for name in node.output}
    while node := makers.pop(output, None):
        for name, labels in _attributes(node).items():
            if name.startswith("classlabels_") and labels:
                return labels
        if node.op_type == "ArrayFeatureExtractor":  # it picks from the labels by an ArgMax
            return _constant(graph, node.input[0])
        if node.op_type not in _UNCHANGED:
            break
        output = node.input[0]
    return []


def levels(graph: Any, widths: Mapping[str, int]) -> dict[Cell, list[Any]]:
    """The levels of each input column that goes unchanged into a one-hot encoder, and into nothing else."""
    cells = {name: [(name, at) for at in range(width)] for name, width in widths.items()}
    found: dict[Cell, list[Any]] = {}
    other_uses: set[Cell] = set()
    for node in graph.node:
        sources, settings = [cells[name] for name in node.input if name in cells], _attributes(node)
        if not sources:
            continue
        columns = [cell for source in sources for cell in source]
        by_column = settings.get("axis") in (1, -1) or node.op_type == "ArrayFeatureExtractor"
        picks = node.op_type in ("Gather", "ArrayFeatureExtractor") and _constant(graph, node.input[1])
        joins = node.op_type == "Concat" and by_column and len(sources) == len(node.input)
        if joins or node.op_type in ("Identity", "Cast"):
            cells[node.output[0]] = columns
        elif picks and by_column and all(-len(columns) <= at < len(columns) for at in picks):
            cells[node.output[0]] = [columns[at] for at in picks]
        elif node.op_type == "OneHotEncoder" and len(columns) == 1:
            found.setdefault(columns[0], []).extend(settings.get("cats_strings") or settings["cats_int64s"])
        else:
            other_uses.update(columns)
    return {cell: list(dict.fromkeys(known)) for cell, known in found.items() if cell not in other_uses}


def _attributes(node: Any) -> dict[str, Any]:
    """Those that are a whole number, or a list of whole numbers or of texts."""
    return {
        each.name: each.i
        if each.type == each.INT
        else [*each.ints, *(text.decode() for text in each.strings)]
        for each in node.attribute
        if each.type == each.INT or each.name.startswith(("classlabels_", "cats_"))
    }


def _constant(graph: Any, name: str) -> list[Any]:
    tensor = next((each for each in graph.initializer if each.name == name), None)
    return [] if tensor is None else _onnx().numpy_helper.to_array(tensor).ravel().tolist()
