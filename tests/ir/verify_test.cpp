#include "ir/verify.h"

#include <gtest/gtest.h>

#include <algorithm>

#include "ir/text.h"

namespace sheen::ir {
namespace {

// The fault in a function of these lines, which semicolons part, without where it is.
std::string fault_in(std::string lines, std::string_view attributes = "") {
  std::ranges::replace(lines, ';', '\n');
  const std::string text = format(
      "module ps_6_0 {}\n"
      "input @in: f32x2\nprivate @count: i32\nresource @image: texture_2d<f32>\n"
      "function @f(%c: bool, %x: f32) {{\n{}\n}}\n",
      attributes, lines);
  Module module;
  Diagnostics diagnostics;
  if (!parse(text, SourceLoc{1}, module, diagnostics)) return "syntax: " + diagnostics.list()[0].message;
  const std::string fault = verify(module);
  return fault.empty() ? fault : fault.substr(fault.rfind(": ") + 2);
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
