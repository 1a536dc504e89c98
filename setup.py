from glob import glob

from setuptools import find_packages, setup

NAME = "seatrack_ros"
NODES = [
    "tracker",
    "player",
    "evaluator",
    "fusion",
    "camera_list",
    "pointing",
    "lookout",
    "simulator",
]

setup(
    name=NAME,
    version="0.4.0",
    description="Finds and tracks boats, ships and buoys in thermal and visible video.",
    license="Apache-2.0",
    python_requires=">=3.10",
    packages=find_packages(include=[NAME, f"{NAME}.*"]),
    package_data={NAME: ["models/*", "evaluation/*.j2", "outputs/lookout/static/*"]},
    data_files=[
        ("share/ament_index/resource_index/packages", [f"resource/{NAME}"]),
        (f"share/{NAME}", ["package.xml"]),
        (f"share/{NAME}/launch", glob("launch/*.py")),
        (f"share/{NAME}/config", glob("config/*.*")),
    ],
    install_requires=[
        "aiohttp>=3.8",
        "av>=17.1,<19",  # 19 refuses `metadata_errors`, which 17, the last for Python 3.10, needs
        "jinja2",
        "lz4",
        "matplotlib",
        "mcap>=1.2",
        "numpy>=1.21",
        "onnxruntime>=1.16",
        "opencv-python-headless>=4.5.4",
        "pillow>=9",
        "pyais>=2.9",
        "pymap3d",
        "pynmea2",
        "pyyaml",
        "rich",
        "rosbags>=0.11",
        "scikit-learn",
        "scipy",
        "threadpoolctl",
        "tqdm",
        "zstandard",
    ],
    extras_require={
        "cnn": ["huggingface_hub", "safetensors"],
        "train": ["onnx", "torch>=2.5"],
        "test": ["hypothesis", "pytest", "selenium"],
    },
    entry_points={
        "console_scripts": [
            f"seatrack = {NAME}.cli.main:main",
            *(f"{node} = {NAME}.nodes.{node}:main" for node in NODES),
        ]
    },
    zip_safe=False,
)
