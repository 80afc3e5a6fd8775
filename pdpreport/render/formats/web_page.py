"""The report as one HTML file."""

from pdpreport.render.publication import Publication
from pdpreport.render.templating import whole_page


def write(publication: Publication) -> bytes:
    return whole_page(publication, paged=False).encode()
