#!/usr/bin/env bash
# Builds the engine example with the Bazel rule, in a sandbox and with a disk cache. It downloads nothing.
# Usage: bazel_test.sh SHEEN, with Bazel 7 or later on the PATH.
set -euo pipefail
sheen=$(realpath "$1")
root=$(realpath "$(dirname "${BASH_SOURCE[0]}")/../..")
work=$(mktemp -d)
trap 'chmod -R u+w "$work"; rm -rf "$work"' EXIT

make_workspace() {
  mkdir -p "$work/$1"
  cd "$work/$1"
  cp -r "$root/examples/engine" "$root/bazel" "$sheen" .
  touch MODULE.bazel
  cat >BUILD.bazel <<END
load("//bazel:defs.bzl", "sheen_shaders")
platform(name = "host")
sheen_shaders(name = "shaders", config = "engine/shaders.cfg", srcs = glob(["engine/*.hlsl*"]), sheen = "sheen",
              targets = ["dxil", "spirv"], batches = 3)
END
}

# build EXPECTED: the summary of Bazel's actions must hold that text.
build() {
  bazel --batch --output_base="$PWD.state" build //:shaders --spawn_strategy=sandboxed \
    --disk_cache="$work/cache" --noshow_progress \
    --override_repository=bazel_tools="$work/tools" --registry="file://$work/tools" --repository_disable_download \
    --host_platform=//:host --platforms=//:host --incompatible_autoload_externally= 2>&1 | tee "$work/log"
  grep -Eq "processes:.* $1" "$work/log"
  rm -rf "$work/direct"
  "$sheen" build engine/shaders.cfg -o "$work/direct" -p dxil,spirv --no-cache --quiet
  diff -r bazel-bin/shaders "$work/direct"
}

# The real bazel_tools would have Bazel fetch modules for its own rules, none of which is used here.
mkdir "$work/tools"
echo 'module(name = "bazel_tools")' >"$work/tools/MODULE.bazel"
make_workspace first
build '4 [a-z]+-sandbox'
make_workspace second
build '4 disk cache hit'
echo "The Bazel rule passed."
