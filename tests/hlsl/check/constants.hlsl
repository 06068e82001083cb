// RUN: -T cs_6_0 --emit-ir=final
// Each store should equal its index.
static const uint3 kGroup = uint3(2, 3, 4);
static const int kNegative = -7;
struct Packed { uint a : 10; uint b : 22; uint c : 1; double d; };
_Static_assert(sizeof(Packed) == 16, "two units, then a double");
_Static_assert(kNegative / 2 == -3 && kNegative % 2 == -1 && kNegative >> 1 == -4, "signed");
_Static_assert(0u - 1 == 0xFFFFFFFF && (1u << 33) == 2, "unsigned");

RWStructuredBuffer<uint> results;

[numthreads(kGroup.x, kGroup.y, kGroup.z)]
void main() {
  float sized[max(2, kGroup.y)];
  float2 deduced[] = {1, 2, float3(3, 4, 5), {6}, 7, 8};
  results[3] = sizeof(sized) / sizeof(float);
  results[4] = sizeof(deduced) / sizeof(deduced[0]);
  results[5] = deduced[2].x;
}
