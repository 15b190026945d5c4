"""Results as JUnit XML, in the form that the schema of Jenkins' xUnit plug-in allows."""

from collections.abc import Sequence
from typing import Literal, NamedTuple
from xml.etree import ElementTree

from tdarena.support.text import printable

Problem = Literal["failure", "error", "skipped"]


class JunitCase(NamedTuple):
    name: str
    problem: Problem | None
    #: Its first line is the message of a problem.
    told: str
    seconds: float = 0.0


def junit(command: str, cases: Sequence[JunitCase]) -> str:
    def count(problem: Problem) -> str:
        return str(sum(case.problem == problem for case in cases))

    totals = {"failures": count("failure"), "errors": count("error"), "tests": str(len(cases))}
    totals["time"] = f"{sum(case.seconds for case in cases):.1f}"
    suites = ElementTree.Element("testsuites", totals)
    suite = ElementTree.SubElement(
        suites, "testsuite", totals, skipped=count("skipped"), name=f"tdarena {command}"
    )
    for name, problem, told, seconds in cases:
        facts = {"classname": f"tdarena.{command}", "name": printable(name)}
        case = ElementTree.SubElement(suite, "testcase", facts, time=f"{seconds:.1f}")
        message = {"message": printable(told).partition("\n")[0]} if problem else {}
        ElementTree.SubElement(case, problem or "system-out", message).text = printable(told)
    ElementTree.indent(suites)
    return f'<?xml version="1.0" encoding="UTF-8"?>\n{ElementTree.tostring(suites, "unicode")}\n'
