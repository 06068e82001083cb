// RUN: -T vs_6_0 --emit-ir
struct Base { float4 position : SV_Position; };
struct Extra { float2 uv; centroid float fog; };
struct Output : Base {
  noperspective Extra extras[2] : TEXCOORD1;
};

Output main(float2x3 basis : BASIS, inout uint id : ID) {
  Output output = (Output)0;
  output.extras[1].uv = basis[1].xy;
  return output;
}
