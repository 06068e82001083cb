// RUN: -T cs_6_9 -Fo out
// RUN: -T cs_6_9 -E in_memory --emit-ir=final
RWByteAddressBuffer data;
typedef vector<float, 6> Six;

[numthreads(1, 1, 1)] void main() {
  Six a = data.Load<Six>(0);
  Six b = sqrt(a) * a[1];
  b[2] = dot(a, b);
  data.Store(0, (vector<uint, 5>)b);
  data.Store(32, all(a < b) + Six(1, 2, 3, 4, 5, 6)[a[0]]);
}

// A variable that a varying index writes stays one vector.
[numthreads(8, 1, 1)] void in_memory(uint i : SV_GroupIndex) {
  Six a = data.Load<Six>(0);
  a[i] = 1;
  data.Store(0, a);
}
