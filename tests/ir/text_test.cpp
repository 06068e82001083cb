#include "ir/text.h"

#include <gtest/gtest.h>

#include <cstdlib>

#include "ir/text/spelling.h"
#include "ir/verify.h"

namespace sheen::ir {
namespace {

// Every piece of syntax, just as the printer writes it.
constexpr std::string_view kEverything =
    R"ir(module hs_6_6 [native_16bit, forms=(calls, aggregate_values, loose_handles, vector_arithmetic)]

struct $Light {
  color: f16x3 [packed_offset=0, vulkan_offset=16]
  "": i32 [bit_fields=([name=low, scalar=i32, width=3], [name=high, scalar=u32, first_bit=3, width=29])]
}

struct $Light#2 {
  base: $Light [base]
  turn: row_major f32x2x1
}

constant @"a::b\22": array<$Light#2, 2> = (zero, (((0.5, -0.0, 0x7c00), -3), (1e+20, undef)))
specialization @fast: bool = true [specialization_id=3]
input @v: array<minf16x1, 3> [semantic=COLOR, semantic_index=2, interpolation=(centroid, noperspective), per_vertex]
output @v#2: f32x4 [system_value=SV_Position, precise, vulkan_location=0]
resource @images: array<rw_texture_2d_ms<unorm f32x4, 8>> [class=u, register=1, space=0, coherent]
resource @hints: feedback_texture_2d<1>

string "%d\0a"

function @main() {
  %0: f64 = call @later, u64(18446744073709500000), f32x2(1.0, 0.1)
  ^0: loop (%1: u32 = -1, %2: f32 = f32(0x7fc00001)) limit 4 [unroll] {
    ^1: switch %1 [branch] {
    case 1, 2:
      continue ^0, 0, undef f32
    default:
      %3: f32 = wave_reduce %2, product [precise]
      break ^0, %3, zero $Light
    }
    unreachable
  } -> %4: f32, %5: $Light
  ^2: if true {
    %6: u32 = sample_count _
    print 0, %6
    return
  } else {
    break ^2
  }
  return
}

function @later(%0: u64, %1: f32x2) -> f64 [noinline] {
  return f64(0.1)
}

function @dead()

entry hull main = @main [patch_constant_function=@main, threads=(1, 2, 3), domain=quad, max_tess_factor=1.5, root_signature="CBV(b0)"]
)ir";

std::string first_error(std::string_view text) {
  Module module;
  Diagnostics diagnostics;
  if (parse(text, SourceLoc{1}, module, diagnostics)) return "";
  return format("{}: {}", diagnostics.list()[0].loc.offset, diagnostics.list()[0].message);
}

Module parsed(std::string_view text, SourceLoc start = SourceLoc{1}) {
  Module module;
  Diagnostics diagnostics;
  EXPECT_TRUE(parse(text, start, module, diagnostics)) << first_error(text);
  return module;
}

TEST(Text, PrintsWhatItParsed) {
  const Module module = parsed(kEverything);
  EXPECT_EQ(verify(module), "");
  EXPECT_EQ(print(module), kEverything);
}

TEST(Text, KeepsLocations) {
  Module module = parsed(kEverything);
  Location& location = module.functions[FunctionId{0}].code[ValueId{0}].location;
  location = module.inlined_at(module.inlined_at(Location{7}, Location{8}), location);
  const std::string text = print(module, {.locations = true});
  const Module again = parsed(text, SourceLoc{5000});
  EXPECT_EQ(print(again, {.locations = true}), text);
  EXPECT_EQ(again.source_loc(again.functions[FunctionId{0}].code[ValueId{0}].location).offset, 7U);
}

TEST(Text, LocatesErrors) {
  EXPECT_EQ(first_error("input @a: f33"), "11: unknown type 'f33'");
  EXPECT_EQ(first_error("input @a: f32 [flat]"), "16: unknown attribute 'flat'");
  EXPECT_EQ(first_error("input @a: f32\ninput @a: u32"), "21: '@a' is defined twice");
  EXPECT_EQ(first_error("constant @a: f32x2 = (1.0)"), "22: too few parts for 'f32x2'");
  EXPECT_EQ(first_error("function @f() {\nreturn %x\n}"), "24: '%x' is not defined");
  EXPECT_EQ(first_error("function @f() {\nreturn at !0\n}"), "27: no such location");
  EXPECT_EQ(first_error("private @a: f32 [at=2147483648]"), "21: no such location");
  EXPECT_EQ(first_error("string \"open"), "8: unterminated string");
}

TEST(Text, AnyTruncationParsesOrIsReported) {
  for (size_t size = 0; size < kEverything.size(); ++size) {
    Module module;
    Diagnostics diagnostics;
    const bool is_parsed = parse(std::string(kEverything.substr(0, size)), SourceLoc{1}, module, diagnostics);
    ASSERT_NE(is_parsed, diagnostics.has_errors()) << size;
  }
}

struct Anything {
  template <class Type>
  operator Type&() const {  // NOLINT(google-explicit-constructor): it stands for any member.
    std::abort();
  }
};

template <class Record, class... Members>
constexpr size_t member_count() {
  if constexpr (requires { Record{Members{}..., Anything{}}; }) {
    return member_count<Record, Members..., Anything>();
  } else {
    return sizeof...(Members);
  }
}

template <class Record>
size_t members_without_attribute() {
  size_t count = member_count<Record>();
  text::kAttributes<Record>([&](std::string_view /*name*/, auto /*member*/) { --count; });
  return count;
}

// A new member needs a row in ir/text/spelling.h.
TEST(Text, SpellsEveryMember) {
  EXPECT_EQ(members_without_attribute<Varying>(), 0U);
  EXPECT_EQ(members_without_attribute<Binding>(), 0U);
  EXPECT_EQ(members_without_attribute<StageSettings>(), 0U);
  EXPECT_EQ(members_without_attribute<BitField>(), 0U);
  EXPECT_EQ(members_without_attribute<Field>(), 2U);       // Name and type.
  EXPECT_EQ(members_without_attribute<Global>(), 4U);      // Name, space, type and initialiser.
  EXPECT_EQ(members_without_attribute<EntryPoint>(), 3U);  // Name, stage and function.
}

}  // namespace
}  // namespace sheen::ir
