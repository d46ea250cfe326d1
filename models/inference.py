"""Runs an ONNX network on one core with OpenVINO."""

import sys
from functools import cache, lru_cache
from typing import Any

from castlist.models.arrays import Floats
from castlist.models.settings import Precision

SHAPES_KEPT = 6


@cache
def _core() -> Any:
    # Importing openvino also imports its converter, and with it a telemetry client. This blocks both.
    sys.modules.setdefault("openvino.tools.ovc", None)  # type: ignore[arg-type]
    import openvino

    return openvino.Core()


def fastest_precision() -> Precision:
    return "bf16" if "BF16" in _core().get_property("CPU", "OPTIMIZATION_CAPABILITIES") else "f32"


class Network:
    """Compiled once for each input shape: fixed shapes are faster, and CAM++ is unreliable with free ones."""

    def __init__(self, path: str, precision: Precision) -> None:
        self._path = path
        self._config = {"INFERENCE_NUM_THREADS": 1, "INFERENCE_PRECISION_HINT": precision, "ENABLE_CPU_PINNING": False}
        self._request = lru_cache(SHAPES_KEPT)(self._compile)

    def _compile(self, shape: tuple[int, ...]) -> Any:
        model = _core().read_model(self._path)
        model.reshape({0: list(shape)})
        return _core().compile_model(model, "CPU", self._config).create_infer_request()

    def __call__(self, batch: Floats) -> list[Floats]:
        return list(self._request(batch.shape).infer({0: batch}, share_inputs=True).to_tuple())
