#include "dxil/signature.h"

#include <algorithm>

#include "base/small_vector.h"
#include "base/text.h"
#include "dxil/layout.h"
#include "dxil/packing.h"

namespace sheen::dxil {
namespace {

using ir::Scalar;
using ir::Stage;
using ir::SystemValue;

constexpr SemanticInfo kSemantics[] = {
#define SEMANTIC(id, metadata_number, part_number, model, demand, meanings) \
  {SystemValue::id, metadata_number, part_number, model, Demand::demand, meanings},
#include "dxil/semantics.def"
#undef SEMANTIC
};

constexpr uint32_t kTargets = 8;
constexpr size_t kLongestName = 64;

// A "patch" or "primitive" input has one value for all the vertices.
enum class SignaturePoint : uint8_t {
  VertexInput,
  VertexOutput,
  HullPatchInput,
  HullInput,
  HullOutput,
  HullPatchOutput,
  DomainPatchInput,
  DomainInput,
  DomainOutput,
  GeometryPrimitiveInput,
  GeometryInput,
  GeometryOutput,
  PixelInput,
  PixelOutput,
  ComputeInput,
  MeshInput,
  MeshVertexOutput,
  MeshPrimitiveOutput,
};

SignaturePoint point_of(Stage stage, const ir::Global& global) {
  using enum SignaturePoint;
  const bool is_input = global.space == ir::Space::Input;
  const bool is_per_vertex = global.varying.is_per_vertex;
  switch (stage) {
    case Stage::Vertex: return is_input ? VertexInput : VertexOutput;
    case Stage::Hull:
      if (is_input) return is_per_vertex ? HullInput : HullPatchInput;
      return global.varying.is_patch_constant && !is_per_vertex ? HullPatchOutput : HullOutput;
    case Stage::Domain: return !is_input ? DomainOutput : is_per_vertex ? DomainInput : DomainPatchInput;
    case Stage::Geometry: return !is_input ? GeometryOutput : is_per_vertex ? GeometryInput : GeometryPrimitiveInput;
    case Stage::Pixel: return is_input ? PixelInput : PixelOutput;
    case Stage::Mesh:
      if (global.space != ir::Space::MeshOutput) return MeshInput;
      return global.varying.mesh_array == ir::MeshArray::Vertices ? MeshVertexOutput : MeshPrimitiveOutput;
    default: return ComputeInput;
  }
}

bool is_patch_constant(SignaturePoint point) {
  return point == SignaturePoint::HullPatchOutput || point == SignaturePoint::DomainPatchInput;
}

bool has_interpolation(SignaturePoint point) {
  using enum SignaturePoint;
  return point != VertexInput && point != PixelOutput && point != GeometryPrimitiveInput && !is_patch_constant(point);
}

InterpolationMode interpolation_of(const ir::Varying& varying, const Element& element) {
  using enum InterpolationMode;
  const auto has = [&](ir::Interpolation modifier) { return varying.interpolation.has(modifier); };
  if (has(ir::Interpolation::NoInterpolation)) return Constant;
  const bool is_flat = !ir::info(element.scalar).is_float || varying.mesh_array == ir::MeshArray::Primitives;
  if (varying.interpolation.empty() && is_flat) return Constant;
  const bool is_flat_on_screen = has(ir::Interpolation::NoPerspective) || element.system_value == SystemValue::Position;
  if (has(ir::Interpolation::Sample)) return is_flat_on_screen ? NoPerspectiveSample : Sample;
  if (has(ir::Interpolation::Centroid)) return is_flat_on_screen ? NoPerspectiveCentroid : Centroid;
  return is_flat_on_screen ? NoPerspective : Linear;
}

bool has_perspective(InterpolationMode mode) {
  using enum InterpolationMode;
  return mode == Linear || mode == Centroid || mode == Sample;
}

// The type that the element should have had, or nothing.
std::string_view unmet_demand(const Element& element) {
  const bool is_float = ir::info(element.scalar).is_float;
  const bool is_uint =
      element.scalar == Scalar::U32 || element.scalar == Scalar::U16 || element.scalar == Scalar::MinU16;
  const bool is_one = element.columns == 1;
  switch (info(element.system_value).demand) {
    case Demand::Anything: return "";
    case Demand::Float: return is_float && is_one ? "" : "float";
    case Demand::Floats: return is_float ? "" : "made of floats";
    case Demand::Float3: return is_float && element.columns == 3 ? "" : "float3";
    case Demand::Float4: return is_float && element.columns == 4 ? "" : "float4";
    case Demand::Uint: return is_uint && is_one ? "" : "uint";
    case Demand::Uint32: return element.scalar == Scalar::U32 && is_one ? "" : "uint";
    case Demand::Boolean: return !is_float && is_one ? "" : "bool";
  }
  return "";
}

bool has_index(const Element& element, uint32_t index) {
  if (element.indices.empty()) return index - element.first_index < element.rows;
  return std::ranges::find(element.indices, index) != element.indices.end();
}

bool is_depth(SystemValue value) { return value >= SystemValue::Depth && value <= SystemValue::DepthGreaterEqual; }

class SignatureBuilder {
 public:
  SignatureBuilder(const ir::Module& module, uint32_t entry, uint32_t validator_minor, Diagnostics& diagnostics)
      : module_(module),
        entry_(module.entry_points[entry]),
        validator_minor_(validator_minor),
        diagnostics_(diagnostics) {}

