"""Print a Markdown table of the named benchmarks, or of all of them."""

import argparse
import platform
from importlib.metadata import version

import joblib

from benchmarks import curves, growth, reports

BENCHMARKS = {
    "forest": curves.forest,
    "regressor": curves.regressor,
    "classifier": curves.classifier,
    "report": reports.forest,
    "demo": reports.demo,
    "rows": growth.rows,
    "features": growth.features,
    "levels": growth.levels,
    "samples": growth.samples,
    "baselines": growth.baselines,
}
_LIBRARIES = ("scikit-learn", "numba", "woodelf-explainer")


def main() -> None:
    parser = argparse.ArgumentParser("python -m benchmarks", description=__doc__)
    parser.add_argument("names", nargs="*", metavar="NAME", help=", ".join(BENCHMARKS))
    names = parser.parse_args().names
    if unknown := set(names) - set(BENCHMARKS):
        parser.error(f"no benchmark {', '.join(sorted(unknown))}; choose from {', '.join(BENCHMARKS)}")

    libraries = ", ".join(f"{name} {version(name)}" for name in _LIBRARIES)
    print(
        f"{joblib.cpu_count()} cores, {platform.machine()}, Python {platform.python_version()}, {libraries}."
    )
    print("\n| work | pdpreport | compared with | result | target | met |\n|---|---|---|---|---|---|")
    for name in names or BENCHMARKS:
        for row in BENCHMARKS[name]():
            print(row.markdown(), flush=True)


if __name__ == "__main__":
    main()
