// Scalars are aligned to their size, and bools take 32 bits. A literal picks an atomic's sign.
// RUN: -T cs_6_2 -enable-16bit-types -E padded --emit-ir
// RUN: -T cs_6_6 -E atomics --emit-ir

ByteAddressBuffer source;
RWByteAddressBuffer target;

struct Inner { double wide; half narrow; };
struct Padded { half first; Inner inner; bool2 flags; };
[numthreads(1, 1, 1)] void padded() { target.Store(0, source.Load<Padded>(100).flags); }

[numthreads(1, 1, 1)] void atomics() {
  float old;
  target.InterlockedMin(0, 1);
  target.InterlockedMin(0, -1);
  target.InterlockedMax64(8, 1ull);
  target.InterlockedCompareExchangeFloatBitwise(16, 1, 2, old);
}
