// RUN: -T cs_6_0 -Qembed_debug
// RUN: -T cs_6_0 -Fd a.pdb
// RUN: -T cs_6_0 -Zi -Zs
// RUN: -T cs_6_0 -Zss
// RUN: -T cs_6_0 -fspv-debug=line
// RUN: -T cs_6_0 -spirv -fspv-debug=all
// RUN: -T cs_6_0 -spirv -fspv-debug=vulkan -fspv-extension=SPV_KHR_multiview
[numthreads(1, 1, 1)] void main() {}
