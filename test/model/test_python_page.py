"""The examples of docs/python.md print what their comments say."""

import re
from pathlib import Path

PAGE = Path(__file__).parents[2] / 'docs' / 'python.md'


def test_the_examples_print_what_the_page_says(capsys):
    blocks, names = re.findall(r'```python\n(.*?)```', PAGE.read_text('utf-8'), re.DOTALL), {}
    assert blocks
    for block in blocks:
        exec(block, names)
        assert capsys.readouterr().out.splitlines() == re.findall('^# (.*)', block, re.MULTILINE)
