"""Feeds a solution back through MiniZinc as data, with the standard library's decompositions and Gecode."""

import re
import subprocess
import tempfile
from pathlib import Path

CHECK_TIMEOUT_SECONDS = 20
OBJECTIVE_LINE = re.compile(r"^_objective = (-?\d+);$", re.MULTILINE)


def check_solution(files: list[str], output_model: Path, solver_output: str) -> str:
    """Checks the last solution. Returns "valid", "invalid: ..." or "unchecked: ..."."""
    last = solver_output.split("----------\n")[-2] + "----------\n"
    # The objective was made an output of the FlatZinc alone, so the output model may not know its name.
    known = {*re.findall(r"\w+", output_model.read_text()), "----------"}
    last = "".join(line for line in last.splitlines(keepends=True) if "".join(line.split()[:1]) in known)
    try:
        formatted = run_minizinc(["--ozn-file", str(output_model)], last).replace("----------\n", "")
        with tempfile.TemporaryDirectory() as directory:
            solution = Path(directory) / "solution.dzn"
            solution.write_text(OBJECTIVE_LINE.sub("", formatted))
            flags = [
                "-G",
                "std",
                "--allow-multiple-assignments",
                "--output-mode",
                "dzn",
                "--output-objective",
            ]
            output = run_minizinc(
                [
                    "--solver",
                    "gecode",
                    "--time-limit",
                    str(1000 * CHECK_TIMEOUT_SECONDS),
                    *flags,
                    *files,
                    str(solution),
                ]
            )
    except subprocess.SubprocessError as error:
        return f"unchecked: {getattr(error, 'stderr', None) or error}"[:300]
    if "=====UNSATISFIABLE=====" in output:
        return "invalid: it violates a constraint"
    if "----------" not in output or ("_objective" in formatted and "==========" not in output):
        return f"unchecked: {output[-200:]}"
    claimed, actual = OBJECTIVE_LINE.findall(formatted), OBJECTIVE_LINE.findall(output)[-1:]
    return "valid" if claimed == actual else f"invalid: the objective is {actual}, not {claimed}"


def run_minizinc(arguments: list[str], text: str = "") -> str:
    command, timeout = ["minizinc", *arguments], 2 * CHECK_TIMEOUT_SECONDS
    return subprocess.run(
        command, input=text, check=True, capture_output=True, text=True, timeout=timeout
    ).stdout
