# SPDX-License-Identifier: MIT
"""The scenarios as JUnit XML, which CI services show as tests."""

import shlex
from collections.abc import Mapping, Sequence
from xml.etree import ElementTree

from ...base.text import one_line, printable
from ...measure.records.check import FAILED, SKIPPED, ScenarioResult

_SUITE = "rtl8196e-emu.check"
_NOT_IN_XML = {0xFFFE: "\ufffd", 0xFFFF: "\ufffd"}


def format_junit(scenarios: Sequence[ScenarioResult], reports: Mapping[str, str]) -> str:
    """`reports` has the text for each scenario that failed. Times are the guest's."""
    statuses = [each.status for each in scenarios]
    totals = {
        "name": _SUITE,
        "tests": str(len(scenarios)),
        "failures": str(statuses.count(FAILED)),
        "errors": "0",
        "skipped": str(statuses.count(SKIPPED)),
    }
    root = ElementTree.Element("testsuites")
    suite = ElementTree.SubElement(root, "testsuite", totals)
    for each in scenarios:
        case = ElementTree.SubElement(
            suite, "testcase", classname=_SUITE, name=each.name, time=f"{each.guest_seconds:.3f}"
        )
        message = one_line(each.message or "").translate(_NOT_IN_XML)
        if each.status == SKIPPED:
            ElementTree.SubElement(case, "skipped", message=message)
        elif each.status == FAILED:
            text = f"{reports[each.name]}\nRepeat it: rtl8196e-emu {shlex.join(each.arguments)}"
            failure = ElementTree.SubElement(case, "failure", message=message)
            failure.text = printable(text.strip()).translate(_NOT_IN_XML)
    ElementTree.indent(root)
    return ElementTree.tostring(root, encoding="unicode", xml_declaration=False) + "\n"
