"""The `deepwl` command."""

import signal
import sys

import click

from deepwl_ros.cli.adapt import adapt
from deepwl_ros.cli.bench import bench
from deepwl_ros.cli.calibrate import calibrate
from deepwl_ros.cli.demo import demo
from deepwl_ros.cli.detect import detect
from deepwl_ros.cli.evaluate import evaluate
from deepwl_ros.cli.experiments import experiments
from deepwl_ros.cli.export import export
from deepwl_ros.cli.generate import generate
from deepwl_ros.cli.options import Shortfall
from deepwl_ros.cli.pick import pick
from deepwl_ros.cli.replay import replay
from deepwl_ros.cli.setup import setup
from deepwl_ros.cli.train import train
from deepwl_ros.core.errors import InputError
from deepwl_ros.core.process import limit_libraries

TRAINING_MODULES = ("torch", "torchvision", "timm", "onnx", "matplotlib")
ROS_MODULES = ("rclpy", "deepwl_ros_msgs", "ament_index_python", "sensor_msgs")


@click.group(
    commands=[
        setup,
        detect,
        evaluate,
        pick,
        adapt,
        calibrate,
        bench,
        demo,
        replay,
        train,
        generate,
        export,
        experiments,
    ],
    context_settings={"help_option_names": ["-h", "--help"], "show_default": True},
    invoke_without_command=True,
)
@click.version_option(package_name="deepwl_ros")
@click.pass_context
def deepwl(context: click.Context) -> None:
    """Find the waterline in a boat's camera frames."""
    if context.invoked_subcommand is None:
        click.echo(context.get_help())


# Click would cut each command's first sentence short with "...", rather than wrap it.
for _command in deepwl.commands.values():
    _command.short_help = _command.get_short_help_str(limit=200)


def main() -> None:
    limit_libraries()
    # A stop from outside unwinds like Ctrl-C, so that no draft file or node is left behind.
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    try:
        deepwl.main(prog_name="deepwl", standalone_mode=False)
    except click.Abort:
        sys.exit(130)
    except Shortfall as shortfall:
        click.echo(f"deepwl: {shortfall}", err=True)
        sys.exit(2)
    except click.ClickException as error:
        sys.exit(f"deepwl: {error.format_message()} See --help.")
    except (InputError, OSError) as error:
        sys.exit(f"deepwl: {error}")
    except ModuleNotFoundError as error:
        if error.name in TRAINING_MODULES:
            sys.exit(f"deepwl: this needs {error.name}; in the clone, run: pip install '.[train]'")
        if error.name in ROS_MODULES:
            sys.exit(f"deepwl: this needs {error.name}; source your ROS 2 workspace or scripts/env")
        raise
