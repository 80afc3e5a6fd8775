"""The command line. It imports nothing heavy, so that --help answers at once."""

import atexit
import gc
import sys
import traceback
from collections.abc import Callable
from pathlib import Path
from typing import Any

import click

from pdpreport.base.process import Terminated, collecting_rarely, ending_tidily
from pdpreport.base.words import printable
from pdpreport.cli.printing import echo
from pdpreport.config.flags import F, flags, typed
from pdpreport.config.settings import ReadOptions, Settings
from pdpreport.errors import PdpReportError
from pdpreport.libraries import LIBRARIES
from pdpreport.render.formats import FORMATS
from pdpreport.version import __version__

_PATH = click.Path(path_type=Path)
_MODEL_HELP = f"""MODEL is a joblib, pickle or skops file, a file or folder that one of these libraries saved
({", ".join(LIBRARIES.values())}), or package.module:name or file.py:name. Loading a pickle, a joblib file
or most MLflow folders runs the code in it, so use only files that you trust.
DATA is a CSV or TSV file (also gzipped), or a Parquet
or Excel file."""


class _Command(click.Command):
    def parse_args(self, ctx: click.Context, args: list[str]) -> list[str]:
        """click would keep the last of two values, and drop the other without a word."""
        given = self.make_parser(ctx).parse_args(list(args))[2]
        for flag in given:
            if (
                isinstance(flag, click.Option)
                and not (flag.multiple or flag.is_flag)
                and given.count(flag) > 1
            ):
                raise click.UsageError(
                    f"{max(flag.opts, key=len)} takes one value, and was given twice.", ctx
                )
        return super().parse_args(ctx, args)


class _Commands(click.Group):
    command_class = _Command

    def invoke(self, ctx: click.Context) -> Any:
        ctx.with_resource(collecting_rarely())
        atexit.register(gc.freeze)  # or the collector would walk every object once more
        try:
            with ending_tidily():
                status = super().invoke(ctx)
        except PdpReportError as error:
            status = _failed(2, f"Error: {printable(str(error))}")
        except SystemExit as error:  # no command raises it
            status = _failed(2, f"Error: The model's code ended the program, with sys.exit({error.code!r}).")
        except Terminated as error:
            status = _failed(128 + error.args[0], "Terminated.")
        except KeyboardInterrupt:
            status = _failed(130, "Interrupted.")
        except (click.ClickException, click.exceptions.Exit, click.Abort):
            raise
        except Exception:
            # Python's own status would be 1, which a release script reads as "a check failed".
            status = _failed(3, traceback.format_exc().rstrip())
        sys.exit(status)


def _failed(status: int, message: str) -> int:
    echo(message, is_problem=True)
    return status


def _stack(*decorators: Callable[[Any], Any]) -> Callable[[F], F]:
    def decorate(command: F) -> F:
        for decorator in reversed(decorators):
            command = decorator(command)
        return command

    return decorate


_quiet = click.option("-q", "--quiet", is_flag=True, help="Print only errors, warnings and failed checks.")
_config = click.option(
    "--config", type=_PATH, metavar="FILE", help="Details, comments and checks, from `pdpreport init`."
)
_inputs = _stack(
    click.argument("model"),
    click.argument("data", type=_PATH),
    click.option("--target", metavar="COL", help="Column of actual outcomes."),
    click.option("--weight", metavar="COL", help="Column of row weights."),
)
_reading = _stack(
    flags(ReadOptions),
    click.option("--trust", metavar="TYPE", multiple=True, help="A further type that a skops file may hold."),
    click.option("--h2o", metavar="URL", help="H2O cluster for a saved model. Default: one is started here."),
)
_companions = _stack(
    click.option(
        "--baseline-model", metavar="MODEL", help="The earlier model, to show which rows the new one affects."
    ),
    click.option(
        "--sample", metavar="NAME=FILE", multiple=True, help="Another table to compare with. Repeat for more."
    ),
    click.option(
        "--challenger",
        metavar="NAME=MODEL",
        multiple=True,
        help="Another model to compare with. Repeat for more.",
    ),
    click.option(
        "--fit", metavar="file.py:name", help="For --refits: a function from X, y and weights to a new model."
    ),
)
_outputs = _stack(
    click.option(
        "-o",
        "--output",
        "paths",
        type=_PATH,
        metavar="FILE",
        multiple=True,
        required=True,
        help=f"File to write, by suffix: {' '.join(FORMATS)}. Repeat for more.",
    ),
    click.option("--archive", is_flag=True, help="Write the PDF as PDF/A-3, with the results embedded."),
    click.option("--templates", type=_PATH, metavar="DIR", help="Folder with custom.html or custom.css."),
    click.option(
        "--detail", metavar="LEVEL", help="brief, standard or full. Default: the config's, else standard."
    ),
    click.option(
        "--word-template",
        type=_PATH,
        metavar="FILE",
        help="Word file whose styles, header and footer a .docx takes.",
    ),
    _quiet,
)


