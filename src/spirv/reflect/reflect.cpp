#include "spirv/reflect.h"

#include <algorithm>
#include <map>
#include <set>

#include "spirv/reflect/declarations.h"

namespace sheen::spirv {
namespace {

using reflection::EntryPoint;
using Record = Index::Record;

std::optional<reflection::Stage> stage_of_model(spv::ExecutionModel model) {
  using enum spv::ExecutionModel;
  using reflection::Stage;
  constexpr std::pair<spv::ExecutionModel, Stage> kStages[] = {{Vertex, Stage::Vertex},
                                                               {TessellationControl, Stage::Hull},
                                                               {TessellationEvaluation, Stage::Domain},
                                                               {Geometry, Stage::Geometry},
                                                               {Fragment, Stage::Pixel},
                                                               {GLCompute, Stage::Compute},
                                                               {TaskNV, Stage::Amplification},
                                                               {TaskEXT, Stage::Amplification},
                                                               {MeshNV, Stage::Mesh},
                                                               {MeshEXT, Stage::Mesh},
                                                               {RayGenerationKHR, Stage::RayGeneration},
                                                               {IntersectionKHR, Stage::Intersection},
                                                               {AnyHitKHR, Stage::AnyHit},
                                                               {ClosestHitKHR, Stage::ClosestHit},
                                                               {MissKHR, Stage::Miss},
                                                               {CallableKHR, Stage::Callable}};
  for (const auto& [its_model, stage] : kStages) {
    if (its_model == model) return stage;
  }
  return std::nullopt;
}

class ModuleReflector {
 public:
  explicit ModuleReflector(const Index& index) : index_(index), declarations_(index) {}

  reflection::Module run() {
    module_.format = reflection::Format::Spirv;
    module_.version = {index_.version() >> 16 & 0xff, index_.version() >> 8 & 0xff};
    for (const Record& record : index_.records()) visit(record);
    for (const Record& record : index_.records()) {
      if (record.op == spv::Op::OpEntryPoint) add_entry_point(record);
    }
    // Without -fspv-reflect, only its name says whose a counter is.
    std::set<std::string> names;
    for (const reflection::Resource& resource : module_.resources) names.insert(resource.name);
    for (reflection::Resource& resource : module_.resources)
      resource.has_counter |= names.contains("counter.var." + resource.name);
    return std::move(module_);
  }

 private:
  // A pointer to a resource, or to an element of an array of them.
  struct Pointer {
    uint32_t resource;
    uint32_t indices_left;  // Before that of a member.
  };
  struct Function {
    std::set<uint32_t> resources;
    std::vector<Word> callees;
  };

  void visit(const Record& record) {
    using enum spv::Op;
    switch (record.op) {
      case OpVariable: return add_resource(record);
      case OpSpecConstant:
      case OpSpecConstantTrue:
      case OpSpecConstantFalse: return add_constant(record);
      case OpFunction: function_ = record[1]; return;
      case OpAccessChain:
      case OpInBoundsAccessChain:
      case OpCopyObject: return follow(record[1], record[2], record.from(3));
      case OpFunctionCall:
        functions_[function_].callees.push_back(record[2]);
        for (size_t i = 3; i < record.size(); ++i) use_whole(record[i]);
        return;
      case OpCopyMemory: use_whole(record[1]); [[fallthrough]];
      case OpStore: return use_whole(record[0]);
      case OpLoad:
      case OpArrayLength:
      case OpImageTexelPointer: return use_whole(record[2]);
      default: return;
    }
  }

  void add_resource(const Record& variable) {
    std::optional<reflection::Resource> resource = declarations_.resource(variable);
    if (!resource) return;
    for (reflection::Member& member : resource->members) member.is_used = false;
    pointers_[variable[1]] = {static_cast<uint32_t>(module_.resources.size()), resource->rank};
    module_.resources.push_back(std::move(*resource));
  }

  void add_constant(const Record& record) {
    const std::optional<Word> id = index_.number({record[1]}, spv::Decoration::SpecId);
    if (!id) return;
    uint64_t bits = record.op == spv::Op::OpSpecConstantTrue ? 1 : 0;
    for (size_t i = 2; i < std::min<size_t>(record.size(), 4); ++i) bits |= uint64_t{record[i]} << (32 * (i - 2));
    module_.specialization_constants.push_back(
        {std::string(index_.name({record[1]})), *id, declarations_.type(record[0]).scalar, bits});
  }

  void follow(Word result, Word base, const Record& indices) {
    const auto found = pointers_.find(base);
    if (found == pointers_.end()) return;
    const Pointer pointer = found->second;
    functions_[function_].resources.insert(pointer.resource);
    if (indices.size() <= pointer.indices_left) {
      pointers_[result] = {pointer.resource, pointer.indices_left - static_cast<uint32_t>(indices.size())};
      return;
    }
    std::vector<reflection::Member>& members = module_.resources[pointer.resource].members;
    const Word member = index_.constant(indices[pointer.indices_left]).value_or(0);
    if (member < members.size()) members[member].is_used = true;
  }

