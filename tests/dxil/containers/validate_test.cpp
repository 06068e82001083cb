#include "sheen/validate.h"

#include <gtest/gtest.h>

#include <algorithm>
#include <functional>

#include "dxil/bitcode/writer.h"
#include "dxil/container/container.h"
#include "dxil/read/container.h"
#include "dxil/read/description.h"
#include "dxil/read/function_view.h"
#include "tests/dxil/read/shaders.h"

namespace sheen::test {
namespace {

using dxil::DxOp;
using dxil::Program;
using dxil::bitcode::Operand;
using Parts = std::vector<dxil::Part>;

constexpr std::string_view kSubject = R"hlsl(
  cbuffer Settings { uint step; };
  Texture2D image; SamplerState linear_sampler; RWBuffer<uint> totals;
  [RootSignature("CBV(b0), DescriptorTable(SRV(t0), UAV(u0)), StaticSampler(s0)")]
  float4 main(float2 a : A, float2 b : B) : SV_Target {
    totals[0] = totals[1] / step;
    return image.Sample(linear_sampler, a + b);
  })hlsl";

std::string subject() { return container_of(kSubject, {"-T", "ps_6_0"}); }

// An empty message stands for one that passes.
std::string verdict_after(const std::function<void(Parts&)>& edit, const std::string& original = subject()) {
  Diagnostics diagnostics;
  const dxil::Container container(original, diagnostics);
  Parts parts;
  for (const auto& [code, contents] : container.parts()) parts.push_back(dxil::kept_part(code, contents.bytes()));
  edit(parts);
  const dxil::Bytes bytes = dxil::assemble(parts);
  const ValidateResult result = validate({reinterpret_cast<const char*>(bytes.data()), bytes.size()});
  EXPECT_EQ(result.succeeded, !result.container.empty());
  return result.diagnostics;
}

dxil::Bytes& contents_of(Parts& parts, std::string_view code) {
  return std::ranges::find(parts, code, &dxil::Part::code)->contents;
}

std::string verdict_on_code(const std::function<void(Program&)>& edit, const std::string& original = subject()) {
  const auto edit_code = [&](Parts& parts) {
    dxil::Bytes& part = contents_of(parts, "DXIL");
    Diagnostics diagnostics;
    Program program =
        dxil::read_program(dxil::bitcode_of({{reinterpret_cast<const char*>(part.data()), part.size()}, diagnostics}));
    edit(program);
    part = dxil::program_part(dxil::declared_profile(program), dxil::bitcode::write(program.module));
  };
  return verdict_after(edit_code, original);
}

// Of the entry point's first instruction that matches.
template <class Matches>
Operand* operands_of(Program& program, Matches matches) {
  const dxil::FunctionView view(program, 0);
  const auto step = std::ranges::find_if(view.structure.steps(), [&](const auto& it) { return matches(view, it); });
  std::vector<Operand>& all = program.module.functions[0].body.operands;
  return &all[step->operands.data() - all.data()];
}

Operand* arguments_of(Program& program, DxOp op) {
  return operands_of(program, [&](const auto& view, const auto& step) { return view.calls(&step, op); }) + 5;
}

Operand* division_in(Program& program) {
  return operands_of(program, [](const auto&, const auto& step) {
    return step.code == dxil::bitcode::InstructionCode::Binary && step.operands[2] == dxil::bitcode::BinaryCode::UDiv;
  });
}

void set_number(Program& program, const dxil::Node& list, size_t index, uint64_t number) {
  dxil::bitcode::Module& module = program.module;
  const std::span<const dxil::bitcode::MetadataId> old = module.metadata[list.id()].children;
  std::vector children(old.begin(), old.end());
  children[index] = module.value(module.scalar(program.type_of(list[index].value()), number));
  module.metadata[list.id()].children = module.arena.copy(children);
}

void expect_fault(const std::string& verdict, std::string_view words) {
  EXPECT_NE(verdict.find(words), std::string::npos) << "wanted '" << words << "', but got: " << verdict;
}

TEST(Validator, SignsWhatItPasses) {
  const std::string library = container_of(R"(
    RaytracingAccelerationStructure scene; struct Payload { float x; };
    [shader("miss")] void miss(inout Payload payload) { TraceRay(scene, 0, 1, 0, 0, 0, (RayDesc)1, payload); }
    export float twice(float x) { return 2 * x; })",
                                           {"-T", "lib_6_3"});
  for (const std::string& container :
       {subject(), container_of(kSubject, {"-T", "ps_6_8", "-Zi", "-Qembed_debug"}), library}) {
    const ValidateResult result = validate(std::string(container).replace(4, 16, 16, '\0'));
    EXPECT_EQ(result.diagnostics, "");
    EXPECT_TRUE(result.container == container);
  }
  EXPECT_EQ(verdict_on_code([](Program&) {}), "");
  expect_fault(verdict_after([](Parts& parts) { contents_of(parts, "RDAT")[0] ^= 1; }, library), "RDAT part");
}

