"""Small URDFs whose right answers are known, because they were written for the purpose."""

from legged_dynamics.model import load_robot
from legged_dynamics.parameters import load_parameters

X, Y, Z = '1 0 0', '0 1 0', '0 0 1'


def link(name, mass=1.0, centre='0 0 0', shape='', at='0 0 0', rpy='0 0 0', inertia=None):
    """Return a `<link>`. `shape` is the inside of a geometry tag, such as `sphere radius="1"`."""
    xx, yy, zz = inertia or (0.004 * mass, 0.005 * mass, 0.003 * mass)
    inertial = (
        f'<inertial><origin xyz="{centre}"/><mass value="{mass}"/>'
        f'<inertia ixx="{xx}" iyy="{yy}" izz="{zz}" ixy="0" ixz="0" iyz="0"/></inertial>'
    )
    collision = (
        f'<collision><origin xyz="{at}" rpy="{rpy}"/><geometry><{shape}/></geometry></collision>'
    )
    return f'<link name="{name}">{inertial * bool(mass)}{collision * bool(shape)}</link>\n'


def joint(parent, child, at='0 0 0', axis=None, limits=(-3, 3), kind=None, rpy='0 0 0', extra=''):
    """Return the `<joint>` that carries `child`. With no axis it is fixed."""
    if axis:
        extra += f'<axis xyz="{axis}"/><limit lower="{limits[0]}" upper="{limits[1]}" '
        extra += 'effort="50" velocity="20"/>'
    return (
        f'<joint name="{child}_joint" type="{kind or ("revolute" if axis else "fixed")}">'
        f'<parent link="{parent}"/><child link="{child}"/><origin xyz="{at}" rpy="{rpy}"/>'
        f'{extra}</joint>\n'
    )


def urdf(*parts):
    return f'<robot name="test">\n{"".join(parts)}</robot>\n'


def ball_leg(name, at, knee=(-2.6, -0.5), parent='base'):
    """Return a leg of two 0.2 m segments that ends in a ball of 0.02 m."""
    return (
        joint(parent, f'{name}_hip', at, X)
        + link(f'{name}_hip', 0.5)
        + joint(f'{name}_hip', f'{name}_thigh', axis=Y)
        + link(f'{name}_thigh', 0.8, '0 0 -0.1')
        + joint(f'{name}_thigh', f'{name}_shin', '0 0 -0.2', Y, knee)
        + link(f'{name}_shin', 0.2, '0 0 -0.1')
        + joint(f'{name}_shin', f'{name}_foot', '0 0 -0.2')
        + link(f'{name}_foot', 0.05, shape='sphere radius="0.02"', inertia=(8e-6,) * 3)
    )


def quadruped(*more, knee=(-2.6, -0.5)):
    """Return a robot of 11.2 kg, with feet `FL_foot`, `FR_foot`, `HL_foot` and `HR_foot`."""
    hips = {'FL': '0.2 0.1 0', 'FR': '0.2 -0.1 0', 'HL': '-0.2 0.1 0', 'HR': '-0.2 -0.1 0'}
    return urdf(link('base', 5.0), *(ball_leg(n, at, knee) for n, at in hips.items()), *more)


def chain(parent, *segments):
    """Return links in series, each given as its name, place, axis and limits."""
    text = ''
    for name, at, axis, limits in segments:
        text, parent = text + joint(parent, name, at, axis, limits) + link(name), name
    return text


def sole_leg(name, y, rpy='0 0 0'):
    """Return a leg of two 0.4 m segments on a 0.2 by 0.1 m sole, 0.06 m under the ankle."""
    return (
        chain(
            'base',
            (f'{name}_hip_yaw', f'0 {y} -0.1', Z, (-1, 1)),
            (f'{name}_hip_roll', '0 0 0', X, (-1, 1)),
            (f'{name}_thigh', '0 0 0', Y, (-2, 1)),
            (f'{name}_shin', '0 0 -0.4', Y, (0, 2.5)),
            (f'{name}_ankle', '0 0 -0.4', Y, (-1.2, 1.2)),
        )
        + joint(f'{name}_ankle', f'{name}_foot', axis=X, limits=(-0.5, 0.5), rpy=rpy)
        + link(
            f'{name}_foot',
            1.0,
            '0.03 0 -0.03',
            'box size="0.2 0.1 0.02"',
            '0.03 0 -0.05',
            inertia=(0.00113, 0.00363, 0.00417),
        )
    )


def biped(*more, y=0.1, rpy='0 0 0'):
    """Return a robot with the feet `left_foot` and `right_foot`."""
    legs = sole_leg('left', y, rpy), sole_leg('right', -y, rpy)
    return urdf(link('base', 20.0, '0 0 0.2'), *legs, *more)


def load(text, **values):
    """Return the robot of a URDF's text, with parameters by their dotted names."""
    return load_robot(load_parameters(None, {'robot_description': text, **values}))
