"""The checks as JUnit XML, for CI servers."""

from xml.etree.ElementTree import Element, SubElement, indent, tostring

from audit.report.wording import status_word
from audit.sections.checks.sentences import case_lines, waiver_note
from audit.sections.results import Results
from audit.text import shown, spelled


def junit_xml(results: Results) -> str:
    """A test fails exactly when its check fails the run. A warning passes, with its message as output."""
    name, root = spelled(results.provenance.name), Element("testsuites")
    suite = SubElement(
        root, "testsuite", name=name, timestamp=f"{results.provenance.created:%Y-%m-%dT%H:%M:%S}"
    )
    for check in results.checks:
        case = SubElement(
            suite, "testcase", classname=f"{name}.{check.kind}", name=spelled(check.code), time="0"
        )
        message = shown(f"{status_word(check)}. {check.message} {waiver_note(check)}".strip())
        details = "\n".join([message, *(shown(f"- {line}") for line in case_lines(check))])
        details += f"\nNext step: {shown(check.next_step)}" if check.next_step else ""
        if check.fails_run:
            SubElement(case, "failure", message=message, type=check.status).text = details
        elif check.status in ("not_applicable", "waived"):
            SubElement(case, "skipped", message=message).text = details
        else:
            SubElement(case, "system-out").text = details
    for total, tag in {
        "tests": "testcase",
        "failures": "failure",
        "errors": "error",
        "skipped": "skipped",
    }.items():
        suite.set(total, str(len(list(suite.iter(tag)))))
    indent(root)
    return f'<?xml version="1.0" encoding="UTF-8"?>\n{tostring(root, encoding="unicode")}\n'