  void use_whole(Word pointer) {
    const auto found = pointers_.find(pointer);
    if (found == pointers_.end()) return;
    functions_[function_].resources.insert(found->second.resource);
    for (reflection::Member& member : module_.resources[found->second.resource].members) member.is_used = true;
  }

  std::vector<uint32_t> resources_reached_from(Word first) {
    std::set<uint32_t> resources;
    std::set<Word> seen{first};
    for (std::vector<Word> pending{first}; !pending.empty();) {
      const Function& function = functions_[pending.back()];
      pending.pop_back();
      resources.insert(function.resources.begin(), function.resources.end());
      for (const Word callee : function.callees) {
        if (seen.insert(callee).second) pending.push_back(callee);
      }
    }
    return {resources.begin(), resources.end()};
  }

  void add_entry_point(const Record& record) {
    const std::optional<reflection::Stage> stage = stage_of_model(static_cast<spv::ExecutionModel>(record[0]));
    if (!stage) index_.fail(format("Vulkan has no execution model {}", record[0]));
    EntryPoint& entry = module_.entry_points.emplace_back();
    entry.name = entry.symbol = record.text(2);
    entry.stage = *stage;
    entry.resources = resources_reached_from(record[1]);
    for (size_t i = 3 + entry.name.size() / sizeof(Word); i < record.size(); ++i)
      declarations_.add_varying(index_.definition(record[i]), entry);
    for (const Record& mode : index_.records()) {
      const bool is_mode = mode.op == spv::Op::OpExecutionMode || mode.op == spv::Op::OpExecutionModeId;
      if (is_mode && mode[0] == record[1]) read_mode(static_cast<spv::ExecutionMode>(mode[1]), mode.from(2), entry);
    }
  }

  void read_mode(spv::ExecutionMode mode, const Record& operands, EntryPoint& entry) const {
    using enum spv::ExecutionMode;
    using reflection::Domain;
    using reflection::Partitioning;
    using reflection::Primitive;
    using reflection::TessellatorOutput;
    const bool tessellates = entry.stage == reflection::Stage::Hull || entry.stage == reflection::Stage::Domain;
    const auto constant = [&](size_t index) { return index_.constant(operands[index]).value_or(0); };
    switch (mode) {
      case LocalSize: entry.threads = {operands[0], operands[1], operands[2]}; return;
      case LocalSizeId: entry.threads = {constant(0), constant(1), constant(2)}; return;
      case EarlyFragmentTests: entry.early_depth_stencil = true; return;
      case Invocations: entry.instances = operands[0]; return;
      case OutputVertices: (tessellates ? entry.output_control_points : entry.max_vertices) = operands[0]; return;
      case OutputPrimitivesEXT: entry.max_primitives = operands[0]; return;
      case InputPoints: entry.input_primitive = Primitive::Point; return;
      case InputLines: entry.input_primitive = Primitive::Line; return;
      case InputLinesAdjacency: entry.input_primitive = Primitive::LineAdjacency; return;
      case InputTrianglesAdjacency: entry.input_primitive = Primitive::TriangleAdjacency; return;
      case Triangles:
        if (tessellates) entry.domain = Domain::Triangle;
        if (!tessellates) entry.input_primitive = Primitive::Triangle;
        return;
      case Quads: entry.domain = Domain::Quad; return;
      case Isolines: entry.domain = Domain::Isoline; return;
      case OutputPoints: entry.output_primitive = Primitive::Point; return;
      case OutputLineStrip:
      case OutputLinesEXT: entry.output_primitive = Primitive::Line; return;
      case OutputTriangleStrip:
      case OutputTrianglesEXT: entry.output_primitive = Primitive::Triangle; return;
      case SpacingEqual: entry.partitioning = Partitioning::Integer; return;
      case SpacingFractionalEven: entry.partitioning = Partitioning::FractionalEven; return;
      case SpacingFractionalOdd: entry.partitioning = Partitioning::FractionalOdd; return;
      case PointMode: entry.tessellator_output = TessellatorOutput::Point; return;
      case VertexOrderCw: entry.tessellator_output = TessellatorOutput::TriangleClockwise; return;
      case VertexOrderCcw: entry.tessellator_output = TessellatorOutput::TriangleCounterclockwise; return;
      default: return;
    }
  }

  const Index& index_;
  Declarations declarations_;
  std::map<Word, Pointer> pointers_;
  std::map<Word, Function> functions_;
  Word function_ = 0;
  reflection::Module module_;
};

}  // namespace

reflection::Module reflect(std::string_view bytes, Diagnostics& diagnostics) {
  const Index index(bytes, diagnostics);
  return ModuleReflector(index).run();
}

}  // namespace sheen::spirv
