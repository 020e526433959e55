"""The checks as JUnit XML, for CI servers."""

from xml.etree.ElementTree import Element, SubElement, indent, tostring

from audit.report.typeface import printable
from audit.report.wording import status_word, waiver_note
from audit.results.run import Results


def junit_xml(results: Results) -> str:
    """A test fails exactly when its check fails the run. A warning passes, with its message as output."""
    name, root = results.provenance.name, Element("testsuites")
    suite = SubElement(
        root, "testsuite", name=name, timestamp=f"{results.provenance.created:%Y-%m-%dT%H:%M:%S}"
    )
    for check in results.checks:
        case = SubElement(suite, "testcase", classname=f"{name}.{check.kind}", name=check.code, time="0")
        message = f"{status_word(check)}. {check.message} {waiver_note(check)}".strip()
        if check.fails_run:
            SubElement(case, "failure", message=message, type=check.status).text = message
        elif check.status in ("not_applicable", "waived"):
            SubElement(case, "skipped", message=message)
        else:
            SubElement(case, "system-out").text = message
    for total, tag in {
        "tests": "testcase",
        "failures": "failure",
        "errors": "error",
        "skipped": "skipped",
    }.items():
        suite.set(total, str(len(list(suite.iter(tag)))))
    indent(root)
    return f'<?xml version="1.0" encoding="UTF-8"?>\n{printable(tostring(root, encoding="unicode"))}\n'
