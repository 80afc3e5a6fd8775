"""Lines for the terminal. Whether anyone reads them never changes the exit status."""

import os
import sys

import click


def echo(text: str, is_problem: bool = False) -> None:
    stream = sys.stderr if is_problem else sys.stdout
    if stream is None:
        return
    encoding = stream.encoding or "utf-8"
    try:
        click.echo(text.encode(encoding, "backslashreplace").decode(encoding), err=is_problem)
    except OSError:  # a closed pipe or a full disk, which Python would meet again as it exits
        os.dup2(os.open(os.devnull, os.O_WRONLY), stream.fileno())
