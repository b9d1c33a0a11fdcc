import onnx
import pytest
from support import ROOT, with_metadata

from deepwl_ros import Detector, InputError

SCOUT = ROOT / "models" / "scout.onnx"
REFINER = ROOT / "models" / "wldetectnet_guided.onnx"


def test_each_kind_of_bad_model_is_named(tmp_path):
    (tmp_path / "cut.onnx").write_bytes(REFINER.read_bytes()[:5000])
    (tmp_path / "empty.onnx").touch()
    causes = {
        tmp_path / "absent.onnx": "No such file",
        tmp_path / "cut.onnx": "corrupt",
        tmp_path / "empty.onnx": "corrupt",
        SCOUT: "is a scout, not a WLdetectNet",
        with_metadata(REFINER, tmp_path / "foreign.onnx", {}): "no deepwl metadata",
        with_metadata(REFINER, tmp_path / "new.onnx", {"deepwl": '{"format": 2}'}): "upgrade",
    }
    for path, cause in causes.items():
        with pytest.raises(InputError, match=f"{path.name}.*{cause}"):
            Detector(detect_model=path)


@pytest.mark.parametrize("provider", ["cuda", "tensorrt"])
def test_a_missing_gpu_is_an_error_and_not_a_quiet_cpu_run(provider):
    with pytest.raises(InputError, match=f"provider {provider}"):
        Detector(provider=provider)


@pytest.mark.parametrize(
    "path", sorted((ROOT / "models").glob("*.onnx")), ids=lambda path: path.stem
)
def test_shipped_models_are_portable(path):
    model = onnx.load(path)
    assert model.ir_version <= 8
    assert [(each.domain, each.version) for each in model.opset_import] == [("", 17)]
