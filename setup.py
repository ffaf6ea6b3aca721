"""Serves both colcon and pip."""

from glob import glob

from setuptools import find_packages, setup

setup(
    name="fieldbot",
    version="0.5.0",
    description="Steers a tractor between crop rows and picks up mulch film, with one camera each and a small CPU.",
    license="Apache-2.0",
    python_requires=">=3.10",
    packages=find_packages(include=["fieldbot", "fieldbot_*"]),
    package_data={
        "fieldbot": ["py.typed"],
        "fieldbot_machine.ros": ["*.xml"],
        "fieldbot_perception": ["weights/*/*"],
        "fieldbot_learn.training": ["recipes/*.yaml"],
        "fieldbot_tools.reports": ["*.j2"],
    },
    data_files=[
        ("share/ament_index/resource_index/packages", ["resource/fieldbot"]),
        ("share/fieldbot", ["package.xml"]),
        ("share/fieldbot/launch", glob("launch/*.launch.py")),
        ("share/fieldbot/config", glob("config/*.*") + glob("fieldbot_machine/ros/*.xml")),
        # ROS looks for executables here, while entry points go on the PATH.
        ("lib/fieldbot", glob("scripts/*")),
    ],
    entry_points={"console_scripts": ["fieldbot = fieldbot_tools.cli.main:main"]},
    install_requires=[
        "faster-coco-eval>=1.8",
        "jinja2>=3",
        "lz4>=4",
        "matplotlib>=3.7",
        "mcap>=1.2",
        "numpy>=1.21",
        "onnxruntime>=1.18",
        "opencv-python-headless>=4.11",
        "openvino>=2025.0",
        "pillow>=10.1",
        "psutil>=5.9",
        "pydantic>=2.6",
        "pyyaml>=5.4",
        "rich>=13",
        "rosbags>=0.11",
        "rosbags-image>=0.10",
        "ruamel.yaml>=0.17",
        "scipy>=1.8",
        "typer>=0.19",
        "zstandard>=0.20",
    ],
    extras_require={
        "ros-wheels": ["ros-jazzy-rclpy", "ros-jazzy-rmw-fastrtps-cpp", "ros-jazzy-common-interfaces"],
        "train": [
            "accelerate",
            "onnx",
            "onnxscript",
            "safetensors",
            "timm",
            "torch>=2.14",
            "torchvision",
            "transformers",
        ],
        "tune": ["distributed"],
        "test": ["hypothesis", "import-linter", "mypy", "pytest", "ruff", "types-psutil", "types-PyYAML"],
    },
    zip_safe=False,
)
