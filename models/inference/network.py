"""Runs an ONNX network on one core."""

import hashlib
import io
from functools import cached_property, lru_cache
from pathlib import Path
from typing import Any

import numpy as np

from castlist.models.arrays import Floats, Pixels
from castlist.models.inference import int8
from castlist.models.inference.cache import remembered
from castlist.models.inference.campplus import in_parts
from castlist.models.inference.engine import core, openvino
from castlist.models.inference.yunet import in_one_table
from castlist.models.settings import Precision

SHAPES_KEPT = 6
REWRITES = {"voice_embedder": in_parts, "face_detector": in_one_table}  # by role; each changes a graph in place


class Network:
    """Compiled once for each input shape: fixed shapes are faster, and CAM++ is unreliable with free ones."""

    def __init__(self, path: str, precision: Precision, role: str | None = None) -> None:
        """With no `role`, the file is run as it is."""
        self._path, self._precision, self._role = path, precision, role
        self._request = lru_cache(SHAPES_KEPT)(self._load)

    def __call__(self, batch: Floats | Pixels) -> Floats:
        """The first output."""
        request = self._request(batch.shape)
        request.get_input_tensor(0).data[:] = batch
        output: Floats = request.infer()[0]
        return output

    def graph(self, shape: tuple[int, ...]) -> Any:
        """The network for inputs of this shape, in floating point, with its constants folded."""
        model = core().read_model(self._path)
        for unread in model.get_parameters()[1:]:  # SFace also lists its weights as inputs
            if not unread.output(0).get_target_inputs():
                model.remove_parameter(unread)
        if self._role in REWRITES:
            REWRITES[self._role](model)
        model.reshape({0: list(shape)})
        passes = openvino().passes.Manager()
        passes.register_pass(openvino().passes.ConstantFolding())
        passes.run_passes(model)
        return model

    @cached_property
    def _sha256(self) -> str:
        with Path(self._path).open("rb") as file:
            return hashlib.file_digest(file, "sha256").hexdigest()

    def _load(self, shape: tuple[int, ...]) -> Any:
        floats = "bf16" if self._precision == "bf16" else "f32"

        # The engine's own account of the processor tells bf16 and AMX, which OpenCV does not know.
        processor = [core().get_property("CPU", name) for name in ("FULL_DEVICE_NAME", "OPTIMIZATION_CAPABILITIES")]
        key = self._sha256, self._role, shape, self._precision, processor
        if exported := remembered(key, lambda: _exported(self._in_precision(shape), floats)):
            return core().import_model(io.BytesIO(exported), "CPU", _config(floats)).create_infer_request()
        return compiled(self._in_precision(shape), floats)

    def _in_precision(self, shape: tuple[int, ...]) -> Any:
        model = self.graph(shape)
        if self._precision == "int8":
            with np.load(int8.RANGES) as ranges:
                int8.quantise(model, ranges)
        return model


def _exported(model: Any, floats: str) -> bytes:
    """Empty for a network with LSTMs, since OpenVINO cannot read their int8 form back."""
    exported = io.BytesIO()
    if not any(layer.get_type_name() == "LSTMSequence" for layer in model.get_ops()):
        core().compile_model(model, "CPU", _config(floats)).export_model(exported)
    return exported.getvalue()


def compiled(model: Any, floats: str) -> Any:
    return core().compile_model(model, "CPU", _config(floats)).create_infer_request()


def _config(floats: str) -> dict[str, object]:
    return {"INFERENCE_NUM_THREADS": 1, "INFERENCE_PRECISION_HINT": floats, "ENABLE_CPU_PINNING": False}
