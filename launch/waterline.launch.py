"""Start the waterline node and, if `bag` is given, play that recording into it."""

from launch import LaunchDescription
from launch.actions import DeclareLaunchArgument, OpaqueFunction
from launch.conditions import IfCondition
from launch_ros.actions import Node
from launch_ros.substitutions import FindPackageShare


def _stop_if_failed(event, context):
    # `ros2 launch` exits non-zero only for an exception of its own.
    # Status 1 is a refused set-up, which starting again would not mend.
    if event.returncode == 1 and not context.is_shutdown:
        raise RuntimeError(f"{event.process_name} failed; its message is above")


def _nodes(context):
    given = context.launch_configurations
    shared = {
        "package": "deepwl_ros",
        "namespace": given["namespace"] or None,
        "remappings": [
            ("camera/image_raw", given["image"]),
            ("imu/data", given["imu"]),
            ("waterline/scan_frd", given["scan_frd"]),
        ],
        "output": "screen",
        "on_exit": _stop_if_failed,
    }
    # Passed as an argument: launch_ros would go on with the defaults if the file were missing.
    waterline = Node(
        executable="waterline_node",
        ros_arguments=[
            "--params-file",
            given["params_file"],
            "-p",
            f"use_sim_time:={given['use_sim_time']}",
        ],
        respawn=True,
        respawn_delay=1.0,
        **shared,
    )
    if not given["bag"]:
        return [waterline]
    replay = ["replay", given["bag"]]
    for name, option in (("bag_topic", "--topic"), ("bag_imu", "--imu-topic")):
        replay += [option, given[name]] if given[name] else []
    for name, flag in (("bag_wait", "--wait"), ("use_sim_time", "--clock")):
        replay += [flag] if IfCondition(given[name]).evaluate(context) else []
    return [waterline, Node(executable="deepwl", arguments=replay, **shared)]


def generate_launch_description():
    defaults = [FindPackageShare("deepwl_ros"), "/config/waterline.yaml"]
    arguments = [
        ("image", "camera/image_raw", "The camera's topic. Its /compressed form is found too."),
        ("imu", "imu/data", "The IMU's topic, for metres."),
        ("scan_frd", "waterline/scan_frd", "Where the clockwise scan goes: /mavros/obstacle/send."),
        ("params_file", defaults, "The node's parameters."),
        ("namespace", "", "A namespace for the node and its topics."),
        ("use_sim_time", "false", "Whether the node's clock follows /clock."),
        ("bag", "", "A bag, a video or pictures to play as the camera."),
        ("bag_topic", "", "The bag's image topic, if it has several."),
        ("bag_imu", "", "The bag's IMU topic, if it has several."),
        ("bag_wait", "false", "Wait for each result, rather than keep the recorded pace."),
    ]
    declarations = [
        DeclareLaunchArgument(name, default_value=default, description=description)
        for name, default, description in arguments
    ]
    return LaunchDescription([*declarations, OpaqueFunction(function=_nodes)])
