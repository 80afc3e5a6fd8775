import pytest

from pdpreport.render.publication import Publication


@pytest.fixture(scope="session")
def publication(report):
    """It makes each format when a test first asks for it, and keeps it."""
    return Publication(report._review)


@pytest.fixture(scope="session")
def page(publication):
    return publication.content(".html").decode()
