// RUN: -T ps_6_0 -spirv -Fo out
struct Draw {
  bool is_lit;
  float2 scale[2];
};
[[vk::push_constant]] Draw draw;
[[vk::constant_id(3)]] const int kMode = -1;

float2 main() : SV_Target { return kMode == 2 && draw.is_lit ? draw.scale[1] : 0; }
