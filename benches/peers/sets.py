"""The workloads of each set, with their right answers and fastest peers."""

import argparse
import sys
import tempfile
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import NamedTuple

import workloads as w

INSTANCES = Path(tempfile.gettempdir()) / "arcwise-peers"


class Workload(NamedTuple):
    name: str
    source: Callable[[], w.Instance] | str  # a generator, or the name of a file of Sudokus
    answer: int
    peer: str  # the fastest peer found, with its best tuning; "" where none finishes


SETS = {
    "core": [
        Workload("clock", lambda: w.clock(100_000), 1, "gecode bnd size 4"),
        Workload("sudoku-4x4", lambda: w.all_sudokus(2, 2, 1000), 288_000, "gecode val first 1"),
        Workload("sudoku-hard", "hardest375.txt", 375, "gecode dom afc 1"),
        Workload("sudoku-17", "clues17.txt", 4916, "gecode dom size 4"),
        Workload("queens", lambda: w.queens(12), 14_200, "gecode val size 1"),
        Workload("latin", lambda: w.latin(5), 161_280, "gecode val size 1"),
        Workload("langford", lambda: w.langford(11), 35_584, "gecode val afc 2"),
        Workload("colouring", lambda: w.colouring(110, 5, 860, 1), 0, "gecode bnd afc 1"),
        Workload("relations", lambda: w.relations(30, 15, 210, 2, 0.30, 1), 1774, "gecode dom afc 1"),
        Workload("relations-wide", lambda: w.relations(14, 100, 48, 2, 0.72, 2), 22, "gecode dom afc 1"),
    ],
    "rich": [
        Workload("ternary", lambda: w.relations(30, 8, 70, 3, 0.55, 1), 829, "gecode val afc 4"),
        Workload("costas", lambda: w.costas(10), 2160, "gecode val first 1"),
        Workload("magic", lambda: w.magic(4), 7040, "gecode val afc 1"),
        Workload("golomb", lambda: w.golomb(10), 55, "gecode bnd first 1"),
        Workload("completion", lambda: w.completion(30, 330, 6, 1), 6, "cpsat"),
    ],
    "counting": [
        Workload("colour3", lambda: w.board(12, 3, "equal"), 198475392061658571459051861720, "graphillion"),
        Workload("colour4", lambda: w.board(8, 4, "equal"), 21347600864026839539754492, "graphillion"),
        Workload(
            "independent",
            lambda: w.board(19, 2, "both"),
            105105055066577962012604229608317915229737651637019975757755051314,
            "graphillion",
        ),
        Workload(
            "kings",
            lambda: w.board(19, 2, "both", diagonal=True),
            2720444488584821384410936779813343554469758172682,
            "graphillion",
        ),
        Workload("dominoes", lambda: w.dominoes(16), 2444888770250892795802079170816, "graphillion"),
        Workload("shuffled", lambda: w.board(9, 3, "equal", shuffle_seed=1), 93574975249028022, "ganak"),
        Workload("tree", lambda: w.tree(1000, 4, 1), 4 * 3**999, "ganak"),
        Workload(
            "minesweeper",
            lambda: w.minesweeper(16, 30, 99, 60, 1),
            53186405089693540085407508692485216702258847457750384640000000,
            "",
        ),
    ],
    "core-more": [
        Workload("sudoku-16", lambda: w.sudoku_holes(4, 150, 300, 1), 600, "gecode dom afc 4"),
        Workload("sudoku-25", lambda: w.sudoku_holes(5, 320, 10, 1), 20, "gecode dom afc 1"),
        Workload("list-colouring", lambda: w.list_colouring(150, 8, 4, 1700, 1), 0, "gecode bnd afc 1"),
        Workload("subgraph-sparse", lambda: w.subgraph(14, 150, 0.3, 0.1, 1), 140, "gecode val afc 1"),
        Workload("subgraph-dense", lambda: w.subgraph(12, 44, 0.85, 0.5, 1), 0, "gecode dom afc 1"),
        Workload("futoshiki", lambda: w.futoshiki(7, 36, 0, 1), 15_539, "gecode dom afc 1"),
        Workload("knights", lambda: w.knights_paths(4, 5), 164, "gecode dom first 1"),
        Workload("frequencies", lambda: w.frequencies(50, 14, 370, 4, 1), 0, "gecode bnd afc 1 restart"),
        Workload("catalogue", lambda: w.catalogue(2000, 16, 6, 50, 1), 20_841, "gecode bnd size 1"),
        Workload("dense-loose", lambda: w.relations(36, 6, 490, 2, 0.11, 1), 189, "gecode val size 1"),
        Workload("sparse-tight", lambda: w.relations(60, 20, 150, 2, 0.67, 1), 613_074, "gecode bnd afc 1"),
    ],
    "rich-more": [
        Workload("knapsacks", lambda: w.knapsacks(70, 10, 1), 1049, "cpsat"),
        Workload("all-interval", lambda: w.all_interval(11), 648, "gecode bnd size 1"),
        Workload("graceful", lambda: w.graceful_wheel(7), 1876, "gecode bnd size 1"),
        Workload("killer", lambda: w.killer_sudoku(5, 0, 1), 84, "cpsat"),
        Workload("quaternary", lambda: w.relations(20, 6, 43, 4, 0.5, 1), 362, "gecode bnd afc 1"),
        Workload("job-shop", lambda: w.job_shop(10, 10, 1), 84, "cpsat"),
        Workload("bin-packing", lambda: w.bin_packing(16, 4, 1), 2424, "gecode val first 1"),
        Workload("partition", lambda: w.partition(31), 17_444, "gecode val first 1"),
    ],
    "counting-more": [
        Workload("cubic-graph", lambda: w.cubic_graph(90, 1), 106828251287603709, "ganak"),
        Workload("lattice", lambda: w.lattice(4, 4, 5), 57283489008811, "graphillion"),
        Workload(
            "clique-tree", lambda: w.clique_tree(60, 4, 3, 0.15, 1), 95196555546645103435202112, "ganak"
        ),
        Workload("permutations", lambda: w.near_permutations(40, 4), 22805293459947228577016, "graphillion"),
    ],
}


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("names", nargs="*", metavar="NAME", help=f"a workload, or a set: {', '.join(SETS)}")
    parser.add_argument("--sudoku", type=Path, metavar="DIR", help="where the Sudoku files are")


def named(names: list[str]) -> list[Workload]:
    """The named workloads, and those of the named sets."""
    everything = [workload for group in SETS.values() for workload in group]
    known = SETS | {workload.name: [workload] for workload in everything}
    if unknown := [name for name in names if name not in known]:
        sys.exit(f"no set or workload named {', '.join(unknown)}; choose from {', '.join(known)}")
    return list(dict.fromkeys(workload for name in names for workload in known[name]))


def chosen(names: list[str], sudoku: Path | None) -> Iterator[tuple[Workload, Path]]:
    """The same workloads, each with its instance file written."""
    INSTANCES.mkdir(exist_ok=True)
    for workload in named(names):
        if callable(workload.source):
            instance = workload.source()
        elif sudoku is None:
            print(f"{workload.name}: skipped, as it needs --sudoku DIR", file=sys.stderr)
            continue
        elif (sudoku / workload.source).is_file():
            instance = w.sudoku_file(sudoku / workload.source)
        else:
            sys.exit(f"{sudoku} has no {workload.source}; README.md says where to get it")
        file = INSTANCES / f"{workload.name}.csp"
        file.write_text(instance.text())
        yield workload, file
