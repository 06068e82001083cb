// RUN: -T cs_6_0 --emit-ir=final
// RUN: -T cs_6_0 -HV 2018 --emit-ir=final
// Each store should equal its index, but for the last: before 2021 a loop's variable outlives it.
static const uint x = 0;
namespace outer {
static const uint x = 1;
namespace inner { uint get() { return x; } }
enum Colour { Red = 2, Green };
}
enum class Mode : uint { First = 3, Second = First + 1 };
struct Counter {
  uint get() { return later() + step; }
  uint later() { return 4; }
  uint step;
  static const uint kSix = 6;
};
typedef struct { uint sample; uint center; } Words;

RWStructuredBuffer<uint> results;

[numthreads(1, 1, 1)]
void main() {
  results[0] = x;
  results[1] = outer::inner::get();
  using namespace outer;
  results[2] = Red;
  results[3] = Colour::Green;
  results[4] = (uint)Mode::Second;
  Counter Counter = {1};
  results[5] = Counter.get();
  results[6] = Counter.kSix;
  Words words = {3, 4};
  results[7] = words.sample + words.center;
  uint i = 8;
  {
    for (uint i = 0; i < 2; ++i) {}
    results[8] = i;
  }
}
