from glob import glob

from setuptools import find_packages, setup

setup(
    name="deepwl_ros",
    version="0.3.1",
    description="Finds the waterline in a boat's camera frames, on its CPU.",
    license="Apache-2.0",
    packages=find_packages(include=["deepwl_ros", "deepwl_ros.*"]),
    package_data={
        "deepwl_ros": [
            "py.typed",
            "models/*.onnx",
            "models/README.md",
            "msg/*.msg",
            "tools/ros/*.xml",
        ]
    },
    data_files=[
        ("share/ament_index/resource_index/packages", ["resource/deepwl_ros"]),
        ("share/deepwl_ros", ["package.xml"]),
        ("share/deepwl_ros/launch", glob("launch/*.launch.py")),
        ("share/deepwl_ros/config", glob("config/*")),
    ],
    install_requires=[
        "av>=17.1",
        "click>=8.0",
        "lz4",
        "mcap>=1.1",
        "numpy>=1.21",
        "onnxruntime>=1.16",
        "opencv-python-headless>=4.5.4",
        "pillow>=9.0",
        "pycocotools>=2.0.9",
        "pyproj>=3.3",
        "pyyaml>=5.4",
        "rosbags>=0.10.11",
        "scipy>=1.8",
        "tqdm>=4.60",
        "zstandard>=0.19",
    ],
    extras_require={
        "train": ["matplotlib>=3.7", "onnx>=1.16", "timm>=1.0", "torch>=2.6", "torchvision"],
    },
    entry_points={
        "console_scripts": [
            "deepwl = deepwl_ros.cli.main:main",
            "mavros_guard = deepwl_ros.node.main:guard_main",
            "waterline_node = deepwl_ros.node.main:main",
        ],
    },
    python_requires=">=3.10",
    zip_safe=False,
)
