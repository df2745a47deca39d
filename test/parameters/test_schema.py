"""The one declaration of each parameter."""

import pytest

from legged_dynamics.errors import ConfigError
from legged_dynamics.parameters import Parameters, load_parameters, topic_token, updated
from legged_dynamics.parameters.schema import entries
from legged_dynamics.parameters.writing import Setting, config_text

EVERY = list(entries(Parameters(), placeholders=True))


def test_every_default_obeys_its_own_rule_and_survives_being_written_out(tmp_path):
    defaults = {entry.name: entry.value for entry in EVERY if entry.value is not None}
    settings = [Setting(name, value, 'Why.', 'In doubt.') for name, value in defaults.items()]
    (tmp_path / 'all.yaml').write_text(config_text(['Everything.'], settings))
    read = {entry.name: entry.value for entry in entries(load_parameters(tmp_path / 'all.yaml'))}
    assert {name: read[name] for name in defaults} == defaults


def test_every_parameter_is_described_in_sentences():
    assert [entry.name for entry in EVERY if not entry.rule.description.endswith('.')] == []


def test_an_update_leaves_the_original_and_the_other_members_alone():
    first = updated(Parameters(), {'wrench.a.b.topic': 'x', 'wrench.c.scale': 2})
    second = updated(first, {'wrench.a.b.scale': [1, 2, 3, 4, 5, 6]})
    assert (first.wrench['a.b'].scale, second.wrench['a.b'].scale[5]) == ((1.0,), 6.0)
    assert [second.wrench_topic(foot) for foot in ('a.b', 'c', 'd')] == [
        'x',
        'wrench/c',
        'wrench/d',
    ]


@pytest.mark.parametrize(
    ('name', 'value', 'message'),
    [
        ('gravity', True, 'a number'),
        ('gravity', 10**400, 'a number'),
        ('gravity', [9.81], 'a number'),
        ('imu.use_orientation', 1, 'true or false'),
        ('simulator.seed', 1.5, 'a whole number'),
        ('wrench.a.scale', [1, 2], 'a list of 1 or 6 values'),
        ('imu', 'topic', "Did you mean 'imu.topic'"),
        ('gravity.z', 1, "Did you mean 'gravity'"),
        ('wrench.scale', 2, "Did you mean 'wrench.<foot>.scale'"),
    ],
    ids=lambda value: str(value)[:20],
)
def test_a_wrong_name_or_value_is_refused(name, value, message):
    with pytest.raises(ConfigError, match=message):
        updated(Parameters(), {name: value})


@pytest.mark.parametrize(
    ('link', 'token'), [('FL_foot', 'FL_foot'), ('1st-foot', '_1st_foot'), ('a__b/é', 'a_b_u00e9')]
)
def test_any_link_name_gives_a_valid_topic_name(link, token):
    assert topic_token(link) == token
