# shellcheck shell=bash
# For the tests that are scripts. They run in a scratch folder, and end with `finish`.

source_folder=$(cd "$(dirname "${BASH_SOURCE[0]}")/../.." && pwd)
readonly source_folder
scratch=$(mktemp -d)
readonly scratch
trap 'rm -rf "$scratch"' EXIT
declare -i passed=0 failed=0

# judge WHAT STATUS: a status of 0 passes. The last command's output is in $scratch/output.
judge() {
  if (($2 == 0)); then
    passed+=1
  else
    failed+=1
    echo "FAILED: $1"
    tail -n 20 "$scratch/output"
  fi
}

# check WHAT COMMAND...
check() {
  local -i status=0
  "${@:2}" >"$scratch/output" 2>&1 || status=$?
  judge "$1" $status
}

# expect WHAT STATUS PATTERN COMMAND...: a line of its output must match the extended regular expression.
expect() {
  local -i status=0
  "${@:4}" >"$scratch/output" 2>&1 || status=$?
  ((status == $2)) && grep -qE -- "$3" "$scratch/output" && status=0 || status=1
  judge "$1" $status
}

not() { ! "$@"; }

finish() {
  echo "$passed passed, $failed failed"
  ((failed == 0))
}

cd "$scratch" || exit
cp -r "$source_folder/examples" .
