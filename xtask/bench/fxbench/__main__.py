"""Time fx and the fastest peers side by side, on generated inputs, with verified answers."""

import argparse
import json
import os
import shutil
import sys
from fnmatch import fnmatch
from pathlib import Path

from . import measure, peers, report, workloads
from .report import Row
from .workloads import WORKLOADS, Workload


def parse_options() -> argparse.Namespace:
    names = " ".join(WORKLOADS)
    parser = argparse.ArgumentParser("cargo xtask bench", description=__doc__, epilog=f"workloads: {names}")
    add = parser.add_argument
    add("--fx", type=Path, default="target/release/fx", metavar="PATH", help="default: %(default)s")
    add("--no-fx", action="store_true", help="time only the peers")
    add("--only", default="*", metavar="GLOB[,GLOB]", help="workloads to run")
    add("--job", choices=["arrow", "ndjson", "css", "xpath"], help="default: every job")
    add("--seed", type=int, default=1, metavar="N", help="changes the data and its shape")
    add("--scale", type=float, default=1.0, metavar="F", help="multiplies the row counts")
    add("--runs", type=int, default=3, metavar="N", help="timed runs, for the median (default: 3)")
    add("--all-peers", action="store_true", help="not only those known to be fastest")
    add("--json", type=Path, metavar="FILE", help="also write every measurement here")
    add("--min-speedup", type=float, metavar="X", help="exit 1 if a counted row is below this")
    options = parser.parse_args()

    globs = options.only.split(",")
    if unknown := [glob for glob in globs if not any(fnmatch(name, glob) for name in WORKLOADS)]:
        parser.error(f"no workload matches {', '.join(unknown)}")
    options.cases = [
        (workload, job)
        for workload in WORKLOADS.values()
        for job in workload.jobs
        if options.job in (None, job) and any(fnmatch(workload.name, glob) for glob in globs)
    ]
    if not options.cases:
        parser.error(f"none of those workloads has the job {options.job}")
    if options.runs < 1 or options.scale <= 0 or options.seed < 0:
        parser.error("--runs and --scale must be positive, and --seed not negative")
    if options.no_fx and options.min_speedup is not None:
        parser.error("--min-speedup needs fx")
    if not options.no_fx and not shutil.which(options.fx.absolute()):
        parser.error(f"no executable at {options.fx}: run `cargo build --release`, or pass --fx or --no-fx")
    return options


def prepare(workload: Workload, options: argparse.Namespace) -> Path:
    cache = Path(os.environ["FX_BENCH_DIR"]).absolute()
    folder = workloads.folder_for(workload, cache, options.seed, options.scale)
    if not folder.exists():
        note(f"generating {workload.name}")
        workloads.generate(workload, folder, options.seed, options.scale)
    return folder


def run_case(workload: Workload, job: str, folder: Path, options: argparse.Namespace) -> list[Row]:
    """One row against the libraries, and one against the native tools if there are any."""
    known = peers.fastest(workload.name, job)
    names = peers.readers(workload.name, job) if options.all_peers else known
    contenders = [] if options.no_fx else [measure.fx(options.fx.absolute(), workload, job, folder)]
    contenders += [measure.library(name, workload, job, folder) for name in names]
    contenders += measure.natives(workload, job, folder)
    results = measure.race(contenders, job, folder, options.runs)

    fx = None if options.no_fx else results[0]
    size = workload.input(folder).stat().st_size / 1e6
    groups = [[result for result in results if result.kind == kind] for kind in ("library", "native")]
    rows = [Row(workload.name, job, size, not workload.latency, fx, group) for group in groups if group]
    for result in results:
        if result.problem:
            note(f"{workload.name} {job}: {result.name} {result.status}: {result.problem}")
    if rows[0].ranked and rows[0].ranked[0].name not in known:
        note(f"{workload.name} {job}: {rows[0].ranked[0].name} won, but is not in peers.FASTEST")
    return rows


def note(message: str) -> None:
    print(f"# {message}", file=sys.stderr, flush=True)


def main() -> int:
    options = parse_options()
    load = os.getloadavg()[0]
    if load > 0.5 * (os.cpu_count() or 1):
        note(f"load average is {load:.1f}: timings will be noisy if something else is running")
    folders = {workload.name: prepare(workload, options) for workload, _ in options.cases}
    os.sync()  # keep write-back of new inputs out of the timings

    print(report.HEADER, flush=True)
    rows: list[Row] = []
    for workload, job in options.cases:
        for row in run_case(workload, job, folders[workload.name], options):
            print(row.line(), flush=True)
            rows.append(row)

    if options.json:
        settings = {key: getattr(options, key) for key in ("seed", "scale", "runs")}
        options.json.write_text(json.dumps(report.as_json(rows, **settings, load=load), indent=1) + "\n")
    if options.no_fx:
        return 0 if all(row.ranked for row in rows) else 1
    line, passed = report.verdict(rows, options.min_speedup)
    print(line)
    return 0 if passed else 1


if __name__ == "__main__":
    sys.exit(main())
