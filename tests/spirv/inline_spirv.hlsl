// RUN: -T ps_6_0 -spirv -fspv-target-env=vulkan1.2 -Fo out
// RUN: -T ps_6_0 -spirv -E bad
using Byte [[vk::ext_capability(39)]] =
    vk::SpirvType<21, 1, 1, vk::Literal<vk::integral_constant<uint, 8> >, vk::Literal<vk::integral_constant<bool, false> > >;
struct Carried {
  uint sum, carry;
};

[[vk::ext_instruction(113)]] Byte to_byte(uint value);
[[vk::ext_instruction(113)]] uint from_byte(Byte value);
[[vk::ext_instruction(149)]] Carried add_carry(uint a, uint b);
[[vk::ext_instruction(13, "GLSL.std.450")]] float sine(float angle);
[[vk::ext_instruction(238)]] int atomic_max([[vk::ext_reference]] int at, uint scope, uint semantics, int value);
[[vk::ext_instruction(61)]] int load([[vk::ext_reference]] int at, [[vk::ext_literal]] uint access);

[[vk::ext_builtin_input(16)]] static const float2 point_coord;
[[vk::ext_builtin_output(22)]] static float depth;
[[vk::ext_decorate(19)]] RWStructuredBuffer<int> peak;

[[vk::spvexecutionmode(12)]]
float main([[vk::ext_decorate(30, 5), vk::ext_decorate_string(5635, "note")]] int level : LEVEL) : SV_Target {
  vk::ext_execution_mode(14);
  depth = sine(point_coord.x);
  sine(point_coord.y);
  int seen = atomic_max(peak[0], vk::DeviceScope, 0, level);
  return from_byte(to_byte(add_carry(load(seen, 1), 7).carry));
}

float bad(int level : LEVEL) : SV_Target { return load(level + 1, level); }
