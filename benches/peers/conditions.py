"""Describes the machine and the software on which a comparison runs."""

import datetime
import importlib.metadata
import platform
import re
import subprocess
import tomllib
from collections.abc import Iterable
from pathlib import Path

from results import Conditions
from solvers import HERE, PYTHON_PEERS, RIVALS_PACKAGE


def cpu_field(name: str) -> str:
    info = Path("/proc/cpuinfo")
    found = re.search(rf"^{name}\s*: (.*)", info.read_text() if info.exists() else "", re.MULTILINE)
    return found[1] if found else ""


def cpu_has(flag: str) -> bool:
    return flag in cpu_field("flags").split()


def cpu() -> str:
    # A virtual machine often gives a vague name, so the family number goes with it.
    details = [f"family {family}"] if (family := cpu_field("cpu family")) else []
    details += ["AVX-512"] if cpu_has("avx512f") else ["AVX2"] if cpu_has("avx2") else []
    return ", ".join([cpu_field("model name") or platform.machine(), *details])


def output(*command: str, feed: str = "") -> str:
    return subprocess.run(command, input=feed, capture_output=True, text=True, cwd=HERE, check=True).stdout


def locked_version(package: Path, crate: str) -> str:
    locked = tomllib.loads((package / "Cargo.lock").read_text())["package"]
    return next(str(entry["version"]) for entry in locked if entry["name"] == crate)


def version(solver: str) -> str:
    if solver == "arcwise":
        return locked_version(HERE / "runner", solver)
    if solver == "gecode":
        probe = "#include <gecode/support/config.hpp>\nGECODE_VERSION"
        return output("g++", "-E", "-P", "-", feed=probe).split()[-1].strip('"')
    if solver in PYTHON_PEERS:
        return importlib.metadata.version(PYTHON_PEERS[solver])
    return locked_version(RIVALS_PACKAGE, solver)


def current(solvers: Iterable[str]) -> Conditions:
    """`solvers` may carry their settings after their names."""
    versions = {name: version(name) for name in sorted({solver.split()[0] for solver in solvers})}
    versions["rustc"] = output("rustc", "--version").split()[1]
    return {
        "cpu": cpu(),
        "date": datetime.datetime.now(datetime.UTC).date().isoformat(),
        "versions": versions,
    }
