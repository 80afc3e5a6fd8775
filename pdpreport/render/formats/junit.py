"""The checks as JUnit XML, which GitHub, GitLab and Jenkins show as test results."""

from collections import Counter
from xml.etree.ElementTree import Element, SubElement, indent, tostring

from pdpreport.base.words import one_line
from pdpreport.render.publication import Publication
from pdpreport.topics.summary.details import versioned_title

# A check that was not tested must be red too, and one that was waived must not look like a pass.
_ELEMENTS = {"failed": "failure", "not tested": "failure", "waived": "skipped", "not applicable": "skipped"}


def write(publication: Publication) -> bytes:
    review, seen = publication.review, Counter[str]()
    kinds = Counter(_ELEMENTS.get(check.status) for check in review.checks)
    counts = {
        "tests": len(review.checks),
        "failures": kinds["failure"],
        "errors": 0,
        "skipped": kinds["skipped"],
    }
    totals = {key: str(count) for key, count in counts.items()} | {"time": "0"}
    suites = Element("testsuites", totals, name="pdpreport")
    suite = SubElement(suites, "testsuite", totals, name=one_line(versioned_title(review.explanation)))
    for outcome, check in zip(review.outcomes, review.checks, strict=True):
        # The servers follow a test by its name, so that holds no number, and none is used twice.
        parts = [check.check, outcome.rule.feature, outcome.dropped_since and "as in the baseline"]
        name = one_line(", ".join(part for part in parts if isinstance(part, str)))
        seen[name] += 1
        name += f" ({seen[name]})" if seen[name] > 1 else ""
        case = SubElement(suite, "testcase", classname="pdpreport.checks", name=name, time="0")
        said = one_line(f"{check.status.capitalize()}: {check.claim}. {check.detail}")
        if tag := _ELEMENTS.get(check.status):
            SubElement(
                case, tag, {"type": check.status} if tag == "failure" else {}, message=said
            ).text = said
        else:
            SubElement(case, "system-out").text = said
    indent(suites)
    return bytes(tostring(suites, "utf-8", xml_declaration=True)) + b"\n"
