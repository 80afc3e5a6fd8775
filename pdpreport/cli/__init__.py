"""The commands, their flags and what they print."""

from pdpreport.cli.commands import main

__all__ = ["main"]
