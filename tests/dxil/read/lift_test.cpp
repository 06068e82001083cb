#include <gtest/gtest.h>

#include "driver/pipeline.h"
#include "dxil/read.h"
#include "tests/dxil/read/shaders.h"

namespace sheen::test {
namespace {

using namespace dxil::bitcode;  // NOLINT(google-build-using-namespace): nearly every line names a code.
using Fields = std::vector<Operand>;

bool holds(const std::string& text, std::string_view part) { return text.find(part) != std::string::npos; }

// What a listing has after its comments: the parts that those describe are not all written again.
std::string code_of(std::string_view container) {
  const CompileResult result = compile_input(container, {"-dumpbin"});
  return result.succeeded ? result.text.substr(result.text.find("target datalayout")) : result.diagnostics;
}

// A compute shader whose body the test writes, in ways that our own writer never does.
class HandWritten : public ::testing::Test {
 protected:
  HandWritten() : module_(module_of(container_of("[numthreads(1, 1, 1)] void main() {}", {"-T", "cs_6_0"}))) {
    cell_ = module_.add_variable({"cell", word_, 3, false, Linkage::Internal, 4, module_.undefined(word_)});
    module_.pointer_type(word_, 3);
  }

  Value add(InstructionCode code, TypeId type, const Fields& fields) {
    if (type) body_.value_types.push_back(type);
    body_.block_count += ends_block(code) ? 1 : 0;
    return body_.add(code, static_cast<bool>(type), fields);
  }
  Value load() { return add(InstructionCode::Load, word_, {cell_, word_, 3U, 0U}); }
  void store(Value value) { add(InstructionCode::Store, {}, {cell_, value, 3U, 0U}); }
  Value is_zero(Value value) { return add(InstructionCode::Compare, flag_, {value, module_.i32(0), Predicate::Eq}); }
  void branch(const Fields& fields) { add(InstructionCode::Branch, {}, fields); }
  Value declare(std::string_view name, TypeId result, const std::vector<TypeId>& parameters) {
    return module_.add_function(name, module_.function_type(result, parameters), {});
  }
  Value call(Value function, TypeId result, Fields fields) {
    constexpr uint32_t kHasExplicitType = 1U << 15;
    fields.insert(fields.begin(), {0U, kHasExplicitType, module_.functions[function.index()].type, function});
    return add(InstructionCode::Call, result, fields);
  }
  MetadataId debug_node(MetadataCode code, const std::vector<uint64_t>& fields) {
    return module_.metadata.add({.code = code, .fields = module_.arena.copy(fields)});
  }
  std::string finish() {
    add(InstructionCode::Return, {}, {});
    module_.functions[0].body = body_;
    return container_of(module_);
  }

