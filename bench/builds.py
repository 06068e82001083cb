#!/usr/bin/python3
"""Races `sheen build` and single compiles against dxc on the configs of a project.

docs/performance.md has the method.
"""

import argparse
import json
import os
import re
import shutil
import subprocess
import tempfile
import time
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from statistics import median

Command = Sequence[str | Path]

FLOOR = "floor: cat of the same files"
DXC = "dxc, a process each"
SINGLE = "sheen, a process each"
ONE_CORE = "sheen build, one core"
TWO_CORES = "sheen build, two cores"
TWO_BUILDS = "two one-core builds at once"
REBUILD = "rebuild, nothing changed"

# One stall of the machine can outlast a whole compile. A job's ratio is the median of these; totals count them all.
RACES_PER_JOB = 3

# Instructions in a listing of DXIL or of SPIR-V.
COUNTED = {
    "texture accesses":
        r"call .*@dx\.op\.(sample|texture)|OpImage(Sparse)?(Sample|Fetch|Gather|DrefGather|Read|Write)",
    "DXIL buffer accesses": r"call .*@dx\.op\.(buffer|rawBuffer)(Load|Store)",
    "DXIL constant rows read": r"call .*@dx\.op\.cbufferLoad",
    "SPIR-V loads and stores": r"Op(Load|Store) ",
    "local variables in memory": r"= alloca |OpVariable \S+ Function",
}


@dataclass(frozen=True)
class Cost:
    cpu: float
    wall: float
    peak_kb: int


def total(costs: Sequence[Cost]) -> Cost:
    return Cost(sum(c.cpu for c in costs), sum(c.wall for c in costs), max(c.peak_kb for c in costs))


def mean(costs: Sequence[Cost]) -> Cost:
    whole = total(costs)
    return Cost(whole.cpu / len(costs), whole.wall / len(costs), whole.peak_kb)


def measure(folder: Path, *commands: Command) -> Cost:
    """Runs the commands at the same time."""
    start = time.perf_counter()
    children = [subprocess.Popen(c, cwd=folder, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL) for c in commands]
    usages = []
    for child in children:
        _, child.returncode, usage = os.wait4(child.pid, 0)
        if child.returncode:
            raise SystemExit(f"this failed in {folder}: {child.args!r}")
        usages.append(usage)
    return Cost(sum(u.ru_utime + u.ru_stime for u in usages), time.perf_counter() - start,
                max(u.ru_maxrss for u in usages))


class Project:
    def __init__(self, sheen: Path, config: Path, scratch: Path) -> None:
        self.sheen, self.config, self.scratch = sheen, config, scratch
        self.cores = sorted(os.sched_getaffinity(0))[:2]
        self.warm: Command = [sheen, "build", config, "-o", scratch / "warm", "--cache-dir", scratch / "cache"]
        measure(config.parent, self.warm)
        self.counts: dict[str, Counter[str]] = {DXC: Counter(), SINGLE: Counter()}
        self.ratios: list[tuple[list[float], str]] = []  # Of each job's races, with its source.
        self.jobs = json.loads((scratch / "warm/manifest.json").read_text())["permutations"]

    def cold(self, cores: Sequence[int]) -> Command:
        out = self.scratch / f"cold{cores[0]}"
        shutil.rmtree(out, ignore_errors=True)
        return ["taskset", "-c", ",".join(map(str, cores)), self.sheen, "build", self.config, "-o", out,
                "--no-cache"]

    def race_builds(self) -> dict[str, Cost]:
        folder, (first, second) = self.config.parent, self.cores
        return {
            ONE_CORE: measure(folder, self.cold([first])),
            TWO_CORES: measure(folder, self.cold(self.cores)),
            TWO_BUILDS: measure(folder, self.cold([first]), self.cold([second])),
            REBUILD: measure(folder, self.warm),
        }

    def count(self, compiler: str, shader: Path, target: str) -> None:
        lister: Command = ["spirv-dis", "--raw-id"] if target == "spirv" else [self.sheen, "-dumpbin"]
        listing = subprocess.check_output([*lister, shader], text=True)
        self.counts[compiler].update({name: len(re.findall(pattern, listing)) for name, pattern in COUNTED.items()})

    def race_singles(self, dxc: Path, share: slice, costs: dict[str, list[Cost]]) -> None:
        folder, outputs = self.config.parent, {DXC: self.scratch / "theirs", SINGLE: self.scratch / "ours"}
        for job in self.jobs[share]:
            arguments = job["arguments"][:job["arguments"].index("-Fo")]
            includes = subprocess.check_output([self.sheen, *arguments, "-Vi", "-Fo", outputs[SINGLE]], cwd=folder,
                                               text=True, stderr=subprocess.DEVNULL).splitlines()
            commands: dict[str, Command] = {DXC: [dxc, *arguments, "-Fo", outputs[DXC]],
                                            SINGLE: [self.sheen, *arguments, "-Fo", outputs[SINGLE]],
                                            FLOOR: ["cat", job["source"], *includes]}
            races = [{name: measure(folder, command) for name, command in commands.items()}
                     for _ in range(RACES_PER_JOB)]
            if outputs[SINGLE].read_bytes() != (self.scratch / "warm" / job["files"][0]).read_bytes():
                raise SystemExit(f"the build and a single compile differ: {arguments}")
            self.ratios.append(([race[DXC].cpu / race[SINGLE].cpu for race in races], job["source"]))
            for name in commands:
                costs[name].append(mean([race[name] for race in races]))
            for name, output in outputs.items():
                self.count(name, output, job["target"])


