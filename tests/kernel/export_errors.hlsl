// RUN: -T lib_6_6 --target cpu --emit-ir
// RUN: -T lib_6_6 --target cpu --emit-ir -DOVERLOADED
// RUN: -T lib_6_6 --target cpu --emit-ir -DRESOURCE
// RUN: -T lib_6_6 --target cpu --emit-ir -DOVERLOADED -exports same=twice
#ifdef OVERLOADED
export int twice(int x) { return 2 * x; }
export float twice(float x) { return 2 * x; }
#endif
#ifdef RESOURCE
export uint first(ByteAddressBuffer buffer) { return buffer.Load(0); }
#endif
