#include "ir/verify.h"

#include <gtest/gtest.h>

#include <algorithm>

#include "ir/text.h"

namespace sheen::ir {
namespace {

// The fault in a module of these lines, which semicolons part, without where it is.
std::string module_fault(std::string text, std::string (*check)(const Module&) = verify) {
  std::ranges::replace(text, ';', '\n');
  Module module;
  Diagnostics diagnostics;
  if (!parse(text, SourceLoc{1}, module, diagnostics)) return "syntax: " + diagnostics.list()[0].message;
  const std::string fault = check(module);
  return fault.find(": ") == std::string::npos ? fault : fault.substr(fault.rfind(": ") + 2);
}

// Likewise, in a function.
std::string fault_in(std::string_view lines, std::string_view attributes = "") {
  return module_fault(
      format("module ps_6_0 {}; input @in: f32x2; private @count: i32; resource @image: texture_2d<f32>;"
             "resource @filter: sampler; resource @list: structured_buffer<f32>;"
             "function @f(%c: bool, %x: f32) {{; {}; }}",
             attributes, lines));
}

TEST(Verify, NamesTheFunctionAndTheInstruction) {
  Module module;
  Diagnostics diagnostics;
  ASSERT_TRUE(parse("function @f() {\n%a: f32 = add 1, 2\nreturn\n}", SourceLoc{1}, module, diagnostics));
  EXPECT_EQ(verify(module), "function 'f': at `%0: f32 = add 1, 2`: the result must be integers");
}

TEST(Verify, Structure) {
  EXPECT_EQ(fault_in("^a: if %c {; break ^a, %x; } else {; return; } -> %r: f32; return"), "");
  EXPECT_EQ(fault_in("discard %c"), "the code ends without a terminator");
  EXPECT_EQ(fault_in("return; return"), "it follows a terminator");
  EXPECT_EQ(fault_in("^a: block {; }; return"), "the arm before has no terminator");
  EXPECT_EQ(fault_in("^a: if %c {; return; }; return"), "the if has no else");
  EXPECT_EQ(fault_in("^a: switch 1 {; case 1:; return; }; return"), "the switch has no default");
  EXPECT_EQ(fault_in("^a: switch 1 {; case 1, 1:; return; }; return"), "the switch has a case twice");
  EXPECT_EQ(fault_in("^a: block {; continue ^a; }; return"), "the label is not a loop's");
  EXPECT_EQ(fault_in("^a: block {; break ^a; }; break ^a"), "the label is not that of an enclosing region");
  EXPECT_EQ(fault_in("discard %c; %p: f32 = parameter; return"), "parameters come first in a function or a loop");
}

TEST(Verify, Scopes) {
  EXPECT_EQ(fault_in("^a: block {; %y: bool = not %c; break ^a; }; discard %y; return"),
            "operand 0 is not a value in scope");
  EXPECT_EQ(fault_in("^a: if %c {; %y: bool = not %c; return; } else {; discard %y; return; }; return"),
            "operand 0 is not a value in scope");
}

TEST(Verify, CarriedValues) {
  EXPECT_EQ(fault_in("^a: block {; break ^a, 1; } -> %r: f32; return"),
            "the results do not match what the breaks carry");
  EXPECT_EQ(fault_in("^a: if %c {; break ^a, 1; } else {; break ^a; }; return"),
            "it does not match the region's other breaks");
  EXPECT_EQ(fault_in("^a: loop (%i: u32 = 0) {; continue ^a, %x; }; return"),
            "it does not match the loop's parameters");
  EXPECT_EQ(fault_in("return 1"), "it does not match the function's result");
}

TEST(Verify, Types) {
  const auto disagreement = [](std::string_view types) {
    return format("the result does not agree with operands of the types ({})", types);
  };
  EXPECT_EQ(fault_in("%y: i32 = load @count; return"), "the type is not a value type");
  EXPECT_EQ(fault_in("%y: f32 = fadd %x, 1; return"), "operand 1 must be floats");
  EXPECT_EQ(fault_in("%y: f32 = fadd %x, f16(1.0); return"), disagreement("f32, f16"));
  EXPECT_EQ(fault_in("%y: u16 = bitcast %x; return"), disagreement("f32"));
  EXPECT_EQ(fault_in("%y: f32x3 = construct %x, %x; return"), disagreement("f32, f32"));
  EXPECT_EQ(fault_in("store @in, f32x2(0.0, 0.0); return"), disagreement("ptr<input, f32x2>, f32x2"));
  EXPECT_EQ(fault_in("call @f, %c; return"), disagreement("u32, bool"));
  EXPECT_EQ(fault_in("%t: texture_2d<f32> = load @image; %y: f32 = texel_load %t, u32x2(0, 0); return"),
            "too few operands");
  EXPECT_EQ(fault_in("%t: texture_2d<f32> = load @image; %y: f32 = texel_load %t, 0, 0, _; return"),
            disagreement("texture_2d<f32>, u32, u32, _"));
}

TEST(Verify, Operands) {
  constexpr std::pair<std::string_view, std::string_view> kCases[] = {
      {"%y: f32 = sample %t, %s, f32x2(0.0, 0.0), _, _, _, _, _, _, _", ""},
      {"%y: f32 = sample %t, %s, f32x2(0.0, 0.0), _, _, _, %x, _, _, _",
       "sample_explicit, and not sample, has a level or gradients"},
      {"%y: f32 = sample_explicit %t, %s, f32x2(0.0, 0.0), _, _, _, _, %x, _, _",
       "there must be two gradients or none, each with a component for each dimension"},
      {"%y: f32 = sample_explicit %t, %s, f32x2(0.0, 0.0), _, _, %x, %x, _, _, _",
       "a bias, a level and gradients exclude each other"},
      {"%y: f32x4 = gather %t, %s, f32x2(0.0, 0.0), _, _, 4", "operand 5 must be below 4"},
      {"%y: f32x5 = texel_load %t, u32x2(0, 0), 0, _", "a texel has at most four components"},
      {"%y: u32x3 = size %t, 0", "it gives too many extents"},
      {"%y: u32 = stride %t", "operand 0 must be a structured buffer"},
      {"%y: u32 = mip_count %s", "operand 0 must be a texture with levels"},
      {"%b: structured_buffer<f32> = load @list; %y: ptr<buffer, array<f32>> = contents %b",
       "the result must point to the buffer's contents"},
      {"%y: f32 = wave_reduce %x, 9", "operand 1 must be below 9"},
      {"%y: u32 = ray_get t_min", "the result does not have the type of what is read"},
      {"call_shader 0, @count", "it takes the address of a passed global"},
      {"call_external 0", "the symbol does not exist"},
      {"scoped_barrier @list, 2", "operand 0 must be a handle or a u32"},
      {"spirv 1, _, false, 0", "each argument must follow a use that suits it"},
      {"%y: u32 = spirv 1, _, false, 5, @count", "it has two results"},
      {"%y: f32 = load undef ptr<input, f32>", "operand 0 is a constant that code cannot use"},
      {"%y: ptr<private, i32> = select %c, @count, @count", "it cannot choose a pointer"},
      {"^a: block {; break ^a, @count; } -> %r: ptr<private, i32>", "a region cannot carry a pointer"},
  };
  for (const auto& [lines, fault] : kCases)
    EXPECT_EQ(fault_in(format("%t: texture_2d<f32> = load @image; %s: sampler = load @filter; {}; return", lines)),
              fault);
}

TEST(Verify, Declarations) {
  constexpr std::pair<std::string_view, std::string_view> kCases[] = {
      {"private @a: f32x5x2", "a side is longer than four"},
      {"private @a: array<void, 2>", "it cannot hold void or a pointer"},
      {"private @a: array<array<f32, 65536>, 65536>", "it has too many fields or values"},
      {"resource @a: array<sampler, 4294967294>", "it has too many fields or values"},
      {"resource @a: array<array<sampler, 65536>, 65536>", "it has too many fields or values"},
      {"private @a: array<array<f32>, 536870912>", "it has too many fields or values"},
      {"private @a: ptr<local, f32>", "it cannot be void or a pointer"},
      {"resource @a: texture_2d", "it needs an element"},
      {"resource @a: constant_buffer<f32>", "its contents must be a struct"},
      {"resource @a: rw_sampler", "it cannot be writable"},
      {"resource @a: sampler [block]", "only a constant or texture buffer is a block"},
      {"resource @a: sampler [class=x]", "no register has its class"},
      {"spirv_type $p [opcode=32, operands=([kind=literal, type=u32, bits=5349], [type=$p])]", "it points to itself"},
      {"spirv_type $p [opcode=21, operands=([kind=literal])]",
       "each operand needs a type, which is a scalar for a constant or a literal"},
      {"input @a: f32 [per_vertex]", "a per-vertex varying is an array"},
      {"input @a: array<f32>", "a varying is a scalar, a vector or a matrix, or bounded arrays of one"},
      {"input @a: array<f32, 2> [semantic_indices=(1)]", "each row needs a semantic index"},
      {"output @a: f32 [stream=4]", "no signature has its stream, row or columns"},
      {"mesh_output @a: f32", "a mesh output, and nothing else, is per-vertex in one of the mesh's arrays"},
      {"function @f() {; return; }; entry hull a = @f", "a hull shader, and no other, has a patch-constant function"},
      {"struct $S {; x: f32; }; mesh_output @a: array<u32, 1> [per_vertex, mesh_array=vertices];"
       "function @f() {; %z: ptr<mesh_output, array<$S, 1>> = zip @a; return; }",
       "the result does not agree with operands of the types (ptr<mesh_output, array<u32, 1>>)"},
  };
  for (const auto& [text, fault] : kCases) EXPECT_EQ(module_fault(std::string(text)), fault);
}

TEST(Verify, WholeShaders) {
  const auto fault = [](std::string_view profile, std::string_view line, std::string_view entries) {
    return module_fault(format("module {}; output @a: f32 [entry=0]; function @f() {{; {}; return; }}; function @g() "
                               "{{; call @f; return; }}; {}",
                               profile, line, entries),
                        verify_shader);
  };
  EXPECT_EQ(fault("ps_6_0", "store @a, 1.0", "entry pixel f = @f"), "");
  EXPECT_EQ(fault("vs_6_0", "", "entry pixel f = @f"), "its profile needs one entry point, of the stage 'vertex'");
  EXPECT_EQ(fault("ps_6_0", "target_write 1", "entry pixel f = @f"), "only a back end makes 'target_write'");
  EXPECT_EQ(fault("lib_6_3", "", "entry pixel f = @f; entry pixel g = @f"), "it needs functions of its own");
  EXPECT_EQ(fault("lib_6_3", "store @a, 1.0", "entry pixel f = @f; entry pixel g = @g"),
            "it uses 'a', which is another's");
}

TEST(Verify, Forms) {
  const auto check = [](std::string_view form, const std::string& lines) {
    EXPECT_EQ(fault_in(lines, format("[forms=({})]", form)), "");
    EXPECT_EQ(fault_in(lines, "[forms=()]"), format("the module no longer has the form '{}'", form));
  };
  check("calls", "call @f, %c, %x; return");
  check("precise_markers", "%y: f32 = precise %x; return");
  check("private_globals", "store @count, 1; return");
  check("aggregate_values", "%y: array<f32, 1> = construct %x; return");
  check("loose_handles", "%y: f32 = evaluate_centroid %x; return");
  check("vector_arithmetic", "%y: f32x2 = load @in; return");
}

}  // namespace
}  // namespace sheen::ir
