// RUN: -T ps_6_0 -spirv --emit-ir
struct Push { [[vk::offset(16)]] float4 colour; };
[[vk::push_constant]] Push push;
[[vk::constant_id(3)]] const int steps = 4;
static const int doubled = steps * 2;

float4 main() : SV_Target { return push.colour * doubled; }