  Signatures run(std::span<const ir::GlobalId> globals, bool optimized) {
    const uint32_t errors = diagnostics_.error_count();
    for (const ir::GlobalId id : globals) {
      const ir::Space space = module_.globals[id].space;
      if (space == ir::Space::MeshPayload) result_.mesh_payload = id;
      if (ir::is_varying(space) && module_.globals[id].varying.mesh_array != ir::MeshArray::Indices) add(id);
    }
    if (diagnostics_.error_count() != errors) return std::move(result_);
    function_loc_ = entry_.loc;
    for (Signature* signature : {&result_.input, &result_.output, &result_.patch_constant}) pack(*signature, optimized);
    return std::move(result_);
  }

 private:
  void add(ir::GlobalId id) {
    const ir::Global& global = module_.globals[id];
    const ir::Varying& varying = global.varying;
    const SignaturePoint point = point_of(entry_.stage, global);
    const bool is_patch_functions = varying.is_patch_constant && entry_.patch_constant_function;
    function_loc_ = is_patch_functions ? module_.functions[entry_.patch_constant_function].loc : entry_.loc;
    const Meaning meaning = meaning_of(global, point);
    Signatures::Slot& slot = result_.slots[id];
    slot.meaning = meaning;
    if (meaning == Meaning::NotAllowed) return;

    Element element = describe(global, point, meaning);
    if (meaning == Meaning::Operation) {
      // A patch-constant function may ask again for what the hull shader has.
      element.stream = entry_.stage == Stage::Hull && varying.is_patch_constant ? 1 : 0;
      const bool may_repeat = varying.is_implicit || entry_.stage == Stage::Compute;
      if (!may_repeat && is_distinct(element, operations_)) operations_.elements.push_back(element);
      return;
    }
    const bool is_of_primitive = point == SignaturePoint::MeshPrimitiveOutput;
    if (is_of_primitive && element.interpolation != InterpolationMode::Constant) {
      reject(element, "'{}' belongs to a primitive, and so cannot be interpolated");
    }
    slot.is_patch_constant = is_patch_constant(point) || is_of_primitive;
    Signature& signature = slot.is_patch_constant             ? result_.patch_constant
                           : global.space == ir::Space::Input ? result_.input
                                                              : result_.output;
    slot.element = static_cast<uint32_t>(signature.elements.size());
    if (!is_valid(element) || !is_distinct(element, signature)) return;
    if (element.system_value == SystemValue::IsFrontFace) {
      element.scalar = validator_minor_ >= 2 ? Scalar::U32 : Scalar::Bool;
    }
    if (meaning != Meaning::Target) return signature.elements.push_back(element);
    for (uint32_t row = 0; row < element.rows; ++row) {
      Element& target = signature.elements.emplace_back(element);
      target.rows = 1;
      target.indices = {};
      target.start_row = target.first_index = element.index(row);
    }
  }

