"""Runs the embedding model."""

import os
import threading
from functools import lru_cache
from pathlib import Path

from ...paths import Home
from .files import TOKENIZER, WEIGHTS, SemanticError, model_folder, require_extra

MOST_TOKENS = 128  # as the model was trained
READ_CHARACTERS = 1000
REMEMBERED = 2000


class Model:
    """The embedding model in a folder. Threads may share one."""

    def __init__(self, folder: Path) -> None:
        require_extra()
        # Unless told before it is imported, ONNX Runtime reports its use to Microsoft.
        os.environ["ORT_DISABLE_TELEMETRY"] = "1"
        try:
            import onnxruntime
            import tokenizers

            onnxruntime.disable_telemetry_events()
            tokenizer = tokenizers.Tokenizer.from_file(str(folder / TOKENIZER))
            tokenizer.padding = tokenizer.truncation = None
            self._tokenizer = tokenizer.compile()
            options = onnxruntime.SessionOptions()
            options.intra_op_num_threads = 1  # the person's own work has the other cores
            options.log_severity_level = 4  # its messages would land on the app's screen
            self._session = onnxruntime.InferenceSession(
                str(folder / WEIGHTS), options, providers=["CPUExecutionProvider"]
            )
        except Exception as error:  # neither library has a base class for its errors
            raise SemanticError(f"The model can't be loaded: {first_line(error)}") from error
        self._inputs = [wanted.name for wanted in self._session.get_inputs()]
        self.embed = lru_cache(REMEMBERED)(self._embed)

    def _embed(self, text: str) -> bytes:
        """Returns a text's vector, as signed bytes.

        One text at a time: a quantized model scales by the batch, so company would change a vector.
        """
        import numpy

        try:
            tokens = list(self._tokenizer.encode(text[:READ_CHARACTERS]).ids)
            ids = numpy.array([[*tokens[:-1][: MOST_TOKENS - 1], tokens[-1]]], dtype=numpy.int64)
            given = {"input_ids": ids, "attention_mask": ids * 0 + 1, "token_type_ids": ids * 0}
            states = self._session.run(None, {name: given[name] for name in self._inputs})[0]
            mean = states[0].mean(axis=0)
            return bytes((mean * (127 / abs(mean).max())).round().astype(numpy.int8).tobytes())
        except Exception as error:
            raise SemanticError(f"The model can't be run: {first_line(error)}") from error


_loading = threading.Lock()
_loaded: dict[int, Model] = {}


def model_in(home: Home, fingerprint: int) -> Model:
    """Returns the model, which is loaded once, and again if the person changes it."""
    with _loading:
        if fingerprint not in _loaded:
            _loaded.clear()
            _loaded[fingerprint] = Model(model_folder(home))
        return _loaded[fingerprint]


def first_line(error: Exception) -> str:
    return str(error).strip().partition("\n")[0][:200] or type(error).__name__
