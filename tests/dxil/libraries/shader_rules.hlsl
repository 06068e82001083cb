// RUN: -T lib_6_3 -D CASE=1
// RUN: -T lib_6_3 -D CASE=2
// RUN: -T lib_6_3 -D CASE=3
// RUN: -T lib_6_3 -D CASE=4
// RUN: -T lib_6_7 -D CASE=5
struct First { float value; };
struct Second { int value; };
struct Nothing {};

#if CASE == 1
[shader("mesh")] [numthreads(1, 1, 1)] [outputtopology("line")] void early() {}
#elif CASE == 2
[shader("raygeneration")] [RootSignature("")] void rooted() {}
#elif CASE == 3
[shader("miss")] void twice(inout First payload) {}
[shader("miss")] void twice(inout Second payload) {}
#elif CASE == 4
[shader("miss")] void empty(inout Nothing payload) {}
#elif CASE == 5
// All of this is allowed.
template <typename T> struct Hit;
template <> struct [raypayload] Hit<int> { int id : read(caller) : write(miss); };
[shader("miss")] [numthreads(1, 1, 1)] void missed(inout Hit<int> hit) { hit.id = 0; }

RWStructuredBuffer<int> stack;
groupshared int large[9000];
export void churn() { large[stack.IncrementCounter()] = large[stack.DecrementCounter()]; }
#endif
