// RUN: -T ps_6_0 -Wno-effects-syntax --emit-ir=final
Texture2D image < string name = "a.png"; >;
SamplerState point_sampler { Filter = MIN_MAG_MIP_POINT; };
sampler old = sampler_state { Texture = <image>; };
technique Old { pass First { PixelShader = compile ps_2_0 main(); } }

float4 main(float2 uv : UV) : SV_Target { return image.Sample(point_sampler, uv); }
