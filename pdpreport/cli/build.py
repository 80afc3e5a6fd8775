"""`pdpreport build` and `pdpreport render`."""

from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Any

from pdpreport.cli.arguments import Sources
from pdpreport.cli.terminal import conclude, say, working
from pdpreport.config.config_file import read_config
from pdpreport.errors import PdpReportError
from pdpreport.results.storage import read_results
from pdpreport.review.summary import review
from pdpreport.runs.destination import Destination
from pdpreport.runs.invocation import command_line
from pdpreport.runs.steps import configure, reconfigure, run


def build(
    sources: Sources,
    given: Mapping[str, Any],
    config_path: Path | None,
    baseline_path: Path | None,
    destination: Destination,
    quiet: bool,
) -> int:
    with working(quiet) as progress:
        config, settings = configure(config_path, given)
        _refuse_to_overwrite(destination, [Path(sources.model), sources.data, *filter(None, [baseline_path])])
        destination.check()
        baseline = read_results(baseline_path).explanation if baseline_path else None
        problem, files = sources.read(settings)
        command = command_line(files, settings, sources.trust, config_path, baseline_path)
        reviewed = review(run(problem, settings, config, baseline, files, command, progress))
        destination.write(reviewed, settings.jobs, progress)
    if config_path is None and Path("pdpreport.toml").is_file():
        say("Warning: pdpreport.toml was not used. To use it, add --config pdpreport.toml.", is_problem=True)
    return conclude(reviewed, destination.paths, quiet)


def render(results_path: Path, config_path: Path | None, destination: Destination, quiet: bool) -> int:
    with working(quiet) as progress:
        # A plain PDF in an archive's place would drop the only copy of the results.
        _refuse_to_overwrite(
            destination,
            [results_path] if results_path.suffix.lower() != ".json" and not destination.archive else [],
        )
        destination.check()
        explanation = read_results(results_path).explanation
        reviewed = review(reconfigure(explanation, *read_config(config_path)) if config_path else explanation)
        destination.write(reviewed, None, progress)
    return conclude(reviewed, destination.paths, quiet, verb="Redrew")


def _refuse_to_overwrite(destination: Destination, inputs: Iterable[Path]) -> None:
    for source in filter(Path.is_file, inputs):
        for path in destination.paths:
            if path.is_file() and path.samefile(source):
                raise PdpReportError(
                    f"Writing {str(path)!r} would replace an input of this run. Choose another name."
                )
