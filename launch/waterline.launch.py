"""Start the waterline node, its guard if the scan goes to MAVROS, and the replay of a `bag`."""

from launch import LaunchDescription
from launch.actions import DeclareLaunchArgument, GroupAction, OpaqueFunction
from launch.conditions import IfCondition
from launch_ros.actions import Node
from launch_ros.substitutions import FindPackageShare

MAVROS_INPUT = "/obstacle/send"
RESPAWN = {"respawn": True, "respawn_delay": 1.0}


def _stop_if_failed(event, context):
    # `ros2 launch` exits non-zero only for an exception of its own.
    # Status 1 is a refused set-up, which starting again would not mend.
    if event.returncode == 1 and not context.is_shutdown:
        raise RuntimeError(f"{event.process_name} failed; its message is above")


def _node(given, executable, remappings=(), **options):
    # MAVROS's launch files leave their own `namespace` set for all that is included after them.
    namespace = "" if given["namespace"].split("/")[-1] == "mavros" else given["namespace"]
    return Node(
        package="deepwl_ros",
        executable=executable,
        namespace=namespace or None,
        remappings=[
            ("camera/image_raw", given["image"]),
            ("imu/data", given["imu"]),
            ("waterline/scan_frd", given["scan_frd"]),
            *remappings,
        ],
        output="screen",
        on_exit=_stop_if_failed,
        **options,
    )


def _nodes(context):
    given = dict(context.launch_configurations)
    if given["bag"] and not given["use_sim_time"]:
        given["use_sim_time"] = "true"
    # Passed as an argument: launch_ros would go on with the defaults if the file were missing.
    settings = ["--params-file", given["params_file"]]
    if given["use_sim_time"]:
        settings += ["-p", f"use_sim_time:={given['use_sim_time']}"]
    nodes = [_node(given, "waterline_node", ros_arguments=settings, **RESPAWN)]

    if given["scan_frd"].endswith(MAVROS_INPUT) and given["guard"] != "off":
        mavros = given["scan_frd"].removesuffix(MAVROS_INPUT)
        links = [(f"mavros/{name}", f"{mavros}/{name}") for name in ("state", "set_mode")]
        mode = ["-p", f"stop_mode:={given['guard']}"]
        nodes.append(_node(given, "mavros_guard", links, ros_arguments=mode, **RESPAWN))

    if given["bag"]:
        replay = ["replay", given["bag"]]
        for name, option in (("bag_topic", "--topic"), ("bag_imu", "--imu-topic")):
            replay += [option, given[name]] if given[name] else []
        for name, flag in (("bag_wait", "--wait"), ("use_sim_time", "--clock")):
            replay += [flag] if IfCondition(given[name]).evaluate(context) else []
        nodes.append(_node(given, "deepwl", arguments=replay))
    return nodes


def generate_launch_description():
    defaults = [FindPackageShare("deepwl_ros"), "/config/waterline.yaml"]
    arguments = [
        ("image", "camera/image_raw", "The camera's topic. /compressed and /ffmpeg are found too."),
        ("imu", "imu/data", "The IMU's topic, for metres."),
        ("scan_frd", "waterline/scan_frd", "Where the clockwise scan goes: /mavros/obstacle/send."),
        ("guard", "HOLD", "What MAVROS is asked for when the scans stop: HOLD, LOITER or off."),
        ("params_file", defaults, "The node's parameters."),
        ("namespace", "", "A namespace for the node and its topics."),
        (
            "use_sim_time",
            "",
            "Whether to follow /clock. Empty: as params_file says, or with a bag.",
        ),
        ("bag", "", "A bag, a video or pictures to play as the camera."),
        ("bag_topic", "", "The bag's image topic, if it has several."),
        ("bag_imu", "", "The bag's IMU topic, if it has several."),
        ("bag_wait", "false", "Wait for each result, rather than keep the recorded pace."),
    ]
    declarations = [
        DeclareLaunchArgument(name, default_value=default, description=description)
        for name, default, description in arguments
    ]
    # A scope of our own, or a file included after this one would take our defaults for its own.
    return LaunchDescription([GroupAction([*declarations, OpaqueFunction(function=_nodes)])])
