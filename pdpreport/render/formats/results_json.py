"""The results as JSON."""

import msgspec

from pdpreport.render.publication import Publication
from pdpreport.results.storage import results_file


def write(publication: Publication) -> bytes:
    review = publication.review
    return msgspec.json.encode(results_file(review.explanation, review.checks, review.findings)) + b"\n"
