"""Draws how many instances each solver completes within a given time.

usage: cactus.py RESULTS_FILE OUTPUT_SVG
"""

import sys
from pathlib import Path

from matplotlib import pyplot

from results import load_results


def main() -> None:
    results = load_results(Path(sys.argv[1])).values()
    pyplot.rcParams.update({"svg.fonttype": "none", "svg.hashsalt": "arcwise"})
    figure, axes = pyplot.subplots(figsize=(7, 4), layout="constrained")
    for solver in dict.fromkeys(result.solver for result in results):
        runs = [result for result in results if result.solver == solver and result.status == "complete"]
        seconds = sorted(max(run.seconds, 0.001) for run in runs)
        axes.step(seconds, range(1, len(seconds) + 1), where="post", label=f"{solver} ({len(seconds)})")
    axes.set(xscale="log", xlabel="CPU seconds", ylabel="instances completed")
    axes.legend()
    figure.savefig(sys.argv[2], metadata={"Date": None})


if __name__ == "__main__":
    main()
