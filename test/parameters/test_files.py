"""Config files as people write and save them."""

import re

import pytest

from legged_dynamics.errors import ConfigError
from legged_dynamics.parameters import Parameters, load_parameters, shipped_configs
from legged_dynamics.parameters.files import read_values

HEAD = '/**:\n  ros__parameters:\n'
TEXT = (
    HEAD + '    feet: [pé, 脚]  # é\n    gravity: 10\n    wrench:\n      pé:\n        scale: -1\n'
)


@pytest.fixture
def save(tmp_path):
    def save(content):
        path = tmp_path / 'my röbot.yaml'
        path.write_bytes(content if isinstance(content, bytes) else content.encode())
        return path

    return save


@pytest.mark.parametrize(
    'content',
    [
        TEXT,
        TEXT.encode('utf-8-sig'),
        TEXT.encode('utf-16'),
        TEXT.replace('\n', '\r\n'),
        '---\n' + TEXT + '...\n',
        TEXT.replace('wrench:\n      pé:\n        scale', 'wrench.pé.scale'),
        TEXT.replace('[pé, 脚]', '!!python/tuple [pé, 脚]'),
        TEXT.replace('10', '1e1'),
        TEXT.replace('10', '010'),
        TEXT + '    use_sim_time: true\n',
    ],
    ids=[
        'plain',
        'bom',
        'utf-16',
        'crlf',
        'markers',
        'dotted',
        'launch',
        'exponent',
        'padded',
        'built-in',
    ],
)
def test_a_config_gives_the_same_parameters_however_it_was_saved(save, content):
    parameters = load_parameters(save(content))
    assert parameters.feet == ('pé', '脚')
    assert parameters.gravity == 10.0 and isinstance(parameters.gravity, float)
    assert parameters.wrench['pé'].scale == (-1.0,)


def test_the_lists_that_ros_refuses_are_read(save):
    parameters = load_parameters(save(HEAD + '    foot_offset: [0, 0, -0.1]\n    feet: []\n'))
    assert (parameters.foot_offset, parameters.feet) == ((0.0, 0.0, -0.1), ())


def test_an_empty_section_gives_the_defaults(save):
    assert load_parameters(save(HEAD)) == Parameters()


def test_names_that_yaml_would_take_for_numbers_stay_text_as_keys(save):
    text = HEAD + '    joint:\n      007: {friction: 1}\n      no: {friction: 2}\n'
    assert list(load_parameters(save(text)).joint) == ['007', 'no']


@pytest.mark.parametrize(
    ('content', 'message'),
    [
        (HEAD + '    gravty: 9', "'gravty' is not a parameter. Did you mean 'gravity'?"),
        (HEAD + '    wrench: {a: {scael: 9}}', "Did you mean 'wrench.a.scale'?"),
        (HEAD + '    imu: {}\n    gravity: 9,81', "'gravity' is '9,81', but must be a number"),
        (HEAD + '    gravity: 1:30', 'must be a number'),
        (HEAD + '    gravity: 9.81 m/s2', 'no unit'),
        (HEAD + '    gravity: -9.81', 'from 0.1 to 100'),
        (HEAD + '    gravity: .nan', 'must be a number'),
        (HEAD + '    gravity:', "'gravity' is empty"),
        (HEAD + '    foot_offset: [0, 0, -0,1]', 'a list of 3 values'),
        (HEAD + '    base_type: Fixed', 'one of floating, fixed'),
        (HEAD + '    tf: false', 'one of child, parent, none'),
        (HEAD + '    feet: [1, 2]', 'put it in quotes'),
        (HEAD + '    gravity: 9\n    gravity: 8', "line 4 gives 'gravity' again"),
        (HEAD + '    imu.topic: a\n    imu: {topic: b}', "'imu.topic' is given twice"),
        (HEAD + '\tgravity: 9', 'not valid YAML at line 3'),
        (HEAD + '    urdf: !!python/name:os.getcwd', 'not valid YAML'),
        (HEAD + '    urdf: 2026-13-45', 'not valid YAML'),
        (HEAD + '  gravity: 9', "'gravity' is misplaced"),
        (HEAD.replace('__', '_') + '    gravity: 9', "Did you mean 'ros__parameters'?"),
        ('gravity: 9', "Put parameters under '/**:'"),
        ('', 'no parameters'),
        ((HEAD + '    urdf: é').encode('latin-1'), 'save it as UTF-8'),
    ],
    ids=lambda value: str(value)[-24:],
)
def test_a_fault_is_refused_in_one_line_with_the_file_the_key_and_the_cure(save, content, message):
    path = save(content)
    with pytest.raises(ConfigError, match=f'^{re.escape(str(path))}: [^\n]*$') as error:
        load_parameters(path)
    assert message in str(error.value)


def test_a_relative_urdf_starts_at_the_configs_folder(save, tmp_path):
    assert load_parameters(save(HEAD + '    urdf: a/b.urdf')).urdf == str(tmp_path / 'a/b.urdf')
    assert load_parameters(save(HEAD + '    urdf: package://a/b')).urdf == 'package://a/b'


def test_a_node_gets_only_the_sections_that_match_it(save):
    section = '{}:\n  ros__parameters:\n    {}\n'.format
    text = section('/**', 'gravity: 1') + section('/**/dynamics', 'tf: none')
    path = save(text + section('/left/*', 'gravity: 2'))
    assert read_values(path, '/dynamics') == {'gravity': 1, 'tf': 'none'}
    assert read_values(path, '/left/markers') == {'gravity': 2}


def test_overrides_come_after_a_shipped_config():
    parameters = load_parameters('single_leg', {'feet': 'FL_calf'})
    assert (parameters.base_type, parameters.feet) == ('fixed', ('FL_calf',))


def test_an_unknown_config_lists_the_shipped_ones():
    with pytest.raises(ConfigError, match=r'no such file, nor a shipped config \(.*go2'):
        load_parameters('go9')


@pytest.mark.parametrize('name', shipped_configs())
def test_every_shipped_config_is_valid(name):
    assert load_parameters(name) != Parameters()
