// RUN: -T cs_6_0 -spirv -Fh shader.h -Vn kShader -MD
// RUN: -T cs_6_10
// RUN: -T lib_6_3 -Wno-misplaced-attributes
// RUN: -T cs_6_0 --emit-ir=no_such_pass -Od --passes=sweep
[numthreads(1, 1, 1)]
void main() {}
