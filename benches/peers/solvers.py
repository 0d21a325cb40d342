"""Builds each solver's command, and runs it under limits of time and memory."""

import json
import resource
import signal
import subprocess
import sys
from functools import cache
from pathlib import Path
from typing import NamedTuple

HERE = Path(__file__).resolve().parent
MEMORY_BYTES = 4 << 30
# The exact counters need several seconds on some workloads.
PEER_CAP_SECONDS = 30.0
RUNNER_PACKAGE = HERE / "runner"
RIVALS_PACKAGE = HERE.parent / "rivals"
# Each with the Python package that holds it.
PYTHON_PEERS = {"cpsat": "ortools", "ganak": "pyganak", "graphillion": "graphillion"}


class Finished(NamedTuple):
    answer: int
    seconds: float  # by the solver's own clock
    cpu_seconds: float  # of the whole process, reading the file included
    node_count: int  # 0 if the solver reports none


# A run that gave no answer is a short reason.
Outcome = Finished | str
TIMEOUT = "timeout"


@cache
def gecode_binary() -> Path:
    source, binary = HERE / "gecode.cpp", HERE / "target" / "gecode"
    modified = max(path.stat().st_mtime for path in (source, HERE / "expressions.hpp"))
    if not binary.exists() or binary.stat().st_mtime < modified:
        binary.parent.mkdir(exist_ok=True)
        libraries = [f"-lgecode{part}" for part in ("minimodel", "search", "int", "kernel", "support")]
        subprocess.run(["g++", "-O3", "-DNDEBUG", "-std=c++17", source, "-o", binary, *libraries], check=True)
    return binary


@cache
def cargo_binary(package: Path) -> Path:
    build = ["cargo", "build", "--release", "--message-format=json-render-diagnostics"]
    messages = subprocess.run(build, cwd=package, stdout=subprocess.PIPE, text=True, check=True).stdout
    return Path(next(filter(None, (json.loads(line).get("executable") for line in messages.splitlines()))))


def is_peer(solver: str) -> bool:
    return solver.split()[0] in ("gecode", *PYTHON_PEERS)


def command(solver: str, file: Path) -> list[str]:
    """`solver` is the name of a peer or a rival crate, and then its settings."""
    name, *settings = solver.split()
    if name in PYTHON_PEERS:
        return [sys.executable, str(HERE / "others.py"), name, str(file)]
    if name == "gecode":
        return [str(gecode_binary()), str(file), *settings]
    return [str(cargo_binary(RIVALS_PACKAGE)), str(file), name, *settings]


def children_cpu_seconds() -> float:
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    return usage.ru_utime + usage.ru_stime


def run(words: list[str], cpu_cap: float) -> Outcome:
    """Runs a command that prints "answer seconds", or "unsupported WHAT"."""

    def limit() -> None:
        # This timer survives exec and counts CPU time, so a busy machine cuts no run short.
        signal.setitimer(signal.ITIMER_PROF, cpu_cap)
        resource.setrlimit(resource.RLIMIT_DATA, (MEMORY_BYTES, MEMORY_BYTES))
        resource.setrlimit(resource.RLIMIT_CORE, (0, 0))

    before = children_cpu_seconds()
    child = subprocess.run(words, capture_output=True, text=True, preexec_fn=limit, check=False)
    cpu_seconds = children_cpu_seconds() - before
    if child.returncode == -signal.SIGPROF:
        return TIMEOUT
    match child.returncode, child.stdout.split():
        case 0, ["unsupported", *what]:
            return f"no such constraint ({' '.join(what)})"
        case 0, [answer, seconds, *nodes]:
            return Finished(int(answer), float(seconds), cpu_seconds, int(nodes[0]) if nodes else 0)
    if "memory allocation" in child.stderr:
        return "out of memory"
    print(child.stderr.strip()[-500:], file=sys.stderr)
    return "crash"
