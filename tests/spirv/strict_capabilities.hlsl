// RUN: -T ps_6_0 -spirv -Fo out
// RUN: -T ps_6_0 -spirv -Fo out -fspv-strict-capabilities
ByteAddressBuffer buffers[4];

uint main(uint which : WHICH) : SV_Target { return buffers[NonUniformResourceIndex(which)].Load(0); }