  Meaning meaning_of(const ir::Global& global, SignaturePoint point) {
    const ir::Varying& varying = global.varying;
    const SemanticInfo& semantic = info(varying.system_value);
    const bool is_output = ir::is_output(global.space);
    auto meaning = static_cast<Meaning>(semantic.meanings[static_cast<size_t>(point)]);
    if (global.space == ir::Space::Output && ir::has_thread_groups(entry_.stage)) meaning = Meaning::NotAllowed;
    if (varying.system_value == SystemValue::OutputControlPointId && varying.is_patch_constant) {
      meaning = Meaning::NotAllowed;
    }
    const Element written{varying.semantic, global.loc};
    if (meaning == Meaning::NotAllowed) {
      reject(written, "semantic '{}' is not allowed on this {} of a {} shader", is_output ? "output" : "input",
             ir::info(entry_.stage).name);
    } else if (module_.profile.minor < semantic.least_model) {
      reject(written, "semantic '{}' needs shader model 6.{}", semantic.least_model);
    } else {
      return meaning;
    }
    return Meaning::NotAllowed;
  }

  Element describe(const ir::Global& global, SignaturePoint point, Meaning meaning) const {
    const ir::Varying& varying = global.varying;
    const ir::Types& types = module_.types;
    Element element{.name = varying.semantic,
                    .loc = global.loc,
                    .meaning = meaning,
                    .first_index = varying.semantic_index,
                    .indices = varying.semantic_indices,
                    .stream = varying.stream,
                    .start_row = varying.row.value_or(Element::kNoRow),
                    .start_column = varying.column,
                    .used = varying.used_columns};
    if (meaning != Meaning::Arbitrary) {
      element.system_value = varying.system_value;
      element.name = ir::kSystemValueNames[static_cast<size_t>(varying.system_value)];
    }
    ir::TypeId type = varying.is_per_vertex ? types[global.type].element : global.type;
    for (; types[type].kind == ir::TypeKind::Array; type = types[type].element) {
      element.rows = static_cast<uint32_t>(std::min<uint64_t>(uint64_t{element.rows} * types[type].count, UINT16_MAX));
    }
    element.scalar = types[type].scalar;
    element.columns = types[type].count;
    if (types[type].kind == ir::TypeKind::Matrix) {
      element.rows *= vectors_of(types, type).count;
      element.columns = vectors_of(types, type).length;
    }
    if (has_interpolation(point)) element.interpolation = interpolation_of(varying, element);
    return element;
  }

  template <class... Arguments>
  bool reject(const Element& element, std::string_view pattern, const Arguments&... arguments) {
    diagnostics_.error(function_loc_, pattern, element.name, arguments...);
    diagnostics_.note(element.loc, "the semantic is here");
    return false;
  }

  bool is_valid(const Element& element) {
    const SystemValue value = element.system_value;
    if (element.name.size() > kLongestName) return reject(element, "semantic '{}' is over {} characters", kLongestName);
    if (ir::info(element.scalar).bits == 64) return reject(element, "'{}' cannot carry a 64-bit type between stages");
    if (element.rows > kSignatureRows) return reject(element, "'{}' needs more than {} rows", kSignatureRows);
    if (element.columns > 4) return reject(element, "'{}' has more than four components");
    if (const std::string_view demand = unmet_demand(element); !demand.empty()) {
      return reject(element, "'{}' must be {}", demand);
    }
    if (!ir::info(element.scalar).is_float && element.interpolation > InterpolationMode::Constant) {
      return reject(element, "'{}' is an integer, and so cannot be interpolated");
    }
    const bool must_vary = value == SystemValue::Position || value == SystemValue::Barycentrics;
    if (must_vary && element.interpolation == InterpolationMode::Constant) {
      return reject(element, "'{}' cannot be nointerpolation");
    }
    if (value == SystemValue::None || element.meaning == Meaning::ClipCull) return true;
    if (value == SystemValue::Target) {
      return std::max(element.first_index, element.index(element.rows - 1)) < kTargets ||
             reject(element, "the highest index of '{}' is {}", kTargets - 1);
    }
    const uint32_t highest = value == SystemValue::Barycentrics ? 1 : 0;
    if (element.first_index > highest) return reject(element, "the highest index of '{}' is {}", highest);
    return element.rows == 1 || element.meaning == Meaning::TessFactor ||
           reject(element, "'{}' cannot be an array or a matrix");
  }

