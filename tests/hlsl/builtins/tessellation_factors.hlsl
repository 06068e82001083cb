// The inside factors are a quarter and all of the averages 3 and 6.75.
// RUN: -T hs_6_0 -DPARTITIONING=integer --emit-ir=final
// RUN: -T hs_6_0 -DPARTITIONING=pow2 --emit-ir=final
// RUN: -T hs_6_0 -DPARTITIONING=fractional_odd --emit-ir=final

struct Factors {
  float edges[4] : SV_TessFactor;
  float inside[2] : SV_InsideTessFactor;
};

Factors constants() {
  float4 edges;
  float2 inside, unrounded;
  Process2DQuadTessFactorsAvg(float4(0.5, 5, 5.5, 8), float2(0.25, 7), edges, inside, unrounded);
  const Factors factors = {edges, inside};
  return factors;
}

#define QUOTE(word) #word
#define STRING(word) QUOTE(word)
[domain("quad")] [partitioning(STRING(PARTITIONING))] [outputtopology("triangle_cw")]
[outputcontrolpoints(1)] [patchconstantfunc("constants")]
float main() : VALUE { return 0; }
