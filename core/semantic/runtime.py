"""Opens a tokenizer and an ONNX graph, quietly and on one thread."""

import os
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from .files import SemanticError, require_extra


@contextmanager
def explaining(fault: str) -> Iterator[None]:
    try:
        yield
    except SemanticError:
        raise
    except Exception as error:  # the libraries have no base class for their errors
        raise SemanticError(f"{fault}: {first_line(error)}") from error


def first_line(error: Exception) -> str:
    return str(error).strip().partition("\n")[0][:200] or type(error).__name__


def open_tokenizer(path: Path) -> Callable[[str], list[int]]:
    """Returns the function from a text to its tokens, with the model's marks at either end."""
    require_extra()
    import tokenizers

    tokenizer = tokenizers.Tokenizer.from_file(str(path))
    tokenizer.padding = tokenizer.truncation = None
    compiled = tokenizer.compile()
    return lambda text: list(compiled.encode(text).ids)


def open_graph(path: Path, weights: Mapping[str, Any] | None = None) -> Any:
    """Returns a session. `weights` are the arrays that the graph names but doesn't hold."""
    require_extra()
    # Unless told before it is imported, ONNX Runtime reports its use to Microsoft.
    os.environ["ORT_DISABLE_TELEMETRY"] = "1"
    import onnxruntime

    onnxruntime.disable_telemetry_events()
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = 1  # the person's own work has the other cores
    options.log_severity_level = 4  # its messages would land on the app's screen
    values = [*map(onnxruntime.OrtValue.ortvalue_from_numpy, (weights or {}).values())]
    if weights:
        options.add_external_initializers([*weights], values)
    return onnxruntime.InferenceSession(str(path), options, providers=["CPUExecutionProvider"])