  Module module_;
  Body body_;
  TypeId word_ = module_.integer_type(32);
  TypeId flag_ = module_.integer_type(1);
  Value cell_;
};

TEST_F(HandWritten, BlocksMayComeBeforeTheirDominators) {
  branch({2U});
  store({Value::Kind::Local, 0});
  branch({3U});
  load();
  branch({1U});
  const std::string container = finish();
  EXPECT_TRUE(holds(code_of(container), "  store i32 %3, i32 addrspace(3)* @cell, align 4\n")) << code_of(container);
  EXPECT_TRUE(holds(lifted_text(container), "  %0: u32 = load @cell\n  store @cell, %0\n")) << lifted_text(container);
}

TEST_F(HandWritten, AFunctionIsLiftedIntoEachCaller) {
  const TypeId pointer = module_.pointer_type(word_, 3);
  const Value function = declare("store_unless_zero", word_, {pointer, word_});
  const Value target{Value::Kind::Local, 0};
  const Value number{Value::Kind::Local, 1};
  body_ = {.parameter_count = 2, .value_count = 2, .value_types = {pointer, word_}};
  branch({1U, 2U, is_zero(number)});
  add(InstructionCode::Return, {}, {module_.i32(7)});
  add(InstructionCode::Store, {}, {target, number, 3U, 0U});
  add(InstructionCode::Return, {}, {module_.i32(9)});
  module_.functions[function.index()].body = std::exchange(body_, {});

  store(call(function, word_, {cell_, call(function, word_, {cell_, module_.i32(0)})}));
  const std::string text = lifted_text(finish());
  EXPECT_TRUE(holds(text, "store @cell, 7\n")) << text;
  EXPECT_TRUE(holds(text, "store @cell, 9\n")) << text;
}

TEST_F(HandWritten, RecursionIsRefused) {
  call({Value::Kind::Function, 0}, {}, {});
  EXPECT_TRUE(holds(lifted_text(finish()), "calls nested over 1000 deep"));
}

TEST_F(HandWritten, RayQueriesMayBeKeptInAnArray) {
  const Value allocate = declare("dx.op.allocateRayQuery", word_, {word_, word_});
  const Value abort = declare("dx.op.rayQuery_Abort", module_.type(TypeCode::Void), {word_, word_});
  const TypeId pair = module_.type(TypeCode::Array, {2U, word_});
  const Value queries = add(InstructionCode::Allocate, module_.pointer_type(pair),
                            {pair, word_, module_.i32(1), kExplicitAllocatedType | 3U});
  const auto element = [&](Value index) {
    return add(InstructionCode::Element, module_.pointer_type(word_), {1U, pair, queries, module_.i32(0), index});
  };
  for (const uint32_t i : {0, 1}) {
    const Value query = call(allocate, word_, {module_.i32(178), module_.i32(0)});
    add(InstructionCode::Store, {}, {element(module_.i32(i)), query, 3U, 0U});
  }
  call(abort, {}, {module_.i32(181), add(InstructionCode::Load, word_, {element(load()), word_, 3U, 0U})});
  const std::string text = lifted_text(finish());
  EXPECT_TRUE(holds(text, "ptr<local, array<ray_query, 2>> = variable")) << text;
}

TEST_F(HandWritten, AValueMustDominateItsUses) {
  branch({1U, 2U, is_zero(load())});
  const Value late = load();
  branch({2U});
  store(late);
  EXPECT_TRUE(holds(lifted_text(finish()), "a value is used where it may not exist"));
}

TEST_F(HandWritten, ALoopMustHaveOneEntrance) {
  const Value condition = is_zero(load());
  branch({1U, 2U, condition});
  branch({2U});
  branch({1U, 3U, condition});
  EXPECT_TRUE(holds(lifted_text(finish()), "a loop has two entrances"));
}

TEST_F(HandWritten, UnorderedComparisonsHoldOfNaN) {
  constexpr uint32_t kUnorderedOrLess = 12;
  constexpr uint32_t kOrderedAndNotEqual = 6;
  const TypeId real = module_.type(TypeCode::Float);
  const Value nan = module_.scalar(real, 0x7fc00000);
  Value digits = module_.i32(0);
  for (const uint32_t predicate : {kUnorderedOrLess, kOrderedAndNotEqual}) {
    const Value truth = add(InstructionCode::Compare, flag_, {nan, module_.null(real), predicate});
    digits = add(InstructionCode::Binary, word_, {digits, module_.i32(10), BinaryCode::Mul});
    digits = add(InstructionCode::Binary, word_,
                 {digits, add(InstructionCode::Cast, word_, {truth, word_, CastCode::ZExt}), BinaryCode::Add});
  }
  store(digits);
  EXPECT_TRUE(holds(compile_input(finish(), {"--emit-ir"}).text, "store @cell, 10\n"));
}

TEST_F(HandWritten, DebugLocationsAreListedAndLifted) {
  const auto field = [](MetadataId id) { return uint64_t{id.index} + 1; };
  const MetadataId file = debug_node(MetadataCode::File, {0, field(module_.string("lit.hlsl")), 0});
  const MetadataId function =
      debug_node(MetadataCode::Subprogram, {0, 0, field(module_.string("main")), 0, field(file)});
  const MetadataId call = debug_node(MetadataCode::Location, {1, 30, 2, function.index, 0});
  store(load());
  body_.names.push_back({false, 0, "old"});
  body_.locations.push_back({0, 12, 5, function, call});
  const std::string container = finish();

  const std::string code = code_of(container);
  EXPECT_TRUE(holds(code, "  %old = load i32, i32 addrspace(3)* @cell, align 4, !dbg !7 ; line:12 col:5\n")) << code;
  EXPECT_TRUE(holds(code, "!7 = !DILocation(line: 12, column: 5, scope: !8, inlinedAt: !10)\n")) << code;
  EXPECT_TRUE(holds(code, "!10 = distinct !DILocation(line: 30, column: 2, scope: !8)\n")) << code;

  ir::Module lifted;
  SourceMap sources;
  Arena texts;
  Diagnostics diagnostics;
  dxil::lift(container, lifted, sources, texts, diagnostics);
  const ir::Location location = lifted.functions[ir::FunctionId{0}].code[ir::ValueId{0}].location;
  const SourcePosition position = sources.position(lifted.source_loc(location));
  EXPECT_EQ(format("{}:{}:{}", position.file, position.line, position.column), "lit.hlsl:12:5");
  ASSERT_TRUE(location.is_inlined());
  EXPECT_EQ(sources.position(lifted.source_loc(lifted.inlined_locations.back().call)).line, 30);
}

constexpr std::string_view kStages = R"(
  struct Vertex { float4 position : SV_Position; centroid float2 uv[2] : TEXCOORD2; nointerpolation min16int kind : KIND; };
  struct Patch { float edges[3] : SV_TessFactor; float inside : SV_InsideTessFactor; };
  Texture2DArray<float4> images[4] : register(t2, space1);
  SamplerComparisonState shadow;

