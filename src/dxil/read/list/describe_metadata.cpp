// Comments on the signatures, the bindings and the dependencies between varyings.
#include "dxil/read/description.h"
#include "dxil/read/list/listing.h"

namespace sheen::dxil::lister {
namespace {

using ir::ResourceKind;
using ir::Stage;

// By InterpolationMode.
constexpr std::string_view kModeNames[] = {"",         "nointerpolation",     "linear",
                                           "centroid", "noperspective",       "noperspective centroid",
                                           "sample",   "noperspective sample"};

std::string describe_elements(const Program& program, SignatureKind kind, std::string_view title) {
  std::string text;
  for (const DeclaredElement& element : declared_elements(program, kind)) {
    text += format("; {:<20} {:5} {:>22}   {:>4}\n", element.name, element.indices[0],
                   kModeNames[static_cast<size_t>(element.interpolation)], mask_letters(element.indexed, ""));
  }
  if (text.empty()) return text;
  return format(
      ";\n; {} signature:\n;\n"
      "; Name                 Index             InterpMode DynIdx\n"
      "; -------------------- ----- ---------------------- ------\n{}",
      title, text);
}

std::string describe_binding(const DeclaredResource& resource) {
  const ResourceShape& shape = resource.shape;
  std::string_view contents = nth_word(
      "- i1 i16 u16 i32 u32 i64 u64 f16 f32 f64 snorm_f16 unorm_f16 snorm_f32 unorm_f32 snorm_f64 unorm_f64 p32i8 "
      "p32u8",
      shape.component_type);
  std::string dimensions(nth_word(
      "- 1d 2d 2dMS 3d cube 1darray 2darray 2darrayMS cubearray buf - - NA NA tbuffer ras fbtex2d fbtex2darray",
      kind_info(shape.kind).number,
      shape.resource_class == ResourceClass::Srv ? "r/o"
      : shape.has_counter                        ? "r/w+cnt"
                                                 : "r/w"));
  if (shape.kind <= ResourceKind::ConstantBuffer) contents = "NA";
  if (shape.kind == ResourceKind::RawBuffer) contents = "byte";
  if (is_structured(shape.kind)) contents = "struct";
  if (ir::info(shape.kind).is_multisampled && shape.parameter != 0) dimensions += std::to_string(shape.parameter);

  const auto of_class = [&](std::string_view words) {
    return nth_word(words, static_cast<size_t>(shape.resource_class));
  };
  const std::string space = resource.space == 0 ? "" : format(",space{}", resource.space);
  return format("; {:<31}{:>10}{:>8}{:>12}{:>8}{:>15}{:>6}\n", resource.name, of_class("texture UAV cbuffer sampler"),
                contents, dimensions, format("{}{}", of_class("T U CB S"), resource.id),
                format("{}{}{}", of_class("t u cb s"), resource.first, space),
                resource.count == Resource::kUnbounded ? "unbounded" : std::to_string(resource.count));
}

std::string describe_bindings(const Program& reflection) {
  std::string text =
      ";\n; Resource Bindings:\n;\n"
      "; Name                                 Type  Format         Dim      ID      HLSL Bind  Count\n"
      "; ------------------------------ ---------- ------- ----------- ------- -------------- ------\n";
  const std::vector<DeclaredResource> resources = declared_resources(reflection);
  using enum ResourceClass;
  for (const ResourceClass resource_class : {Cbv, Sampler, Srv, Uav}) {
    for (const DeclaredResource& resource : resources) {
      if (resource.shape.resource_class == resource_class) text += describe_binding(resource);
    }
  }
  return text + ";\n";
}

// Reads `dx.viewIdState`, which is one array of words.
class DependencyLister {
 public:
  DependencyLister(const Program& program, const Node& words)
      : program_(program), words_(words), uses_view_(declared_flags(program).has(ShaderFlag::ViewId)) {}

