#!/usr/bin/python3
"""Compares Sheen's builds with dxc's, first as they are and then with one fault planted in each.

docs/reliability.md has the method.
"""

import argparse
import json
import random
import re
import subprocess
import tempfile
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

VERDICTS = ["same", "different", "error", "inconclusive"]  # By exit status.
QUICK_EFFORT = ["--steps", "2000"]

# One line of docs/ir.md's text: what precedes the operands, the operation, the operands, and its flags and place.
INSTRUCTION = re.compile(r"( +(?:%\d+: [^=]+ = )?(\w+) )([^()\[\]{}]+?)((?: \[.*\])?(?: at \S+)?)")
NUMBER = re.compile(r"-?\d+(\.\d*)?(e[-+]?\d+)?")

# The two operands whose order matters.
ORDERED = dict.fromkeys("sub sdiv udiv srem urem shl sshr ushr slt sle ult ule fsub fdiv frem flt fle".split(), (0, 1))
ORDERED |= dict.fromkeys("select fmad fma smad umad".split(), (1, 2))
COMMUTING = "add mul and or xor smin smax umin umax eq ne fadd fmul fmin fmax feq fne".split()
TAKING_CONSTANTS = {*ORDERED, *COMMUTING, "construct", "store", "break", "continue"}

# Each gives the operands of every faulty form of an instruction. None drops it.
Operands = list[str] | None


def swapped(operation: str, operands: list[str]) -> Iterator[Operands]:
    first, second = ORDERED.get(operation, (0, 0))
    if operands[first] != operands[second]:
        changed = operands.copy()
        changed[first], changed[second] = operands[second], operands[first]
        yield changed


def altered(operation: str, operands: list[str]) -> Iterator[Operands]:
    for i, operand in enumerate(operands):
        if operation in TAKING_CONSTANTS and (number := NUMBER.fullmatch(operand)):
            value = (1.5 * float(operand) or 0.5) if any(number.groups()) else int(operand) ^ 1
            yield [*operands[:i], str(value), *operands[i + 1:]]


def dropped(operation: str, _: list[str]) -> Iterator[Operands]:
    if operation in ("store", "texel_store"):
        yield None


KINDS: dict[str, Callable[[str, list[str]], Iterator[Operands]]] = {
    "swapped operands": swapped, "changed constant": altered, "dropped store": dropped}


def faults_in(lines: Sequence[str], kind: str) -> Iterator[tuple[int, str]]:
    """Each line's number, with what could replace it."""
    for number, line in enumerate(lines):
        if parts := INSTRUCTION.fullmatch(line):
            start, operation, operands, end = parts.groups()
            for changed in KINDS[kind](operation, operands.split(", ")):
                yield number, start + ", ".join(changed) + end if changed else ""


@dataclass(frozen=True)
class Job:
    name: str
    folder: Path
    arguments: list[str]


def read_jobs(path: Path, pattern: str) -> Iterator[Job]:
    for row in map(json.loads, path.read_text().splitlines()):
        line = " ".join(row["args"])
        if re.search(pattern, row["id"]) and re.search(r"[-/]T ?[cvp]s_", line) and "-spirv" not in line:
            yield Job(row["id"], path.parent / row["dir"], row["args"])


