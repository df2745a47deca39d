"""The examples of the docs print what their comments say."""

import re
from pathlib import Path

import pytest

DOCS = Path(__file__).parents[2] / 'docs'


@pytest.mark.parametrize('page', ['python.md', 'planner.md'])
def test_the_examples_print_what_the_page_says(page, capsys):
    text = (DOCS / page).read_text('utf-8')
    blocks, names = re.findall(r'```python\n(.*?)```', text, re.DOTALL), {}
    assert blocks
    for block in blocks:
        exec(block, names)
        assert capsys.readouterr().out.splitlines() == re.findall('^# (.*)', block, re.MULTILINE)
