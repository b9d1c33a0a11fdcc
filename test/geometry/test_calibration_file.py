import tarfile

import pytest
from faults import OST_YAML

from deepwl_ros import Camera, InputError
from deepwl_ros.geometry.calibration_file import CalibrationFile

SIZE = (480, 360)
CAMERA = Camera(SIZE, (343, 343), (240, 180), "plumb_bob", (-0.01, 0, 1e-5))


def written(tmp_path, text, name="ost.yaml", encoding="utf-8"):
    (tmp_path / name).write_bytes(text.encode(encoding))
    return tmp_path / name


@pytest.mark.parametrize(
    ("text", "encoding"),
    [
        (OST_YAML, "utf-8"),
        (OST_YAML.replace("\n", "\r\n"), "utf-8-sig"),
        (OST_YAML, "utf-16"),
        (OST_YAML.replace("0.000010", "1e-05"), "utf-8"),
        (OST_YAML.replace("distortion_model: plumb_bob\n", ""), "utf-8"),
        (OST_YAML.partition("rectification")[0], "utf-8"),
    ],
)
def test_a_file_gives_its_camera_however_it_was_saved(tmp_path, text, encoding):
    file = CalibrationFile.read(written(tmp_path, text, encoding=encoding))
    assert file.camera(SIZE, rectified=False).uncropped == CAMERA


def test_rectified_frames_use_the_projection_and_another_size_is_refused(tmp_path):
    file = CalibrationFile.read(written(tmp_path, OST_YAML))
    assert file.camera(SIZE, rectified=True).uncropped == Camera(SIZE, (340, 341), (240, 180))
    with pytest.raises(InputError, match="describes 480x360 frames, but they are 960x720"):
        file.camera((960, 720), rectified=False)


def test_the_calibrators_archive_is_read_as_it_is(tmp_path):
    def archive(name):
        with tarfile.open(tmp_path / "calibrationdata.tar.gz", "w:gz") as packed:
            packed.add(written(tmp_path, OST_YAML, name), name)
        return tmp_path / "calibrationdata.tar.gz"

    assert CalibrationFile.read(archive("ost.yaml")).raw.uncropped == CAMERA
    with pytest.raises(InputError, match="one camera's"):
        CalibrationFile.read(archive("left.yaml"))
    with pytest.raises(InputError, match="damaged"):
        CalibrationFile.read(written(tmp_path, "junk", "cut.tar.gz"))


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("", "no camera_matrix"),
        ("[image]\n\nwidth\n480\n", "give the ost.yaml"),
        (OST_YAML.replace("  rows", "\trows"), "not YAML at line 5"),
        (OST_YAML.replace("-0.010000", "-0,010000"), "decimals with a point"),
        (OST_YAML.replace("343.", "0."), "not calibrated"),
        (OST_YAML.replace("240.", "x"), "list of numbers"),
        (OST_YAML.replace("image_width", "width"), "image_width is missing"),
        (OST_YAML.replace("plumb_bob", "omni"), "distortion_model is 'omni'"),
    ],
)
def test_a_bad_file_is_named_with_its_cause(tmp_path, text, cause):
    with pytest.raises(InputError, match=f"ost.yaml.*{cause}"):
        CalibrationFile.read(written(tmp_path, text))