TEST(Validator, PassesAWaveOperationThatOnlyALoneDefaultReads) {
  const std::string_view source = R"(
    RWBuffer<uint> output;
    [numthreads(8, 1, 1)] void main(uint i : SV_GroupIndex) {
      switch (WaveActiveSum(i)) { case 0: default: output[i] = 1; }
    })";
  EXPECT_EQ(validate(container_of(source, {"-T", "cs_6_0"})).diagnostics, "");
}

TEST(Validator, PassesALibraryWhose16BitValuesAreAllInLongVectors) {
  const std::string_view source = "export void flip(inout vector<uint16_t, 9> v[2]) { v[0] = ~v[1]; }";
  EXPECT_EQ(validate(container_of(source, {"-T", "lib_6_9", "-enable-16bit-types"})).diagnostics, "");
}

// Each way makes a constant of one operand, after which the program no longer needs what it computed.
TEST(Validator, CountsWhatCodeUsesThoughItWouldFoldAway) {
  using Code = dxil::bitcode::InstructionCode;
  constexpr std::string_view kSource = R"(
    cbuffer Settings { uint mask; bool is_on; };
    Texture2D image; SamplerState nearest; RWBuffer<uint4> colors; RWBuffer<uint> output;
    RaytracingAccelerationStructure scene;
    uint from_heap() { Buffer<uint> words = ResourceDescriptorHeap[0]; return words[0]; }
    uint traced() { RayQuery<0> query; query.TraceRayInline(scene, 0, 1, (RayDesc)1); return query.CommittedStatus(); }
    groupshared uint slots[2];
    [shader("compute")] [numthreads(8, 1, 1)] void main() { [branch] if (is_on) output[0] = USE & mask; })";
  const auto never_enter = [](Program& it) {
    operands_of(it, [](const auto&, const auto& step) { return step.code == Code::Branch; })[2] =
        it.module.scalar(it.module.integer_type(1), 0);
  };
  const auto mask_all = [](Program& it) {
    operands_of(it, [](const auto&, const auto& step) {
      return step.code == Code::Binary && step.operands[2] == dxil::bitcode::BinaryCode::And;
    })[0] = it.module.i32(0);
  };
  for (const std::string use : {"WaveGetLaneCount()", "colors[1].w", "from_heap()", "traced()", "slots[output[1]]",
                                "asuint(image.SampleLevel(nearest, 0, 0, output[1]).x)"}) {
    for (const std::string_view profile : {"cs_6_7", "lib_6_7"}) {
      const std::string container = container_of(kSource, {"-T", profile, "-D", "USE=" + use});
      EXPECT_EQ(verdict_on_code(never_enter, container), "") << use << ' ' << profile;
      EXPECT_EQ(verdict_on_code(mask_all, container), "") << use << ' ' << profile;
    }
  }
}

TEST(Validator, CountsAnOperationOnConstants) {
  const std::string_view source = R"(
    RWBuffer<uint> output;
    [numthreads(8, 1, 1)] void main() { output[0] = msad4(output[1], 2, 3).x; })";
  EXPECT_EQ(verdict_on_code([](Program& it) { arguments_of(it, DxOp::Msad)[0] = it.module.i32(1); },
                            container_of(source, {"-T", "cs_6_0"})),
            "");
}

TEST(Validator, PassesALoadOfOneWideComponent) {
  const std::string_view source = R"(
    RWBuffer<uint64_t> depths;
    [numthreads(8, 1, 1)] void main() { depths[0] = depths[1] + 1; })";
  for (const std::string_view profile : {"cs_6_0", "cs_6_6"})
    EXPECT_EQ(validate(container_of(source, {"-T", profile})).diagnostics, "") << profile;
}

// DXC writes such a choice, though our writer does not.
TEST(Validator, PassesAChoiceOfRayQueries) {
  const std::string_view source = R"(
    RaytracingAccelerationStructure scene; RWBuffer<uint> output;
    [numthreads(8, 1, 1)] void main(uint i : SV_GroupIndex) {
      RayQuery<0> first, second;
      first.TraceRayInline(scene, 0, 1, (RayDesc)1);
      second.Abort();
      const uint place = i == 0 ? 5 : 9;
      output[place] = first.CommittedStatus();
    })";
  const auto choose = [](Program& it) {
    dxil::bitcode::Value chosen;
    Operand* select = operands_of(it, [&](const auto&, const auto& step) {
      chosen = step.result;
      return step.code == dxil::bitcode::InstructionCode::Select;
    });
    select[0] = arguments_of(it, DxOp::RayQueryTrace)[0];
    select[1] = arguments_of(it, DxOp::RayQueryAbort)[0];
    arguments_of(it, DxOp::CommittedStatus)[0] = chosen;
    arguments_of(it, DxOp::BufferStore)[1] = it.module.i32(0);
  };
  EXPECT_EQ(verdict_on_code(choose, container_of(source, {"-T", "cs_6_5"})), "");
}

