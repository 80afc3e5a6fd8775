"""Each format is a module here, whose `write(publication)` gives the file's bytes.

One that needs something of the machine also has `check()`, which is called before the long work.
"""

FORMATS = {
    ".pdf": "pdf",
    ".html": "web_page",
    ".docx": "word_file",
    ".json": "results_json",
    ".csv": "curves_csv",
    ".xlsx": "workbook",
    ".zip": "figures",
    ".md": "markdown",
    ".eml": "mail",
    ".xml": "junit",
}
