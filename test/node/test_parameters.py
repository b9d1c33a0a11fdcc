import subprocess
from dataclasses import asdict

from nodes import call, start
from rcl_interfaces.srv import GetParameters, SetParameters
from rclpy.parameter import Parameter, parameter_dict_from_yaml_file, parameter_value_to_python
from support import ROOT, refusal

from deepwl_ros import Settings
from deepwl_ros.tools.ros.rig import node_command, stay_on_this_machine

SECTION = "/**:\n  ros__parameters:\n"


def settings_of(rig):
    names = list(asdict(Settings()))
    values = call(rig, GetParameters, "get_parameters", names=names).values
    return Settings(**dict(zip(names, map(parameter_value_to_python, values), strict=True)))


def test_the_last_value_wins_and_the_shipped_file_then_loads_live(tmp_path):
    """ROS alone would keep the whole numbers."""
    (tmp_path / "p.yaml").write_text(
        f"{SECTION}    camera_x: 0\n    camera_x: 1.5\n    base_frame_id: hull\n"
        f"{SECTION}    camera_y: 2\n    camera_yaw: 045\n    plugins: []\n"
    )
    arguments = ("--params-file", str(tmp_path / "p.yaml"), "-p", "waterline:camera_y:=0.5")
    with start(*arguments, stderr=subprocess.PIPE, text=True) as rig:
        assert settings_of(rig) == Settings(camera_x=1.5, camera_y=0.5, camera_yaw=45)

        # What `ros2 param load` sends.
        shipped = parameter_dict_from_yaml_file(str(ROOT / "config" / "waterline.yaml"), True)
        late = Parameter("autostart", value=False).to_parameter_msg()
        answer = call(rig, SetParameters, "set_parameters", parameters=[*shipped.values(), late])
        *loaded, refused = answer.results
        assert [each.reason for each in loaded if not each.successful] == []
        assert not refused.successful and "restart the node" in refused.reason
        assert settings_of(rig) == Settings()

        rig.process.terminate()
        assert "no such parameter: base_frame_id" in rig.process.communicate(timeout=60)[1]


def test_the_node_and_the_commands_refuse_a_file_in_the_same_words(tmp_path):
    stay_on_this_machine()
    path = tmp_path / "p.yaml"
    for last, cause in (("  camera_x: 1", "line 4"), ("    camera_tilt: 5", "write camera_pitch")):
        path.write_text(f"{SECTION}    camera_height: 1\n{last}\n")
        by_node = refusal(*node_command("--params-file", path)).removeprefix("waterline_node: ")
        assert cause in by_node
        assert refusal("deepwl", "detect", tmp_path, "--params-file", path) == f"deepwl: {by_node}"
