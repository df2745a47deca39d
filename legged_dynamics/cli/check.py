"""`legged-dynamics check`: name what is wired or modelled wrong, live or from a bag."""

import argparse
import json
import textwrap
from dataclasses import asdict

from legged_dynamics.cli.source import add_source_options, open_source
from legged_dynamics.diagnosis.checks import Checker, Findings
from legged_dynamics.errors import LeggedDynamicsError
from legged_dynamics.parameters.writing import Setting, config_text

SOUND, FAULTY = 0, 1


def configure(parser: argparse.ArgumentParser) -> None:
    """Add the command's arguments."""
    parser.epilog = 'Exits 0 if the robot is sound, 1 on faults, and 2 if it could not run.'
    parser.add_argument('--json', action='store_true', help='print the findings as JSON')
    add_source_options(parser, seconds=5.0)


def run(arguments: argparse.Namespace) -> int:
    """Print the findings."""
    with open_source(arguments) as source:
        checker = Checker(source.robot, source.parameters)
        for message in source.messages(checker.topics):
            checker.receive(*message)
        end, topics = source.end(), source.topics()
    findings = checker.findings(topics, end)
    if not (findings.faults or findings.enough):
        raise LeggedDynamicsError('There is too little data to check. Give it a few seconds.')
    print(_json(findings) if arguments.json else _text(findings))
    return FAULTY if findings.faults else SOUND


def _json(findings: Findings) -> str:
    faults = [{**asdict(fault), 'message': fault.message} for fault in findings.faults]
    return json.dumps({'faults': faults, 'untested': findings.untested}, indent=2)


def _text(findings: Findings) -> str:
    count = len(findings.faults)
    lines = [f'{count or "No"} fault{"s" * (count > 1)} found.']
    for number, fault in enumerate(findings.faults, 1):
        lines += ['', *_wrapped(f'{fault.kind}: {fault.subject}', f'{number}. ')]
        lines += _wrapped(fault.evidence, '   ') + _wrapped(fault.remedy, '   ')
    if findings.untested:
        lines += ['', 'Not tested:']
        lines += [line for sentence in findings.untested for line in _wrapped(sentence, ' - ')]
    if cure := findings.cure:
        settings = [Setting(name, value) for name, value in cure.items()]
        lines += ['', config_text(['The cures, to merge into your config:'], settings).rstrip()]
    return '\n'.join(lines)


def _wrapped(text: str, bullet: str) -> list[str]:
    """Names come from the bag, so nothing in them may steer the terminal."""
    printable = ''.join(letter if letter.isprintable() else ' ' for letter in text)
    return textwrap.wrap(
        printable,
        99,
        initial_indent=bullet,
        subsequent_indent='   ',
        break_long_words=False,
        break_on_hyphens=False,
    )
