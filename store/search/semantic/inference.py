"""Runs an ONNX model on text. Every search is a new process, so loading is most of the cost."""

import os
from contextlib import suppress
from threading import Thread
from typing import TYPE_CHECKING, Any, TypeAlias

from platformdirs import user_cache_dir
from tokenizers import Tokenizer, Truncation

from memtui.store.debug import tolerating
from memtui.store.errors import Refusal
from memtui.store.text.plain import digest

if TYPE_CHECKING:
    import numpy as np
    from numpy.typing import NDArray

Vector: TypeAlias = "NDArray[np.float32]"

_MOST_TOKENS = 256


class Model:
    """An ONNX model with its tokeniser: an embedder, or a cross-encoder for reranking."""

    def __init__(self, weights: str, tokenizer: str) -> None:
        # Compiling a vocabulary releases the GIL, so it hides behind the import of the runtime.
        compiling = Thread(target=self._compile, args=(tokenizer,))
        compiling.start()
        try:
            self._session = _session(weights)
        except Exception as error:  # The runtime has no exception of its own to catch.
            raise Refusal(f"the model at {weights} cannot be loaded ({error})") from None
        finally:
            compiling.join()
        if isinstance(self._tokenizer, Exception):
            raise Refusal(f"{tokenizer} cannot be loaded ({self._tokenizer})")
        self._inputs = [wanted.name for wanted in self._session.get_inputs()]

    def vector(self, text: str) -> Vector:
        """Return the text's embedding, scaled to length 1.

        Texts go one at a time: in a quantised model, a batch's other texts would change the result.
        """
        mean = self._run(text).mean(axis=0)
        unit: Vector = mean / (float(mean @ mean) ** 0.5 or 1)
        return unit

    def relevance(self, query: str, text: str) -> float:
        """Score how well the text answers the query. The model must be a cross-encoder."""
        return float(self._run(query, text).flat[0])

    def _compile(self, path: str) -> None:
        try:
            self._tokenizer: Any = Tokenizer.from_file(path).compile()
        except Exception as error:
            self._tokenizer = error

    def _run(self, *texts: str) -> Any:
        import numpy as np

        clean = [text.encode(errors="replace").decode() for text in texts]
        encoded = self._tokenizer.encode(
            clean if len(clean) > 1 else clean[0], padding=None, truncation=Truncation(_MOST_TOKENS)
        )
        given = {
            "input_ids": encoded.ids,
            "attention_mask": encoded.attention_mask,
            "token_type_ids": encoded.type_ids,
        }
        inputs = {name: np.array([given[name]], np.int64) for name in self._inputs}
        return self._session.run(None, inputs)[0][0]


def _session(weights: str) -> Any:
    """Load the model, from an optimised copy in the user's cache if one can be had or made.

    The copy is mapped in a tenth of the time.
    """
    import onnxruntime

    stat = os.stat(weights)
    source = f"{os.path.realpath(weights)} {stat.st_size} {stat.st_mtime_ns}"
    name = f"{digest(os.fsencode(source))}-{onnxruntime.__version__}.ort"
    copy = os.path.join(user_cache_dir("memtui"), name)
    with tolerating(Exception):  # There is none yet, or it is damaged.
        return _opened(copy)
    with tolerating(Exception):  # The cache may be read-only, or full.
        os.makedirs(os.path.dirname(copy), exist_ok=True)
        staged = f"{copy}.{os.getpid()}.ort"
        try:
            _opened(weights, save_as=staged)
            os.replace(staged, copy)
        finally:
            with suppress(FileNotFoundError):
                os.remove(staged)
        return _opened(copy)
    return _opened(weights)


def _opened(path: str, save_as: str = "") -> Any:
    import onnxruntime

    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads, options.log_severity_level = 1, 4
    # The next level would tie the copy to this processor.
    options.graph_optimization_level = onnxruntime.GraphOptimizationLevel.ORT_ENABLE_EXTENDED
    if save_as:
        options.optimized_model_filepath = save_as
    elif path.endswith(".ort"):
        options.graph_optimization_level = onnxruntime.GraphOptimizationLevel.ORT_DISABLE_ALL
        options.add_session_config_entry("session.use_memory_mapped_ort_model", "1")
        options.add_session_config_entry("session.use_ort_model_bytes_for_initializers", "1")
    return onnxruntime.InferenceSession(path, options, ["CPUExecutionProvider"])
