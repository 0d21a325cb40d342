"""Runs MiniZinc instances on several FlatZinc solvers under a CPU time limit, and scores them.

The first solver is scored head to head against each of the others. Results are appended to the results file
as JSON lines, and a run that is already there is not repeated.
"""

import argparse
import json
import os
import re
import resource
import subprocess
import sys
import time
from dataclasses import asdict
from pathlib import Path

from check import check_solution
from flatten import Flattened, flatten_instance, list_files
from results import Result, get_share, has_contradiction, load_results

STARTUP_TIMEOUT_SECONDS = 30
CPSAT_DIRECTORY = Path(__file__).resolve().parent / "cpsat"


def get_commands(solver: str, thread_count: int) -> tuple[str, list[str]]:
    """Returns the value of `minizinc --solver` and the command that runs the compiled file."""
    match solver:
        case "gecode":
            return "gecode", ["fzn-gecode"]  # follows the model's search annotation
        case "chuffed":
            return "chuffed", ["fzn-chuffed", "-f"]
        case "cpsat":
            command = [sys.executable, str(CPSAT_DIRECTORY / "fzn_cpsat.py"), "-p", str(thread_count)]
            return str(CPSAT_DIRECTORY / "cpsat.msc"), command
    executable = json.loads(Path(solver).read_text())["executable"]
    local = Path(solver).parent / executable
    return solver, [str(local) if local.exists() else executable, "-f", "-p", str(thread_count)]


def get_cpu_seconds(pid: int) -> float:
    fields = Path(f"/proc/{pid}/stat").read_text().rpartition(")")[2].split()
    return (int(fields[11]) + int(fields[12])) / os.sysconf("SC_CLK_TCK")


def get_startup_seconds(output: str) -> float | None:
    match = re.match(r"% startup (\S+)", output)
    return float(match[1]) if match else None


def run_with_timeout(
    command: list[str], timeout: float, output_path: Path, has_startup: bool
) -> tuple[str, float]:
    with output_path.open("w") as output_file:
        process = subprocess.Popen(command, stdout=output_file, stderr=subprocess.STDOUT)
    hard_limit = int(timeout + STARTUP_TIMEOUT_SECONDS + 1)  # ends the solver if this script is killed
    resource.prlimit(process.pid, resource.RLIMIT_CPU, (hard_limit, hard_limit))
    startup = None if has_startup else 0.0
    while not (waited := os.wait4(process.pid, os.WNOHANG))[0]:
        if startup is None:
            startup = get_startup_seconds(output_path.read_text())
        if get_cpu_seconds(process.pid) > timeout + (STARTUP_TIMEOUT_SECONDS if startup is None else startup):
            os.kill(process.pid, 9)
        time.sleep(0.02)
    process.returncode = waited[1]
    output = output_path.read_text(errors="replace")
    return output, waited[2].ru_utime + waited[2].ru_stime - (get_startup_seconds(output) or 0)


def read_result(result: Result, output: str, flattened: Flattened) -> None:
    solutions = output.rpartition("----------")[0]
    values = re.findall(rf"^(?:_objective|{flattened.objective}) = (-?\d+);", solutions, re.MULTILINE)
    if unsupported := re.search(r"% unsupported: (.*)", output):
        result.status, result.detail = "unsupported", unsupported[1][:200]
    elif "=====UNSATISFIABLE=====" in output:
        result.status = "complete"
    elif "----------" in output and flattened.method == "satisfy":
        result.status, result.cost = "complete", 0
    elif values:
        result.status = "complete" if "==========" in output else "feasible"
        result.cost = int(values[-1]) * (-1 if flattened.method == "maximize" else 1)
    else:
        result.detail = output[-200:]


def run_instance(options: argparse.Namespace, instance: str, solver: str) -> Result:
    configuration, command = get_commands(solver, options.threads)
    result = Result(instance, Path(solver).stem, "unknown")
    try:
        flattened = flatten_instance(options.problems, instance, configuration, options.cache)
    except subprocess.SubprocessError as error:
        result.status, result.detail = "unsupported", f"compile: {getattr(error, 'stderr', '')}"[-200:]
        return result
    intermediate_flag = "-i" if solver.endswith(".msc") else "-a"
    command += [*([intermediate_flag] if flattened.method != "satisfy" else []), str(flattened.path)]
    output_path = flattened.path.with_name("output")
    output, result.seconds = run_with_timeout(command, options.timeout, output_path, solver == "cpsat")
    output_path.unlink()
    read_result(result, output, flattened)
    if options.check and result.cost is not None:
        result.detail = check_solution(list_files(options.problems, instance), flattened.output_model, output)
    return result


def parse_options() -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("problems", type=Path, help="the directory of the problems")
    parser.add_argument("instances", type=Path, help="a file with one PROBLEM/DATA_FILE on each line")
    parser.add_argument("results", type=Path)
    parser.add_argument("timeout", type=float, help="in CPU seconds")
    parser.add_argument("solvers", nargs="+", help="gecode, chuffed, cpsat, or the path of an .msc file")
    parser.add_argument("--cache", type=Path, default=Path("target/flatzinc"), help="for compiled instances")
    parser.add_argument("--check", action="store_true", help="check each final solution through MiniZinc")
    parser.add_argument(
        "--threads", type=int, default=1, help="for cpsat, and a solver that is given as an .msc file"
    )
    return parser.parse_args()


def main() -> None:
    options = parse_options()
    instances, names = (
        options.instances.read_text().split(),
        [Path(solver).stem for solver in options.solvers],
    )
    results, fault_count = load_results(options.results), 0
    for instance in instances:
        for solver, name in zip(options.solvers, names):
            if (instance, name) not in results:
                results[instance, name] = run_instance(options, instance, solver)
                with options.results.open("a") as file:
                    print(json.dumps(asdict(results[instance, name])), file=file)
        row = [results[instance, name] for name in names]
        faults = [f"{run.solver} {run.detail}" for run in row if run.detail.startswith("invalid")]
        faults += ["CONTRADICTION"] if has_contradiction(row) else []
        fault_count += len(faults)
        cells = (f"{run.solver} {run.status} {run.cost} {run.seconds:.2f}s" for run in row)
        print(instance, *cells, *faults, sep=" | ", flush=True)
    columns = {name: [results[instance, name] for instance in instances] for name in names}
    for name, runs in columns.items():
        complete_count = sum(run.status == "complete" for run in runs)
        answer_count = sum(run.status in ("complete", "feasible") for run in runs)
        valid_count = sum(run.detail == "valid" for run in runs)
        print(
            f"{name}: {complete_count} complete, {answer_count} answered and {valid_count} checked",
            f"of {len(runs)}; {names[0]} wins {get_share(columns[names[0]], runs):.0%}",
        )
    sys.exit(f"{fault_count} contradictions and invalid solutions" if fault_count else 0)


if __name__ == "__main__":
    main()
