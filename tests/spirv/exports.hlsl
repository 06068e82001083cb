// RUN: -T lib_6_3 -spirv -fspv-target-env=universal1.5 -Fo out
// RUN: -T lib_6_3 -spirv
export int step_up(inout int count, float by) {
  if (by < 0) return -1;
  return count += by;
}
