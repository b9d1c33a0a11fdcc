import pytest
from support import ROOT

from deepwl_ros import InputError, Settings
from deepwl_ros.core.parameter_names import settings_from
from deepwl_ros.io.parameter_file import addressed_to, node_named_in, read_parameter_file


def section(heading, *lines):
    return f"{heading}:\n  ros__parameters:\n" + "".join(f"    {line}\n" for line in lines)


HEIGHT = section("/**", "camera_height: 1.5")
SHIPPED = (ROOT / "config" / "waterline.yaml").read_text()


def read(tmp_path, text, node=None):
    path, warnings = tmp_path / "p.yaml", []
    path.write_bytes(text if isinstance(text, bytes) else text.encode())
    parameters = read_parameter_file(path)
    given = addressed_to(node or node_named_in(parameters), parameters, warnings.append)
    return settings_from(given, warnings.append), warnings


def test_the_shipped_file_gives_the_defaults_and_no_warning(tmp_path):
    assert read(tmp_path, SHIPPED) == (Settings(), [])


@pytest.mark.parametrize("node", [None, "/waterline"])
@pytest.mark.parametrize(
    "text",
    [
        HEIGHT.replace("\n", "\r\n").encode("utf-8-sig"),
        HEIGHT.encode("utf-16"),
        HEIGHT.replace(": 1.5", ":\t15e-1\t# metres"),
        HEIGHT + section("/**", "track: On"),
        HEIGHT + "---\n" + section("/**", "track: y"),
        section("/**", "camera_height: 2") + section("waterline", "camera_height: 1.5"),
        HEIGHT + section("/mavros/**", "fcu_url: serial") + section("lidar", "max_range: 8"),
        section("/**/waterline", "camera_height: 1.5"),
        section("/*", "camera_height: 1.5", "use_sim_time: true"),
        HEIGHT + section("lidar", "limits: [1.0, .inf]"),
    ],
)
def test_files_as_people_write_them(tmp_path, text, node):
    assert read(tmp_path, text, node) == (Settings(camera_height=1.5), [])


def test_of_a_repeated_name_the_last_wins_and_both_lines_are_named(tmp_path):
    text = section("/**", "camera_height: 0", "camera_height: 1.5")
    settings, (warning,) = read(tmp_path, text)
    assert settings.camera_height == 1.5 and "line 3" in warning and "line 4" in warning


def test_a_leading_zero_is_not_octal(tmp_path):
    assert read(tmp_path, section("/**", "camera_yaw: 045"))[0].camera_yaw == 45


@pytest.mark.parametrize("heading", ["/boat/waterline", "/boat/**", "boat/*"])
def test_the_commands_read_what_the_node_in_that_namespace_reads(tmp_path, heading):
    text = section("/**", "threads: 1") + section(heading, "camera_height: 1.5")
    expected = (Settings(threads=1, camera_height=1.5), [])
    assert read(tmp_path, text) == read(tmp_path, text, "/boat/waterline") == expected


def test_a_file_for_two_cameras_serves_each_node_but_no_command(tmp_path):
    text = section("/bow/waterline", "camera_yaw: 1") + section("/aft/waterline", "camera_yaw: 180")
    assert read(tmp_path, text, "/aft/waterline")[0].camera_yaw == 180
    with pytest.raises(InputError, match=r"several nodes \(/aft/waterline, /bow/waterline\)"):
        read(tmp_path, text)


def test_a_file_of_other_nodes_gives_the_defaults_and_says_so(tmp_path):
    settings, (warning,) = read(tmp_path, (ROOT / "config" / "nav2_costmap.yaml").read_text())
    assert settings == Settings() and "the defaults are used" in warning


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        (HEIGHT + "  camera_pitch: 5\n", "line 4 has no ros__parameters above it"),
        (HEIGHT + "camera_pitch: 5\n", "line 4 has no ros__parameters above it"),
        (HEIGHT + "   camera_pitch: 5\n", "not YAML at line 4"),
        (HEIGHT + "\tcamera_pitch: 5\n", "not YAML at line 4"),
        (HEIGHT + "    ignore_mask:\n", "line 4: ignore_mask has no value"),
        (HEIGHT + "    camera_x: &a 1\n    camera_y: *a\n", "line 5: ROS reads no .alias"),
        (HEIGHT + "    ignore_polygons: [[0, 1], [1, 1]]\n", "line 4: .* is a nested list"),
        (HEIGHT + "    theirs: [1, 2.5]\n", "line 4: theirs mixes types"),
        (HEIGHT + "    camera_x:\n      value: 1\n", "line 4: camera_x takes one value"),
        (HEIGHT + "    camera:\n      pitch: 5\n", "line 5: .* write camera_pitch"),
        (HEIGHT.replace(": 1.5", ":1.5"), "line 2: indent 'name: value' lines"),
        (HEIGHT.replace("__", "_"), "line 3 has no ros__parameters"),
        (HEIGHT.replace("/**", "my-boat"), "no valid node name"),
        ("ros__parameters:\n  camera_height: 1\n", "no valid node name"),
        (HEIGHT.replace("/**", "waterline_node"), r"head them with /\*\* or /waterline"),
        (section("boat", "camera_height: 1", "camera_pitch: 5"), "under /boat do not reach"),
        ((HEIGHT + "# 5\N{DEGREE SIGN}\n").encode("latin-1"), "save it as UTF-8"),
        (HEIGHT + "    base_frame: \u201chull\u201d\n", "line 4: base_frame has curly quotes"),
        (HEIGHT + "    camera_x: 1_0\n", "camera_x is '1_0'"),
        (HEIGHT + "    use_sim_time: 'true'\n", "line 4: use_sim_time must be true or false"),
        (HEIGHT + "    '': 1\n", "line 4 has no name"),
        ("boat:\n  /**:\n    ros__parameters:\n      camera_x: 1\n", "no valid node name"),
        (HEIGHT + "---\n", "ends with a --- line"),
        ("# nothing\n", "is empty"),
    ],
)
def test_a_file_that_cannot_be_read_as_meant_is_refused_with_the_cause(tmp_path, text, cause):
    with pytest.raises(InputError, match=cause):
        read(tmp_path, text)