def report(project: Project, dxc: Path | None, runs: int) -> dict[str, Cost]:
    print(f"{project.config.name}: {len(project.jobs)} permutations")
    singles: dict[str, list[Cost]] = {DXC: [], SINGLE: [], FLOOR: []} if dxc else {}
    rounds = []
    for run in range(runs):  # The two take turns, so that a machine whose speed drifts treats them alike.
        rounds.append(project.race_builds())
        if dxc:
            project.race_singles(dxc, slice(run, None, runs), singles)
    costs = {name: total(each) for name, each in singles.items()}
    costs |= {name: mean([each[name] for each in rounds]) for name in rounds[0]}
    for name, cost in costs.items():
        ratio = f"{costs[DXC].cpu / cost.cpu:8.1f}x" if dxc else ""
        each = 1000 * cost.cpu / len(project.jobs)
        # A child's peak counts this script's own memory, which is more than a single compile takes.
        peak = "" if name in singles else f"{cost.peak_kb / 1024:7.0f} MB"
        print(f"  {name:30}{cost.cpu:8.3f} s CPU{cost.wall:8.3f} s wall{each:9.3f} ms each{ratio}{peak}")
    if dxc:
        least, source = min((median(ratios), source) for ratios, source in project.ratios)
        print(f"  the least ratio for one process is {least:.1f}x, for {source}; in any one race it is "
              f"{min(min(ratios) for ratios, _ in project.ratios):.1f}x; every output equals the build's")
    for name, theirs in (+project.counts[DXC]).items():
        print(f"  {name}: {project.counts[SINGLE][name]} against dxc's {theirs}")
    one = costs[ONE_CORE].wall
    print(f"  two cores are {one / costs[TWO_CORES].wall:.2f} times as fast as one, and two separate builds "
          f"{2 * one / costs[TWO_BUILDS].wall:.2f}")
    print(f"  a rebuild takes {costs[REBUILD].cpu / costs[TWO_CORES].cpu:.1%} of the CPU time and "
          f"{costs[REBUILD].wall / costs[TWO_CORES].wall:.1%} of the wall time")
    return costs


def plot(results: dict[str, dict[str, Cost]], path: Path) -> None:
    from matplotlib import pyplot, rcParams  # type: ignore[import]

    rcParams.update({"svg.fonttype": "none", "svg.hashsalt": "sheen"})
    names = [DXC, SINGLE, TWO_CORES, FLOOR, REBUILD]
    figure, (panels,) = pyplot.subplots(1, len(results), figsize=(9, 2.4), sharex=True, sharey=True, squeeze=False,
                                        layout="constrained")
    for panel, (title, costs) in zip(panels, results.items()):
        colours = ["tab:blue" if name not in (DXC, FLOOR) else "tab:gray" for name in names]
        panel.bar_label(panel.barh(names, [costs[name].cpu for name in names], color=colours), fmt="%.3g s", padding=3)
        panel.set(title=title, xscale="log", xlabel="CPU seconds (logarithmic)", xlim=(0.01, 10 * costs[DXC].cpu))
    panels[0].invert_yaxis()
    figure.savefig(path, metadata={"Date": None, "Creator": None})


def main() -> None:
    def existing(text: str) -> Path:
        if not os.path.exists(text):
            raise argparse.ArgumentTypeError(f"there is no file '{text}'")
        return Path(text).absolute()

    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("sheen", type=existing)
    parser.add_argument("configs", type=existing, nargs="+")
    parser.add_argument("--dxc", type=existing, help="a native dxc; without one, only whole builds are timed")
    parser.add_argument("--runs", type=int, default=5, help="of each whole build, whose mean counts")
    parser.add_argument("--plot", type=Path, help="an SVG or PNG file to write; needs --dxc")
    options = parser.parse_args()
    if options.plot and not options.dxc:
        parser.error("--plot needs --dxc")
    if len(os.sched_getaffinity(0)) < 2:
        parser.error("this needs two cores")
    results = {}
    for config in options.configs:
        with tempfile.TemporaryDirectory() as scratch:
            results[config.stem] = report(Project(options.sheen, config, Path(scratch)), options.dxc, options.runs)
    if options.plot:
        plot(results, options.plot)


if __name__ == "__main__":
    main()
