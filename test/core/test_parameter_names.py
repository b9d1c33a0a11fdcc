import pytest

from deepwl_ros import InputError, Settings
from deepwl_ros.core.parameter_names import NAMES, Parameter, settings_from


def read(heading="/**", **values):
    warnings = []
    parameters = [Parameter(name, value, "here", heading) for name, value in values.items()]
    return settings_from(parameters, warnings.append), warnings


@pytest.mark.parametrize(
    ("name", "meant"),
    [
        ("camera_z", "camera_height"),
        ("camera_tilt", "camera_pitch"),
        ("camera_pan", "camera_yaw"),
        ("camera_hieght", "camera_height"),
        ("camera_ywa", "camera_yaw"),
        ("camera_rol", "camera_roll"),
        ("cameraHeight", "camera_height"),
        ("camera-height", "camera_height"),
        ("camera.height", "camera_height"),
        ("cameraheight", "camera_height"),
        ("cameraheigth", "camera_height"),
        ("CAMERA_X", "camera_x"),
        ("cam_pitch", "camera_pitch"),
        ("camera_height_cm", "camera_height"),
        ("camera_tilt_deg", "camera_pitch"),
        ("sample_intervall", "sample_interval"),
        ("thread", "threads"),
    ],
)
def test_a_name_meant_for_one_of_ours_is_refused_with_that_name(name, meant):
    with pytest.raises(InputError, match=f"^here: there is no parameter {name}; write {meant}$"):
        read(**{name: 1.0})


@pytest.mark.parametrize("name", NAMES)
def test_two_swapped_letters_are_caught_in_every_name(name):
    swapped = name[0] + name[2] + name[1] + name[3:]
    if swapped == name:
        swapped = name[1] + name[0] + name[2:]
    with pytest.raises(InputError, match=f"write {name}$"):
        read(**{swapped: getattr(Settings, name)})


def test_other_nodes_names_are_reported_and_change_nothing():
    foreign = {
        **dict.fromkeys(["base_frame_id", "robot_base_frame", "base_link_frame"], "base_footprint"),
        **dict.fromkeys(["camera_name", "camera_frame", "camera_info_url", "odom_frame"], "bow"),
        **dict.fromkeys(["camera_fx", "camera_cy", "camera_fps", "camera_id", "min_range"], 3.0),
        **dict.fromkeys(["altitude", "latitude", "altitude_error", "base_weight"], 3.0),
        **dict.fromkeys(["range_max", "max_confidence", "num_threads", "laser.max_range"], 3.0),
        **dict.fromkeys(["trace", "tracks_topic", "respawn"], True),
    }
    settings, (warning,) = read(camera_height=1.0, use_sim_time=True, **foreign)
    assert settings == Settings(camera_height=1.0)
    assert warning.endswith(": " + ", ".join(foreign))


def test_a_synonym_beside_our_own_name_is_foreign_only_in_a_shared_section():
    settings, (warning,) = read(camera_pitch=5, camera_tilt=30)
    assert settings.camera_pitch == 5 and "camera_tilt" in warning
    for heading, pitch in (("/waterline", 5), ("/**", 0)):
        with pytest.raises(InputError, match="write camera_pitch"):
            read(heading, camera_pitch=pitch, camera_tilt=30)
