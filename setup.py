"""The build, for both colcon and pip. Name, version and authorship are package.xml's."""

from glob import glob
from xml.etree import ElementTree

from setuptools import find_namespace_packages, setup

manifest = ElementTree.parse('package.xml')
name = manifest.findtext('name')
nodes = ['dynamics', 'lip_planner', 'marker', 'simulator', 'unitree_bridge']

setup(
    name=name,
    version=manifest.findtext('version'),
    description=manifest.findtext('description'),
    maintainer=manifest.findtext('maintainer'),
    license=manifest.findtext('license'),
    # A node runs on its ROS's own Python. Pinocchio and ProxSuite have no builds for 3.15 yet.
    python_requires='>=3.10,<3.15',
    # Folders of data count as packages, so every install carries them. One is a link to config/.
    packages=find_namespace_packages(include=[name, f'{name}.*'], exclude=['*.__pycache__']),
    package_data={'': ['*.*']},
    data_files=[
        ('share/ament_index/resource_index/packages', [f'resource/{name}']),
        (f'share/{name}', ['package.xml']),
        (f'share/{name}/config', glob('config/*.*')),
        (f'share/{name}/config/drivers', glob('config/drivers/*.*')),
        (f'share/{name}/hook', ['resource/path.dsv']),
        (f'share/{name}/launch', glob('launch/*.launch.py')),
    ],
    # rclpy and the messages come from ROS, and only the nodes need them.
    install_requires=[
        'numpy>=1.26',
        'pin>=3.9',  # with its coal and eigenpy
        'proxsuite>=0.7',
        'pyyaml',
        'rich',
        'scipy',
        'xacro',
    ],
    extras_require={
        'simulation': ['example-robot-data', 'mujoco>=3.3'],
        # rosbags also brings the lz4 and zstd that read a bag cut short.
        'bags': ['jinja2', 'orjson', 'plotly', 'rosbags>=0.11.11'],
        'test': [
            'hypothesis',
            'import-linter',
            'mypy',
            'pytest',
            'pytest-timeout',
            'pytest-xdist',
            'ruff',
            'types-pyyaml',
        ],
    },
    entry_points={
        'console_scripts': [
            f'legged-dynamics = {name}.cli.main:main',
            *(f'{node}_node = {name}.ros.{node}_node:main' for node in nodes),
        ]
    },
)
