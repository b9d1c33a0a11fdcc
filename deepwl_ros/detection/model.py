"""Exported networks: ONNX files that describe themselves in their metadata."""

import json
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
import onnxruntime

from deepwl_ros.core.errors import InputError
from deepwl_ros.core.imaging import Array, resize
from deepwl_ros.core.settings import Settings

FORMAT_VERSION = 1
METADATA_KEY = "deepwl"
SHIPPED_MODELS = Path(__file__).parent.parent / "models"
PROVIDERS = {
    "cpu": "CPUExecutionProvider",
    "cuda": "CUDAExecutionProvider",
    "tensorrt": "TensorrtExecutionProvider",
}


def open_session(model: bytes | str, settings: Settings) -> Any:
    provider = PROVIDERS[settings.provider]
    missing = InputError(
        f"provider {settings.provider} does not start in this ONNX Runtime; "
        "install onnxruntime-gpu and its NVIDIA libraries, or use cpu"
    )
    if provider not in onnxruntime.get_available_providers():
        raise missing
    options = onnxruntime.SessionOptions()
    # A stated count also stops ONNX Runtime from pinning threads, which fails in containers.
    options.intra_op_num_threads = settings.threads
    options.inter_op_num_threads = 1
    options.add_session_config_entry("session.intra_op.allow_spinning", "0")
    # The batch size changes with each frame, and each size would keep a memory plan of its own.
    options.enable_mem_pattern = False
    options.log_severity_level = 4
    # TensorRT leaves to CUDA what it cannot run itself.
    providers = [provider, PROVIDERS["cuda"]] if settings.provider == "tensorrt" else [provider]
    session = onnxruntime.InferenceSession(model, options, providers=providers)
    if provider not in session.get_providers():
        raise missing
    session.disable_fallback()
    return session


def _open_model(
    path: Path, kind: str, keys: list[str], settings: Settings
) -> tuple[Any, dict[str, Any]]:
    """The session, and its metadata, which must hold `keys`."""
    way_out = "name a file made by `deepwl export`, or none for the shipped model"
    try:
        # Opened here for the system's own error. ONNX Runtime gets the name, as it keeps any bytes.
        with path.open("rb") as file:
            session = open_session(file.name, settings)
    except OSError as error:
        raise InputError(f"cannot read model {path}: {error.strerror}; {way_out}") from error
    except InputError:
        raise
    except Exception as error:  # ONNX Runtime's errors share no base class
        raise InputError(f"{path} is corrupt or not an ONNX model; {way_out}") from error
    try:
        metadata = json.loads(session.get_modelmeta().custom_metadata_map[METADATA_KEY])
        if metadata["format"] > FORMAT_VERSION:
            raise InputError(f"{path} has model format {metadata['format']}; upgrade deepwl_ros")
        if metadata["kind"] != kind:
            raise InputError(f"{path} is a {metadata['kind']}, not a {kind}; {way_out}")
        return session, metadata | {key: metadata[key] for key in keys}
    except (KeyError, TypeError, json.JSONDecodeError) as error:
        raise InputError(f"{path} has no deepwl metadata; {way_out}") from error


class ScoutModel:
    def __init__(self, settings: Settings) -> None:
        self.path = Path(settings.scout_model or SHIPPED_MODELS / "scout.onnx").expanduser()
        self._session, self.metadata = _open_model(self.path, "scout", ["input_size"], settings)
        self.input_size: tuple[int, int] = tuple(self.metadata["input_size"])

    def water_logits(self, image: Array) -> Array:
        """A coarse map of the whole image, positive where there is water."""
        (logits,) = self._session.run(None, {"pixels": resize(image, self.input_size)[None]})
        return np.asarray(logits[0, 0])


@dataclass(frozen=True)
class PatchPredictions:
    """What WLdetectNet says of N peepholes."""

    crossing: Array  # (N,): the chance that the waterline crosses the recognizing field
    # Where, as (N, cells, cells) over that field. A plain classifier does not say.
    water: Array | None = None  # logits
    nearness: Array | None = None  # the chance that a crossing line is near the cell


@dataclass(frozen=True)
class Calibration:
    """Platt's scaling, from WLdetectNet's trust to the share of such points that are right."""

    slope: float = 1.0
    offset: float = 0.0

    def apply(self, trust: Array) -> Array:
        return np.asarray(logistic(self.slope * logit(trust) + self.offset), np.float32)


def logistic(logits: Array) -> Array:
    """The inverse of `logit`, in a form that cannot overflow."""
    return np.asarray(np.exp(-np.logaddexp(0, -logits)))


def logit(chances: Array) -> Array:
    chances = chances.clip(1e-4, 1 - 1e-4)
    return np.asarray(np.log(chances / (1 - chances)))


class WLdetectNetModel:
    def __init__(self, settings: Settings) -> None:
        shipped = SHIPPED_MODELS / f"wldetectnet_{settings.search}.onnx"
        self.path = Path(settings.detect_model or shipped).expanduser()
        keys = ["observing_field", "recognizing_field", "stride", "threshold", "batch_limit"]
        self._session, self.metadata = _open_model(self.path, "WLdetectNet", keys, settings)
        self.observing_field: int = self.metadata["observing_field"]
        self.recognizing_field: int = self.metadata["recognizing_field"]
        self.stride: float = self.metadata["stride"]
        self.threshold: float = self.metadata["threshold"]
        self.batch_limit: int = self.metadata["batch_limit"]
        self.calibration = Calibration(**self.metadata.get("calibration", {}))
        self.takes_evidence = len(self._session.get_inputs()) == 2

    def predict(self, patches: Array, evidence: Array | None) -> PatchPredictions:
        inputs = (
            {"pixels": patches} if evidence is None else {"pixels": patches, "evidence": evidence}
        )
        return PatchPredictions(*self._session.run(None, inputs))
