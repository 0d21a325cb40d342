"""The Rust crates of ../rivals: the settings that each has, and the best for each workload."""

SETS = ("core", "rich")
CAP_SECONDS = 3.0

SETTINGS = {
    "pumpkin-solver": ("default", "size", "first"),
    "csp-solver": ("ac3 size", "ac3 degree", "hybrid size", "forward degree"),
    "selen": ("global", "pairwise"),
}

# From `tune.py --rivals`. A crate that is not listed for a workload runs with its first setting.
BEST: dict[str, dict[str, str]] = {
    "clock": {"selen": "global"},
    "sudoku-4x4": {"csp-solver": "ac3 degree"},
    "sudoku-17": {"csp-solver": "ac3 degree"},
    "latin": {"csp-solver": "ac3 size"},
    "relations": {"csp-solver": "forward degree"},
    "relations-wide": {"csp-solver": "forward degree"},
    "ternary": {"csp-solver": "forward degree"},
}


def tuned(crate: str, workload: str) -> str:
    return f"{crate} {BEST.get(workload, {}).get(crate, SETTINGS[crate][0])}"
