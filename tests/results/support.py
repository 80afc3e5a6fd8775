"""Results computed again once, to be held against many edits of their file."""

import json
from pathlib import Path

from pdpreport import PdpReportError
from pdpreport.base.progress import silent
from pdpreport.cli.arguments import Sources
from pdpreport.cli.verify import computed_again
from pdpreport.config.config_file import ComparisonSources
from pdpreport.results.agreement import Agreement, compare
from pdpreport.results.storage import decode, read_results, results_file
from pdpreport.topics.review import Review


def verifier(results, model, data, **companions):
    """A function from an edited document to its agreement. One that does not open differs as a whole."""
    sources = Sources(str(model), Path(data), None, None, {}, (), None, ComparisonSources(**companions))
    written = read_results(Path(results))
    fresh, left_out = computed_again(written.explanation, sources, silent)
    judged = Review(written.explanation)
    computed = results_file(fresh, judged.checks, judged.findings)

    def agreement(document):
        try:
            stored, document = decode(json.dumps(document).encode())
        except PdpReportError:
            return Agreement(["the file"], [])
        return compare(document, stored, computed, left_out)

    return agreement


def dotted(path):
    """A field's path within the explanation, without the positions in lists."""
    return ".".join(key for key in path if isinstance(key, str)).removeprefix("explanation.")