  [earlydepthstencil] float2 ps(Vertex v, uint sample_index : SV_SampleIndex) : SV_Target1 {
    if (v.kind < 0) discard;
    float2 uv = EvaluateAttributeAtSample(v.uv[1], sample_index);
    return images[NonUniformResourceIndex(v.kind)].SampleCmp(shadow, float3(uv, 1), ddx_fine(uv.x), int2(1, -1));
  }
  Patch factors(OutputPatch<Vertex, 3> points, uint id : SV_PrimitiveID) { return (Patch)(points[id].uv[1].y); }
  [domain("tri")] [partitioning("pow2")] [outputtopology("triangle_cw")] [outputcontrolpoints(3)] [patchconstantfunc("factors")]
  Vertex hs(InputPatch<Vertex, 4> points, uint i : SV_OutputControlPointID) { return points[i]; }
  [domain("tri")] float4 ds(Patch patch, float3 at : SV_DomainLocation, OutputPatch<Vertex, 3> points) : SV_Position {
    return points[2].position * at.z * patch.edges[1];
  }
  [maxvertexcount(2)] void gs(lineadj Vertex points[4], uint id : SV_PrimitiveID, inout PointStream<Vertex> stream) {
    stream.Append(points[id]);
    stream.RestartStrip();
  })";

// The comments of a listing, but for the hash.
std::string interface_of(std::string_view container) {
  std::string text = compile_input(container, {"-dumpbin"}).text;
  const size_t hash = text.find("; shader hash");
  text.erase(hash, text.find('\n', hash) - hash);
  return text.substr(0, text.find("target datalayout"));
}

TEST(LiftedStages, KeepTheirInterfaceWhenWrittenAgain) {
  for (const std::string stage : {"ps", "hs", "ds", "gs"}) {
    const std::string first = container_of(kStages, {"-T", stage + "_6_6", "-E", stage});
    ir::Module module;
    SourceMap sources;
    Arena texts;
    Diagnostics diagnostics;
    dxil::lift(first, module, sources, texts, diagnostics);
    driver::optimize(module, {}, diagnostics);
    const std::vector<uint8_t> second = dxil::write(module, {}, diagnostics);
    ASSERT_EQ(diagnostics.render(sources), "");
    EXPECT_EQ(interface_of(std::string(second.begin(), second.end())), interface_of(first));
  }
}

TEST(ReadBitcode, IsWrittenAgainWithoutLoss) {
  const std::string container = container_of(kStages, {"-T", "hs_6_0", "-E", "hs"});
  EXPECT_EQ(code_of(container_of(module_of(container))), code_of(container));
}

}  // namespace
}  // namespace sheen::test
