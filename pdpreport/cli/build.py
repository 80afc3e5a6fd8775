"""`pdpreport build` and `pdpreport render`."""

from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path
from typing import Any

from pdpreport.cli.arguments import Sources
from pdpreport.cli.terminal import conclude, say, working
from pdpreport.errors import PdpReportError
from pdpreport.runs.baselines import History, keep_baselines, read_baseline
from pdpreport.runs.destination import Destination
from pdpreport.runs.invocation import command_line
from pdpreport.runs.redrawing import reconfigure
from pdpreport.runs.steps import configure, run, with_config_source
from pdpreport.topics.review import Review


def build(
    sources: Sources,
    given: Mapping[str, Any],
    config_path: Path | None,
    baseline_paths: Sequence[Path],
    first_release: bool,
    destination: Destination,
    quiet: bool,
) -> int:
    with working(quiet) as progress:
        config, settings, configured = configure(config_path, given)
        named = configured.overridden(sources.companions)
        inputs: list[Any] = [
            sources.model,
            sources.data,
            *baseline_paths,
            named.baseline_model,
            *named.samples.values(),
            *named.challengers.values(),
        ]
        _refuse_to_overwrite(destination, map(Path, filter(None, inputs)))
        destination.check()
        history = History(tuple(map(read_baseline, baseline_paths)), first_release)
        main, files = sources.read(settings)
        others = sources.others(main, files, configured)
        command = command_line(files, settings, sources.trust, config_path, history, sources.companions)
        explanation = run(main.problem, settings, config, history, others, files, command, progress)
        reviewed = Review(with_config_source(explanation, config_path))
        destination.write(reviewed, progress)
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
        explanation = read_baseline(results_path).explanation
        keep_baselines(destination.paths, explanation)
        reviewed = Review(reconfigure(explanation, config_path) if config_path else explanation)
        destination.write(reviewed, progress)
    return conclude(reviewed, destination.paths, quiet, verb="Redrew")


def _refuse_to_overwrite(destination: Destination, inputs: Iterable[Path]) -> None:
    for source in filter(Path.is_file, inputs):
        for path in destination.paths:
            if path.is_file() and path.samefile(source):
                raise PdpReportError(
                    f"Writing {str(path)!r} would replace an input of this run. Choose another name."
                )
