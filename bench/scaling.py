#!/usr/bin/python3
"""Compiles generated shaders at two sizes, ten times apart, and prints how their CPU time and memory grow.

docs/reliability.md has the method.
"""

import argparse
import os
import subprocess
import tempfile
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

GROWTH = 10
ALLOWED = 12
TARGETS: dict[str, list[str]] = {"DXIL": [], "SPIR-V": ["-spirv", "-fspv-target-env=vulkan1.2"]}


def each(count: int, pattern: str) -> str:
    """The pattern `count` times, with each `#` as the copy's number."""
    return "\n".join(pattern.replace("#", str(i)) for i in range(count))


def shader(body: str, declarations: str = "") -> str:
    return f"""RWStructuredBuffer<float> data;
cbuffer Frame {{ float k; uint count; }};
{declarations}
[numthreads(8, 1, 1)] void main(uint t : SV_DispatchThreadID) {{
float x = data[t];
{body}
data[t] = x;
}}
"""


def library(count: int, entry_point: str) -> str:
    return "RWStructuredBuffer<float> data; struct Payload { float x; };\n" + each(count, entry_point)


SHAPES: dict[str, Callable[[int], str]] = {
    "functions": lambda n: shader(
        each(n, "x = f#(x);"), each(n, "float f#(float x) { if (x > #) return x * k; return sin(x) + #; }")),
    "functions: methods": lambda n: shader(
        each(n, "S# s# = {x, k}; x = s#.f();"), each(n, "struct S# { float a, b; float f() { return a * b; } };")),
    "functions: templates": lambda n: shader(
        each(n, "x = f<#>(x);"), "template <int N> float f(float x) { return x * k + N; }"),
    "functions: with statics": lambda n: shader(
        each(n, "x = f#(x);"), each(n, "static float g# = k; float f#(float x) { g# += x; return g# * x; }")),
    "statements": lambda n: shader(each(n, "x = x * k + #;")),
    "statements: variables": lambda n: shader(each(n, "float v# = x * k + #;") + each(n, "x += v#;")),
    "statements: memory": lambda n: shader(each(n, "data[t + #] = x; x += data[count + #];")),
    "statements: arrays": lambda n: shader(each(n, "{ float a[5] = {x, 1, 2, 3, #}; a[count] = k; x += a[t]; }")),
    "statements: tables": lambda n: shader(each(n, "{ const float a[] = {1, 2, 3, 4, #}; x += a[t]; }")),
    "branches": lambda n: shader(each(n, "if (x > #) { data[#] = x; x *= k; } else x += 1;")),
    "branches: returns": lambda n: shader(each(n, "x = x * k + 1; if (x > #) { data[#] = x; return; }")),
    "branches: breaks": lambda n: shader(
        "for (uint i = 0; i < count; ++i) {" + each(n, "x = x * k + 1; if (x > #) break;") + "}"),
    "branches: cases": lambda n: shader("switch (t) {" + each(n, "case #: x = x * k + #; break;") + "}"),
    "branches: loops": lambda n: shader(each(n, "for (uint i = 0; i < count; ++i) x = x * k + #;")),
    # A local array makes the loop unroll for SPIR-V too.
    "unrolling": lambda n: shader(
        f"float a[2] = {{x, k}}; [unroll] for (uint i = 0; i < {n}; ++i) x = x * a[i & 1] + data[i];"),
    "unrolling: exits": lambda n: shader(
        f"float a[2] = {{x, k}}; [unroll] for (uint i = 0; i < {n}; ++i) "
        "{ x = x * a[i & 1] + data[i]; if (x > 9) break; }"),
    "unrolling: many loops": lambda n: shader(
        "float a[2] = {x, k};" + each(n, "[unroll] for (uint i = 0; i < 2; ++i) x = x * a[i] + #;")),
    "resources": lambda n: shader(each(n, "x += b#[t];"), each(n, "Buffer<float> b#;")),
    "resources: registers": lambda n: shader(each(n, "x += b#[t];"), each(n, "Buffer<float> b# : register(t#);")),
    "library: compute": lambda n: library(
        n, 'Buffer<float> b#; [shader("compute")] [numthreads(8, 1, 1)] '
        "void f#(uint t : SV_DispatchThreadID) { data[t] += b#[t]; }"),
    "library: rays": lambda n: library(n, '[shader("miss")] void f#(inout Payload p) { p.x += data[#]; }'),
}


@dataclass(frozen=True)
class Cost:
    seconds: float
    kilobytes: int


def measure(command: list[str], report: Path) -> Cost:
    # A child of this script would count the script's memory as its own; one of `time` does not.
    child = subprocess.Popen(["/usr/bin/time", "-f", "%M", "-o", str(report), *command])
    _, child.returncode, usage = os.wait4(child.pid, 0)
    if child.returncode:
        raise SystemExit(f"this failed: {' '.join(command)}")
    return Cost(usage.ru_utime + usage.ru_stime, int(report.read_text()))


def least(costs: list[Cost]) -> Cost:
    return Cost(min(cost.seconds for cost in costs), min(cost.kilobytes for cost in costs))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, epilog="Other options go to the compiler.",
                                     allow_abbrev=False)
    parser.add_argument("sheen")
    parser.add_argument("--size", type=int, default=1000, help="the smaller shader's count of its parts")
    parser.add_argument("--runs", type=int, default=5, help="of each compile, whose least counts")
    parser.add_argument("--only", default="", help="a part of the names of the shapes to run")
    options, flags = parser.parse_known_args()
    times: list[float] = []
    memories: list[float] = []
    with tempfile.TemporaryDirectory() as scratch:
        small, large, output, report = (Path(scratch, name) for name in ("small.hlsl", "large.hlsl", "out", "time"))
        for name in (name for name in SHAPES if options.only in name):
            small.write_text(SHAPES[name](options.size))
            large.write_text(SHAPES[name](options.size * GROWTH))
            profile = "lib_6_6" if name.startswith("library") else "cs_6_6"
            for target, target_flags in TARGETS.items():
                command = [options.sheen, "-T", profile, *target_flags, *flags, "-Fo", str(output)]
                rounds = [[measure([*command, str(source)], report) for source in (small, large)]
                          for _ in range(options.runs)]
                before, after = (least([costs[side] for costs in rounds]) for side in (0, 1))
                times.append(after.seconds / before.seconds)
                memories.append(after.kilobytes / before.kilobytes)
                print(f"{name:25}{target:7}{1000 * before.seconds:7.1f} ms{1000 * after.seconds:8.1f} ms"
                      f"{times[-1]:6.1f}x{before.kilobytes / 1024:6.0f} MB{after.kilobytes / 1024:6.0f} MB"
                      f"{memories[-1]:6.1f}x", flush=True)
    if not times:
        parser.error(f"no shape's name has '{options.only}' in it")
    print(f"{GROWTH} times the size takes at most {max(times):.1f} times the time and {max(memories):.1f} times the "
          f"memory; {ALLOWED} is allowed")


if __name__ == "__main__":
    main()