  std::string run(Stage stage) {
    const uint32_t inputs = take_count();
    std::string counts = format("; Number of inputs: {}, outputs", inputs);
    if (stage == Stage::Geometry) {
      for (uint32_t stream = 0; stream < kStreams; ++stream) {
        const uint32_t outputs = take_count();
        counts += format("{}{}", stream == 0 ? " per stream: { " : ", ", outputs);
        if (outputs != 0) add_table(inputs, outputs, "Inputs", format("Outputs for Stream {}", stream));
      }
      counts += " }";
    } else {
      const uint32_t outputs = take_count();
      counts += format(": {}", outputs);
      add_table(inputs, outputs, "Inputs", "Outputs");
      if (stage == Stage::Hull || stage == Stage::Domain || stage == Stage::Mesh) {
        const uint32_t others = take_count();
        counts += format(", {}: {}", stage == Stage::Mesh ? "primitive outputs" : "patchconst", others);
        if (stage == Stage::Domain) add_contributions(others, outputs, "PCInputs", "Outputs");
        if (stage != Stage::Domain)
          add_table(inputs, others, "Inputs", stage == Stage::Hull ? "PCOutputs" : "Primitive Outputs");
      }
    }
    return format(";\n; ViewId state:\n;\n{}\n{}{};\n", counts, on_view_, on_inputs_);
  }

 private:
  uint64_t word(uint32_t index) const {
    const std::optional<uint64_t> bits = program_.bits(words_.value(), index);
    if (!bits) words_.fail("a whole table of dependencies");
    return *bits;
  }
  uint32_t take_count() {
    if (word(next_) > 4 * kSignatureRows) words_.fail("a count of components");
    return static_cast<uint32_t>(word(next_++));
  }
  bool has_bit(uint32_t mask, uint32_t bit) const { return (word(mask + bit / 32) >> bit % 32 & 1) != 0; }

  template <class Holds>
  static std::string numbers_where(uint32_t count, Holds holds) {
    std::string text;
    for (uint32_t i = 0; i < count; ++i) {
      if (holds(i)) text += format("{}{}", text.empty() ? "" : ", ", i);
    }
    return text;
  }

  void add_table(uint32_t inputs, uint32_t outputs, std::string_view from, std::string_view to) {
    on_view_ += format("; {} dependent on ViewId: {{ {} }}\n", to,
                       numbers_where(outputs, [&](uint32_t output) { return uses_view_ && has_bit(next_, output); }));
    if (uses_view_) next_ += (outputs + 31) / 32;
    add_contributions(inputs, outputs, from, to);
  }

  void add_contributions(uint32_t inputs, uint32_t outputs, std::string_view from, std::string_view to) {
    const uint32_t stride = (outputs + 31) / 32;
    on_inputs_ += format("; {} contributing to computation of {}:\n", from, to);
    for (uint32_t output = 0; output < outputs; ++output) {
      const std::string list =
          numbers_where(inputs, [&](uint32_t input) { return has_bit(next_ + input * stride, output); });
      if (!list.empty()) on_inputs_ += format(";   output {} depends on inputs: {{ {} }}\n", output, list);
    }
    next_ += inputs * stride;
  }

  const Program& program_;
  Node words_;
  bool uses_view_;
  uint32_t next_ = 0;
  std::string on_view_;
  std::string on_inputs_;
};

}  // namespace

std::string describe_metadata(const Program& program, const Program& reflection) {
  const Stage stage = declared_profile(program).stage;
  std::string text;
  if (stage != Stage::Library) {
    text += describe_elements(program, kInputSignature, "Input");
    text += describe_elements(program, kOutputSignature, stage == Stage::Mesh ? "Vertex Output" : "Output");
    text += describe_elements(program, kPatchConstantSignature,
                              stage == Stage::Mesh ? "Primitive Output" : "Patch Constant");
  }
  text += describe_buffers(reflection);
  text += describe_bindings(reflection);
  if (const Node state{reflection, "dx.viewIdState"}) text += DependencyLister(reflection, state[0]).run(stage);
  return text;
}

}  // namespace sheen::dxil::lister
