// RUN: -T cs_6_6 -enable-16bit-types -HV 202x
// RUN: -T cs_6_6 -enable-16bit-types -HV 202x -D MISTAKES
// RUN: -T cs_6_6 -D EARLIER
template <typename A, typename B> struct Same { static const bool value = false; };
template <typename A> struct Same<A, A> { static const bool value = true; };
#define HAS_TYPE(expression, type) _Static_assert(Same<__decltype(expression), type>::value, #expression)

groupshared float tile[4];
void clear(groupshared float cells[4]) { cells[0] = 0; }

[numthreads(1, 1, 1)] void main() {
  auto scaled = 2.f32 * float3(1, 2, 3);
  HAS_TYPE(scaled, float3);
  for (auto i = 0; i < 2; ++i) {
    HAS_TYPE(i, int);
  }
  clear(tile);
#ifndef EARLIER
  HAS_TYPE(1.5f16, float16_t);
  HAS_TYPE(1e3F64, double);
  HAS_TYPE(true ? int16_t(1) : uint16_t(1), int);
  HAS_TYPE(true ? int16_t(1) : int16_t(1), int16_t);
  HAS_TYPE(true ? 1u : -1l, int64_t);
  HAS_TYPE(true ? 1.0h : 1, float16_t);
#endif
#ifdef MISTAKES
  auto heap = ResourceDescriptorHeap[0];
  auto bare;
  auto listed = {1, 2};
  auto array[2] = tile;
  scaled = (auto)1;
#endif
}
