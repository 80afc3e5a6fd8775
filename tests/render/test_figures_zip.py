import html
import io
import re
import zipfile

import pandas as pd
from PIL import Image


def test_the_archive_has_every_chart_twice_with_its_title_and_an_index(publication, page):
    with zipfile.ZipFile(io.BytesIO(publication.content(".zip"))) as archive:
        index = pd.read_csv(archive.open("index.csv"))
        assert sorted(archive.namelist()) == sorted(["index.csv", *index["png"], *index["svg"]])
        assert len(set(index["png"])) == page.count("<figure")
        assert max(Image.open(archive.open(name)).width for name in index["png"]) > 900
        for name, title in zip(index["svg"], index["title"], strict=True):
            lines = re.findall(r"<text[^>]*>([^<]*)", archive.read(name).decode())
            assert title in html.unescape(" ".join(lines))