@click.group(
    cls=_Commands, context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 110}
)
@click.version_option(__version__, prog_name="pdpreport")
def main() -> None:
    """Partial dependence reports that a model reviewer can sign.

    Exit status: 0 done; 1 a check or a verification failed (reports are still written); 2 bad input.
    Loading a pickle or joblib model runs the code in it, so use only files that you trust.
    """


@main.command(epilog=_MODEL_HELP)
@_inputs
@_config
@click.option(
    "--baseline",
    type=_PATH,
    metavar="FILE",
    multiple=True,
    help="Earlier results (.json or archive .pdf) to compare with. Repeat for more, oldest first.",
)
@click.option(
    "--first-release", is_flag=True, help="There is no baseline yet, so limits on change do not apply."
)
@_companions
@_outputs
@flags(Settings)
@_reading
def build(**given: Any) -> int:
    """Explain MODEL on the rows of DATA and write the report."""
    from pdpreport.cli.build import build

    return build(
        _sources(given),
        typed(Settings, given),
        given["config"],
        given["baseline"],
        given["first_release"],
        _destination(given),
        given["quiet"],
    )


@main.command()
@click.argument("results", type=_PATH)
@_config
@_outputs
def render(**given: Any) -> int:
    """Redraw a report from RESULTS (.json or archive .pdf), without the model."""
    from pdpreport.cli.build import render

    return render(given["results"], given["config"], _destination(given), given["quiet"])


@main.command(epilog=_MODEL_HELP)
@click.argument("results", type=_PATH)
@_inputs
@_companions
@click.option("--templates", type=_PATH, metavar="DIR", help="Those that the PDF was drawn with.")
@_quiet
@_reading
def verify(**given: Any) -> int:
    """Compute RESULTS again from MODEL and DATA, and say what differs.

    The target, the weight and the way to read DATA are those on record, unless given here.
    """
    from pdpreport.cli.verify import verify

    return verify(given["results"], _sources(given), given["templates"], given["quiet"])


@main.command(epilog=_MODEL_HELP)
@_inputs
@click.option(
    "-o",
    "--output",
    "path",
    type=_PATH,
    default="pdpreport.toml",
    metavar="FILE",
    help="Default: pdpreport.toml.",
)
@flags(Settings)
@_reading
def init(**given: Any) -> None:
    """Write a commented pdpreport.toml for MODEL and DATA.

    An existing file keeps all that it says, and only gains the features that it lacks.
    """
    from pdpreport.cli.init import init

    init(_sources(given), typed(Settings, given), given["path"])


@main.command()
@click.option(
    "--dir", "folder", type=_PATH, default="demo", metavar="DIR", help="Where to write. Default: demo."
)
@_quiet
def demo(folder: Path, quiet: bool) -> int:
    """Write report.pdf, report.html and results.json for a breast cancer model."""
    from pdpreport.cli.demo import demo

    return demo(folder, quiet)


def _sources(given: dict[str, Any]) -> Any:
    from pdpreport.cli.arguments import Sources, named_files
    from pdpreport.config.config_file import ComparisonSources

    samples, challengers = (named_files(given.get(key, ()), f"--{key}") for key in ("sample", "challenger"))
    roles = given["target"], given["weight"]
    companions = ComparisonSources(samples, challengers, given.get("fit"), given.get("baseline_model"))
    return Sources(
        given["model"],
        given["data"],
        *roles,
        typed(ReadOptions, given),
        given["trust"],
        given["h2o"],
        companions,
    )


def _destination(given: dict[str, Any]) -> Any:
    from pdpreport.runs.destination import Destination

    return Destination(
        given["paths"], given["archive"], given["templates"], given["detail"], given["word_template"]
    )
