// RUN: -T cs_6_0 --emit-ir=legalize_resources
RWBuffer<float> results;
static float history[1000000];

[numthreads(1, 1, 1)]
void main(uint lane : SV_GroupIndex) {
  history[lane] = 1;
  results[0] = history[lane ^ 1];
}
