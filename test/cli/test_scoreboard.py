import pytest

from legged_dynamics.cli.scoreboard import Scoreboard
from legged_dynamics.sensing.wire import POINT, SECOND, Message, Template
from legged_dynamics.simulation.course import Stage


@pytest.mark.parametrize('last', [501, 998, 1000, 1002], ids='{} ms'.format)
def test_every_row_is_printed_wherever_in_the_last_one_the_messages_end(capsys, last):
    board, point = Scoreboard([Stage(1.0)]), Template(POINT, [''])
    for ms in range(1, last + 1):
        data = point.write(ms * SECOND // 1000, (0, 0, 0.3))
        board.show([Message(f'{node}/com', POINT, data) for node in ('dynamics', 'simulator')])
    board.finish()
    rows = [row.split() for row in capsys.readouterr().out.splitlines() if '0.300' in row]
    assert [row[0] for row in rows] == ['0.5', '1.0']