TEST(Validator, PassesAGeometryShaderWithoutInputs) {
  const std::string_view source = R"(
    struct Vertex { float4 position : SV_Position; };
    [maxvertexcount(1)] void main(inout PointStream<Vertex> stream) { stream.Append((Vertex)1); })";
  EXPECT_EQ(validate(container_of(source, {"-T", "gs_6_0"})).diagnostics, "");
}

TEST(Validator, RefusesPartsThatDoNotAgreeWithTheModule) {
  for (const std::string code : {"SFI0", "ISG1", "OSG1", "PSV0"}) {
    expect_fault(verdict_after([&](Parts& parts) { contents_of(parts, code)[4] ^= 1; }),
                 "the " + code + " part is damaged");
    expect_fault(verdict_after([&](Parts& parts) { std::erase_if(parts, [&](auto& it) { return it.code == code; }); }),
                 "lacks a " + code);
  }
  expect_fault(verdict_after([](Parts& parts) { parts.push_back(parts[0]); }), "there are two of it");
  expect_fault(verdict_after([](Parts& parts) { parts.push_back({"MINE"}); }), "a shader has no such part");
  expect_fault(verdict_after([](Parts& parts) { contents_of(parts, "DXIL")[0] += 1; }), "its header does not agree");
  expect_fault(validate(subject() + "tail").diagnostics, "its parts must fill it");
}

TEST(Validator, HoldsTheRootSignatureToTheBindings) {
  const CompileResult other = compile_input("#define ROOT \"CBV(b0)\"", {"-T", "rootsig_1_1", "-E", "ROOT"});
  const std::string part = other.object.substr(other.object.find("RTS0") + 8);
  expect_fault(verdict_after([&](Parts& parts) { contents_of(parts, "RTS0").assign(part.begin(), part.end()); }), "t0");
  EXPECT_TRUE(validate(other.object, Validation::RootSignature).container == other.object);
  const std::string unsigned_shader = subject().replace(4, 16, 16, '\0');
  EXPECT_TRUE(validate(unsigned_shader, Validation::RootSignature).container == unsigned_shader);
}

TEST(Validator, RefusesCodeThatBreaksARule) {
  expect_fault(verdict_on_code([](Program& it) { division_in(it)[1] = it.module.i32(0); }), "divided by zero");
  expect_fault(
      verdict_on_code([](Program& it) { division_in(it)[1] = it.module.undefined(it.module.integer_type(32)); }),
      "reads an undefined value");
  expect_fault(verdict_on_code([](Program& it) { arguments_of(it, DxOp::CBufferLoadLegacy)[1] = it.module.i32(1); }),
               "past the buffer's end");
  expect_fault(verdict_on_code([](Program& it) { arguments_of(it, DxOp::Sample)[6] = it.module.i32(8); }),
               "from -8 to 7");
  expect_fault(
      verdict_on_code([](Program& it) { arguments_of(it, DxOp::Sample)[1] = arguments_of(it, DxOp::Sample)[0]; }),
      "the sampler is of the wrong kind");
  expect_fault(verdict_on_code([](Program& it) { arguments_of(it, DxOp::LoadInput)[0] = it.module.i32(2); }),
               "no such element");
  expect_fault(verdict_on_code([](Program& it) { it.module.name_metadata("mine", {}); }), "no metadata named 'mine'");
}

TEST(Validator, AppliesTheWritersRulesToMetadata) {
  expect_fault(verdict_on_code([](Program& it) {
                 constexpr size_t kColumn = 9;
                 set_number(it, dxil::Node(it, "dx.entryPoints")[dxil::kEntrySignatures][0][1], kColumn, 1);
               }),
               "'B' cannot be packed where it is");
  expect_fault(verdict_on_code([](Program& it) { set_number(it, dxil::Node(it, "dx.resources")[1][0], 8, 1); }),
               "cannot have a counter");
  expect_fault(verdict_on_code([](Program& it) { set_number(it, dxil::Node(it, "dx.valver"), 1, 10); }),
               "a validator from 1.0 to 1.9");
}

}  // namespace
}  // namespace sheen::test
