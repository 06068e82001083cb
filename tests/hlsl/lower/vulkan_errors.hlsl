// RUN: -T vs_6_0 -spirv
struct Push { float x; };
[[vk::push_constant, vk::binding(1)]] Push first;
[[vk::push_constant]] Push second;
[[vk::binding(2)]] float loose;
[[vk::constant_id(0)]] const int undecided;
[[vk::constant_id(1)]] static const int hidden = 1;

void main() { discard; }
