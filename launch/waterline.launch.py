"""Start the waterline node and, if `bag` is given, play that recording into it."""

from launch import LaunchDescription
from launch.actions import DeclareLaunchArgument, OpaqueFunction
from launch_ros.actions import Node
from launch_ros.substitutions import FindPackageShare


def _stop_if_failed(event, context):
    # `ros2 launch` exits non-zero only for an exception of its own.
    if event.returncode > 0 and not context.is_shutdown:
        raise RuntimeError(f"{event.process_name} failed; its message is above")


def _nodes(context):
    given = context.launch_configurations
    shared = {
        "package": "deepwl_ros",
        "namespace": given["namespace"] or None,
        "remappings": [("camera/image_raw", given["image"])],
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
        **shared,
    )
    if not given["bag"]:
        return [waterline]
    topic = ["--topic", given["bag_topic"]] if given["bag_topic"] else []
    return [
        waterline,
        Node(executable="deepwl", arguments=["replay", *topic, given["bag"]], **shared),
    ]


def generate_launch_description():
    defaults = [FindPackageShare("deepwl_ros"), "/config/waterline.yaml"]
    arguments = [
        ("image", "camera/image_raw", "The camera's topic. Its /compressed form is found too."),
        ("params_file", defaults, "The node's parameters."),
        ("namespace", "", "A namespace for the node and its topics."),
        ("use_sim_time", "false", "Whether the node's clock follows /clock."),
        ("bag", "", "A bag, a video or pictures to play as the camera."),
        ("bag_topic", "", "The bag's image topic, if it has several."),
    ]
    declarations = [
        DeclareLaunchArgument(name, default_value=default, description=description)
        for name, default, description in arguments
    ]
    return LaunchDescription([*declarations, OpaqueFunction(function=_nodes)])
