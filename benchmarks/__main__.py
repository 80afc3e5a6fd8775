"""Print a Markdown table of the named benchmarks, or of all of them."""

import argparse
import platform
from importlib.metadata import version

import joblib
from threadpoolctl import threadpool_limits

from benchmarks import curves, diagnostics, evidence, reports

CURVES = {
    "forest": curves.forest,
    "boosted": curves.boosted,
    "lightgbm": curves.lightgbm,
    "xgboost": curves.xgboost,
    "classifier": curves.classifier,
    "comparisons": evidence.comparisons,
    "deep": curves.deep,
    "predict-forest": curves.predict_forest,
    "predict-mlp": curves.predict_mlp,
}
REPORTS = {
    "build": reports.build,
    "million": reports.million,
    "wide": reports.wide,
    "ridge": reports.ridge,
    "diagnostics": diagnostics.dependence,
}


def main() -> None:
    known = [*CURVES, *REPORTS]
    parser = argparse.ArgumentParser("python -m benchmarks", description=__doc__)
    parser.add_argument("names", nargs="*", metavar="NAME", help=", ".join(known))
    parser.add_argument("--threads", type=int, default=1, help="for both sides of a curves benchmark (1)")
    arguments = parser.parse_args()
    if unknown := set(arguments.names) - set(known):
        parser.error(f"no benchmark {', '.join(sorted(unknown))}; choose from {', '.join(known)}")

    libraries = ", ".join(
        f"{name} {version(name)}" for name in ("scikit-learn", "numba", "woodelf-explainer")
    )
    print(
        f"{joblib.cpu_count()} cores, {platform.machine()}, Python {platform.python_version()}, {libraries}."
    )
    print(f"Threads for curves: {arguments.threads}. Whole reports may use every core.\n")
    print("| work | pdpreport | compared with | result | target | met |\n|---|---|---|---|---|---|")
    for name in arguments.names or known:
        with threadpool_limits(arguments.threads):
            for row in CURVES[name](arguments.threads) if name in CURVES else REPORTS[name]():
                print(row.markdown(), flush=True)


if __name__ == "__main__":
    main()