class Trial:
    """One job's builds, in a folder of their own."""

    def __init__(self, job: Job, sheen: Path, work: Path) -> None:
        self.job, self.sheen = job, sheen
        self.place = work / re.sub(r"\W", "_", job.name)
        self.place.mkdir(parents=True, exist_ok=True)

    def build(self, compiler: Path, arguments: Sequence[str | Path], output: str) -> bytes | None:
        run = subprocess.run([compiler, *arguments, "-Fo", self.place / output], cwd=self.job.folder,
                             capture_output=True)
        return None if run.returncode else (self.place / output).read_bytes()

    def build_reference(self, dxc: Path) -> bool:
        return (self.place / "dxc.dxil").exists() or self.build(dxc, self.job.arguments, "dxc.dxil") is not None

    def compare(self, name: str, effort: Sequence[str] = ()) -> tuple[str, str]:
        run = subprocess.run([self.sheen, "compare", "dxc.dxil", name, *effort], cwd=self.place, capture_output=True,
                             text=True)
        verdict = VERDICTS[run.returncode] if run.returncode in range(len(VERDICTS)) else "error"
        return verdict, (run.stdout + run.stderr).partition("\n")[0]

    def compare_as_built(self) -> tuple[str, str]:
        if self.build(self.sheen, self.job.arguments, "sheen.dxil") is None:
            return "error", "Sheen does not compile it"
        quick = self.compare("sheen.dxil", QUICK_EFFORT)
        return self.compare("sheen.dxil") if quick[0] == "inconclusive" else quick

    def plant(self, kind: str, chance: random.Random) -> str | None:
        """Builds faulty.dxil, and describes its fault. A fault counts only if it compiles, and to other code."""
        text = self.build(self.sheen, [*self.job.arguments, "--stop-after=final"], "sound.ir")
        sound = text and self.build(self.sheen, ["--passes=", self.place / "sound.ir"], "sound.dxil")
        if not text or not sound:
            return None
        lines = text.decode().split("\n")
        faults = list(faults_in(lines, kind))
        chance.shuffle(faults)
        for number, line in faults:
            (self.place / "faulty.ir").write_text("\n".join([*lines[:number], line, *lines[number + 1:]]))
            if self.build(self.sheen, ["--passes=", self.place / "faulty.ir"], "faulty.dxil") not in (None, sound):
                return f"line {number + 1}, '{lines[number].strip()}', became '{line.strip()}'"
        return None


def summary(title: str, verdicts: Counter[str]) -> str:
    count = verdicts.total()
    return f"{title}: {count}; " + ", ".join(f"{verdicts[v]} {v} ({verdicts[v] / max(count, 1):.1%})" for v in VERDICTS)


def compare_all(trials: Sequence[Trial]) -> None:
    verdicts: Counter[str] = Counter()
    reached: list[int] = []
    for trial in trials:
        verdict, reason = trial.compare_as_built()
        verdicts[verdict] += 1
        reached += map(int, re.findall(r"reached (\d+)% of A", reason))
        if verdict != "same":
            print(f"{trial.job.name}: {reason}", flush=True)
    print(summary("jobs", verdicts))
    print(f"the seeds reached {sum(reached) / max(len(reached), 1):.1f}% of dxc's code on average, and under half in "
          f"{sum(share < 50 for share in reached)} job(s)")


def plant_in_all(trials: Sequence[Trial], seed: int) -> None:
    verdicts: dict[str, Counter[str]] = {kind: Counter() for kind in KINDS}
    for trial in trials:
        chance = random.Random(f"{seed} {trial.job.name}")
        for kind in chance.sample(list(KINDS), len(KINDS)):
            if fault := trial.plant(kind, chance):
                verdict, reason = trial.compare("faulty.dxil")
                verdicts[kind][verdict] += 1
                if verdict != "different":
                    print(f"{trial.job.name}: {fault}\n  {reason}", flush=True)
                break
    for kind, counts in verdicts.items():
        print(summary(kind, counts))
    print(summary("faults", sum(verdicts.values(), Counter())))


def main() -> None:
    def absolute(text: str) -> Path:
        return Path(text).absolute()

    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("sheen", type=absolute)
    parser.add_argument("dxc", type=absolute)
    parser.add_argument("jobs", type=absolute, help="lines of JSON, each with an `id`, its `args`, and their `dir`")
    parser.add_argument("--only", default="", help="a regular expression that a job's id must hold")
    parser.add_argument("--seed", type=int, default=0, help="chooses the faults")
    parser.add_argument("--part", choices=["same", "faults"], help="do only one of the two")
    parser.add_argument("--work", type=absolute, help="a folder that keeps each job's builds; dxc's are used again")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        work = options.work or Path(scratch)
        trials = [Trial(job, options.sheen, work) for job in read_jobs(options.jobs, options.only)]
        built = [trial for trial in trials if trial.build_reference(options.dxc)]
        print(f"dxc compiles {len(built)} of {len(trials)} compute, vertex and pixel jobs", flush=True)
        if options.part != "faults":
            compare_all(built)
        if options.part != "same":
            plant_in_all(built, options.seed)


if __name__ == "__main__":
    main()
