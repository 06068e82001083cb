// RUN: -T vs_6_0 -spirv -Fo out
void main(float4 a : A, float3 b : B, float s : S, out float4 shuffled : W, out float4 inserted : X,
          out float4 joined : Y, out float3 scaled : Z, out float alpha : ALPHA) {
  shuffled = float4(a.wz, 1, 0);
  inserted = a;
  inserted.y = s;
  joined = float4(b, s);
  scaled = b * s;
  alpha = (float4(sin(b), s) + a).w;  // Nothing needs the sine.
}
