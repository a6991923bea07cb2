"""Time the paths through fx that the race leaves out, each against its plain twin."""

import argparse
import json
import os
import statistics
import sys
import zlib
from dataclasses import dataclass
from fnmatch import fnmatch
from pathlib import Path

from . import path_inputs, records, writers
from .measure import Contender, Failed, Result
from .path_inputs import MAKERS, Inputs, Unavailable

SLOW = 3.0
LAYOUT = "{:<24} {:>8}  {:<20} {:>8} {:>7}  {}"

# A command's first word is "fx" or "library". A word that names a file of MAKERS stands for that file.
Command = tuple[str, ...]


@dataclass(frozen=True)
class Job:
    command: Command
    twin: str | None = None
    stdin: str | None = None


def read(file: str, *flags: str, to: str = "ndjson") -> Command:
    return ("fx", "read", file, *flags, "--to", to)


def run(node_type: str, payload: str, **config: object) -> Command:
    return ("fx", "run", json.dumps({"type": node_type, "config": config}), payload)


def processor(node_type: str, direction: str, payload: str, **config: object) -> Command:
    key = "Document" if direction == "parse" else "Items"
    return run(node_type, payload, direction=direction, inputKey=key, outputKey=key, **config)


JOBS = {
    "csv": Job(read("orders.csv")),
    "csv-to-arrow": Job(read("orders.csv", to="arrow")),
    "to-json": Job(read("orders.csv", to="json"), "csv"),
    "to-csv": Job(read("orders.csv", to="csv"), "csv"),
    "to-parquet": Job(read("orders.csv", to="parquet"), "csv"),
    "to-xlsx": Job(read("node.csv", to="xlsx"), "short-csv"),
    "filters": Job(read("orders.csv", "-w", "Qty>50", "-w", "Plant=DE01 || Note~leak|worn"), "csv"),
    "columns": Job(read("orders.csv", "-s", "OrderId,Price,Note"), "csv"),
    "time-zone": Job(read("orders.csv", "--source-time-zone", "Europe/Berlin"), "csv"),
    "text-mode": Job(read("orders.csv", "--value-types", "text"), "csv"),
    "overturned": Job(read("overturned.csv"), "csv"),
    "gzip": Job(read("orders.csv.gz"), "csv"),
    "stdin": Job(read("-"), "csv", stdin="orders.csv"),
    "short-floats": Job(read("short-floats.csv")),
    "long-floats": Job(read("long-floats.csv"), "short-floats"),
    "xlsx": Job(read("orders.xlsx")),
    "xlsx-text-mode": Job(read("orders.xlsx", "--value-types", "text"), "xlsx"),
    "xlsx-inline-strings": Job(read("inline.xlsx"), "xlsx"),
    "xlsx-formulas": Job(read("formulas.xlsx"), "xlsx"),
    "xlsx-libreoffice": Job(read("libreoffice.xlsx"), "xlsx"),
    "xlsb": Job(read("orders.xlsb"), "xlsx"),
    "ods": Job(read("orders.ods")),
    "ods-libreoffice": Job(read("libreoffice.ods"), "ods"),
    "library-batches": Job(("library", "batches", "orders.csv"), "csv-to-arrow"),
    "library-deserialize": Job(("library", "deserialize", "orders.csv"), "csv"),
    "short-csv": Job(read("node.csv")),
    "short-xml": Job(read("node.xml")),
    "short-json": Job(read("node.json")),
    "node-file": Job(run("transform.extract.file", "base64-payload.json"), "to-json"),
    "node-csv-parse": Job(processor("CsvProcessor", "parse", "csv-payload.json", hasHeader=True), "short-csv"),
    "node-csv-serialize": Job(processor("CsvProcessor", "serialize", "rows-payload.json"), "short-json"),
    "node-xml-parse": Job(processor("XmlProcessor", "parse", "xml-payload.json"), "short-xml"),
    "node-xml-serialize": Job(
        processor("XmlProcessor", "serialize", "tree-payload.json", rootElement="Orders"), "short-json"
    ),
    "node-flatfile-parse": Job(run("flatfile.parse", "csv-payload.json"), "short-csv"),
    "node-flatfile-create": Job(run("flatfile.create", "rows-payload.json"), "short-json"),
}


def parse_options() -> argparse.Namespace:
    names = " ".join(name for name, job in JOBS.items() if job.twin)
    parser = argparse.ArgumentParser("cargo xtask bench-paths", description=__doc__, epilog=f"paths: {names}")
    add = parser.add_argument
    add("--fx", type=Path, default="target/release/fx", metavar="PATH", help="default: %(default)s")
    add("--library", type=Path, default="target/release/examples/library_paths", metavar="PATH")
    add("--only", default="*", metavar="GLOB[,GLOB]", help="paths to run")
    add("--seed", type=int, default=1, metavar="N", help="changes the data and its shape")
    add("--scale", type=float, default=1.0, metavar="F", help="multiplies the row counts")
    add("--runs", type=int, default=3, metavar="N", help="timed runs, for the median (default: 3)")
    add("--max-ratio", type=float, default=float("inf"), metavar="X", help="exit 1 if a path is above this")
    options = parser.parse_args()
    globs = options.only.split(",")
    options.paths = [name for name, job in JOBS.items() if job.twin and any(fnmatch(name, glob) for glob in globs)]
    if not options.paths or options.runs < 1:
        parser.error("--only must match a path, and --runs be positive")
    return options


def contender(job: Job, inputs: Inputs, options: argparse.Namespace) -> Contender:
    program, *words = job.command
    command = [str(getattr(options, program).absolute())]
    command += [str(inputs.get(word)) if word in MAKERS else word for word in words]
    return Contender(Result(program, "fx"), lambda _: command, str(inputs.get(job.stdin)) if job.stdin else os.devnull)


def time_pair(job: Job, inputs: Inputs, options: argparse.Namespace) -> list[float]:
    """The seconds of a job and of its twin. They take turns, after one lap that is not timed."""
    pair = [contender(one, inputs, options) for one in (job, JOBS[job.twin])]
    laps = [[one.run(os.devnull) for one in pair] for _ in range(options.runs + 1)]
    return [statistics.median(times) for times in zip(*laps[1:], strict=True)]


def main() -> int:
    options = parse_options()
    version = zlib.crc32(b"".join(Path(module.__file__).read_bytes() for module in (path_inputs, records, writers)))
    folder = Path(os.environ["FX_BENCH_DIR"], "data", f"paths-seed{options.seed}-x{options.scale:g}-{version:08x}")
    inputs, passed = Inputs(folder, options.seed, options.scale), True
    print(LAYOUT.format("path", "s", "plain twin", "twin s", "ratio", "").rstrip(), flush=True)
    for name in options.paths:
        job = JOBS[name]
        try:
            seconds, twin_seconds = time_pair(job, inputs, options)
        except (Unavailable, Failed) as error:
            passed &= isinstance(error, Unavailable)
            print(LAYOUT.format(name, "-", job.twin, "-", "-", error), flush=True)
            continue
        ratio = seconds / twin_seconds
        passed &= ratio <= options.max_ratio
        cells = (name, f"{seconds:.3f}", job.twin, f"{twin_seconds:.3f}", f"{ratio:.2f}x", "slow" * (ratio > SLOW))
        print(LAYOUT.format(*cells).rstrip(), flush=True)
    return 0 if passed else 1


if __name__ == "__main__":
    sys.exit(main())
