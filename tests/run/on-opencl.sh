#!/usr/bin/env bash
# Stands in for build/bin/sheen, or for $SHEEN, and runs on OpenCL what was meant for the CPU device.
set -euo pipefail
arguments=()
previous=
for argument in "$@"; do
  [[ $previous == --device && $argument == cpu ]] && argument=opencl
  arguments+=("$argument")
  previous=$argument
done
exec "${SHEEN:-$(dirname "${BASH_SOURCE[0]}")/../../build/bin/sheen}" "${arguments[@]}"
