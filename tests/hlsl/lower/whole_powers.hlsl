// RUN: -T ps_6_0 -HV 2016 --emit-ir=final
// HLSL 2016 multiplies out small whole exponents, so a negative base works.
float4 main(float x : X) : SV_Target { return float4(pow(x, 5), pow(x, -2), pow(x, 100), pow(x, 2.5)); }