  bool is_distinct(const Element& element, const Signature& signature) {
    const SystemValue value = element.system_value;
    for (const Element& old : signature.elements) {
      if (old.stream != element.stream) continue;
      for (uint32_t row = 0; row < element.rows && equal_ignoring_case(old.name, element.name); ++row) {
        if (has_index(old, element.index(row)))
          return reject(element, "semantic '{}{}' is used twice", element.index(row));
      }
      const auto is_pair = [&](SystemValue a, SystemValue b) { return value == a && old.system_value == b; };
      if ((is_depth(value) && is_depth(old.system_value)) ||
          is_pair(SystemValue::Coverage, SystemValue::InnerCoverage) ||
          is_pair(SystemValue::InnerCoverage, SystemValue::Coverage)) {
        return reject(element, "'{}' cannot be used with '{}'", old.name);
      }
      if (is_pair(SystemValue::Barycentrics, SystemValue::Barycentrics) &&
          has_perspective(old.interpolation) == has_perspective(element.interpolation)) {
        return reject(element, "of two '{}' inputs, exactly one must be noperspective");
      }
    }
    return true;
  }

  // What a pass adds goes below what was lifted.
  static void append_rows(std::span<Element* const> elements, const Signature& signature, uint32_t stream) {
    for (Element* element : elements) {
      if (signature.rows(stream) + element->rows <= kSignatureRows) element->start_row = signature.rows(stream);
    }
  }

  void pack(Signature& signature, bool optimized) {
    const bool is_assembled = entry_.stage == Stage::Vertex && &signature == &result_.input;
    for (uint32_t stream = 0; stream < kStreams; ++stream) {
      if (const Element* misplaced = module_.origin.validator_minor ? find_misplaced(signature, stream) : nullptr)
        reject(*misplaced, "'{}' cannot be packed where it is");
      SmallVector<Element*, kSignatureRows> packed;
      for (Element& element : signature.elements) {
        if (element.stream == stream && needs_row(element) && !element.is_packed()) packed.push_back(&element);
      }
      if (packed.empty()) continue;
      if (signature.rows(stream) != 0 && module_.origin.validator_minor) {
        append_rows(packed, signature, stream);
      } else if (is_assembled) {
        pack_one_to_a_row(packed);
      } else if (optimized) {
        pack_optimized(packed);
      } else {
        pack_prefix_stable(packed);
      }
      Element** const left_out = std::ranges::find_if_not(packed, &Element::is_packed);
      if (left_out == packed.end()) continue;
      reject(**left_out, (*left_out)->meaning == Meaning::ClipCull
                             ? "no room for '{}': clip and cull distances share two rows of four components"
                             : "no room for '{}': a signature has 32 rows of four components");
    }
  }

  const ir::Module& module_;
  const ir::EntryPoint& entry_;
  uint32_t validator_minor_;
  Diagnostics& diagnostics_;
  SourceLoc function_loc_;  // Of the function whose varying is being added.
  Signatures result_;
  Signature operations_;  // Inputs that are in no signature, which must still be distinct.
};

}  // namespace

const SemanticInfo& info(SystemValue value) {
  static_assert(std::size(kSemantics) == std::size(ir::kSystemValueNames));
  static_assert(std::ranges::is_sorted(kSemantics, {}, &SemanticInfo::value));
  return kSemantics[static_cast<size_t>(value)];
}

uint32_t component_type(Scalar scalar) {
  const ir::ScalarInfo& facts = ir::info(scalar);
  if (scalar == Scalar::Bool) return 1;
  const uint32_t size = facts.is_minimum ? 0 : facts.bits / 32U;
  return facts.is_float ? 8 + size : 2 + 2 * size + (facts.is_signed ? 0 : 1);
}

const Element* Signature::find(SystemValue value) const {
  const auto found = std::ranges::find(elements, value, &Element::system_value);
  return found == elements.end() ? nullptr : &*found;
}

uint32_t Signature::components(uint32_t stream) const {
  uint32_t end = 0;
  for (const Element& element : elements) {
    if (!element.is_packed() || element.stream != stream) continue;
    end = std::max(end, (element.start_row + element.rows - 1) * 4 + element.start_column + element.columns);
  }
  return end;
}

bool Signatures::writes_depth() const { return std::ranges::any_of(output.elements, is_depth, &Element::system_value); }

bool Signatures::runs_per_sample() const {
  return std::ranges::any_of(input.elements, [](const Element& element) {
    return element.system_value == SystemValue::SampleIndex || element.interpolation >= InterpolationMode::Sample;
  });
}

Signatures make_signatures(const ir::Module& module, uint32_t entry, std::span<const ir::GlobalId> globals,
                           uint32_t validator_minor, bool pack_optimized, Diagnostics& diagnostics) {
  return SignatureBuilder(module, entry, validator_minor, diagnostics).run(globals, pack_optimized);
}

}  // namespace sheen::dxil
