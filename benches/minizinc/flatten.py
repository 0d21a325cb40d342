"""Compiles an instance for one solver, and keeps the FlatZinc for later runs."""

import hashlib
import json
import re
import subprocess
from dataclasses import dataclass
from pathlib import Path

COMPILE_TIMEOUT_SECONDS = 30


@dataclass
class Flattened:
    path: Path
    output_model: Path
    method: str  # satisfy, minimize or maximize
    objective: str


def list_files(problems: Path, instance: str) -> list[str]:
    problem, _, data = instance.partition("/")
    files = [*(problems / problem).glob("*.mzn"), *([problems / problem / "data" / data] if data else [])]
    return list(map(str, files))


def hash_library(configuration: str) -> str:
    """Changes with the solver's MiniZinc library, which decides what the FlatZinc is."""
    digest, path = hashlib.sha256(), Path(configuration)
    if path.suffix == ".msc":
        for file in sorted((path.parent / json.loads(path.read_text())["mznlib"]).glob("*.mzn")):
            digest.update(file.name.encode() + file.read_bytes())
    return digest.hexdigest()[:8]


def mark_objective_as_output(path: Path) -> tuple[str, str]:
    """Makes every solver print the objective. Returns the solve method and that variable's name."""
    text = path.read_text()
    if path.suffix == ".json":
        root = json.loads(text)
        method, objective = root["solve"]["method"], root["solve"].get("objective", "")
        if objective and objective not in root["output"]:
            root["output"].append(objective)
            path.write_text(json.dumps(root))
    else:
        method, objective = re.findall(r"\b(satisfy|minimize|maximize) ?(\w*);\s*$", text[-500:])[0]
        declaration = rf"^(var [^:]*: {objective})\b(?!.*output_var)"
        if objective:
            path.write_text(re.sub(declaration, r"\1 :: output_var", text, count=1, flags=re.MULTILINE))
    return method, objective


def flatten_instance(problems: Path, instance: str, configuration: str, cache: Path) -> Flattened:
    """Raises `subprocess.SubprocessError` if MiniZinc fails."""
    directory = cache / f"{Path(configuration).stem}-{hash_library(configuration)}" / instance
    directory.mkdir(parents=True, exist_ok=True)
    is_json = configuration.endswith(".msc") and "JSON" in Path(configuration).read_text()
    path, output_model = directory / ("model.fzn.json" if is_json else "model.fzn"), directory / "model.ozn"
    marker = directory / "compiled"
    if not marker.exists():
        flags = [
            "-c",
            "--output-mode",
            "dzn",
            "--output-objective",
            "-o",
            str(path),
            "--ozn",
            str(output_model),
        ]
        command = ["minizinc", "--solver", configuration, *flags, *list_files(problems, instance)]
        subprocess.run(command, check=True, capture_output=True, text=True, timeout=COMPILE_TIMEOUT_SECONDS)
        marker.touch()
    return Flattened(path, output_model, *mark_objective_as_output(path))
