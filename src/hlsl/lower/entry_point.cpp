// Finds the entry points, and wraps each in a function that loads its inputs and stores its outputs.
#include <algorithm>

#include "base/spelling.h"
#include "hlsl/builtins/objects.h"
#include "hlsl/front_end.h"
#include "hlsl/lower/calls.h"
#include "hlsl/lower/clip_planes.h"
#include "hlsl/lower/globals.h"
#include "hlsl/lower/inline_spirv.h"
#include "hlsl/lower/library.h"
#include "hlsl/lower/mesh.h"
#include "hlsl/lower/model_rules.h"
#include "hlsl/lower/nodes.h"
#include "hlsl/lower/passing.h"
#include "hlsl/lower/stage_settings.h"
#include "hlsl/lower/varyings.h"
#include "hlsl/syntax/scope.h"

namespace sheen::hlsl::lowering {
namespace {

using ir::Stage;

constexpr uint32_t kMostStreams = 4;

struct InputPrimitive {
  Modifier modifier;
  ir::Primitive primitive;
  uint32_t vertices;
};
constexpr InputPrimitive kInputPrimitives[] = {
    {Modifier::Point, ir::Primitive::Point, 1},
    {Modifier::Line, ir::Primitive::Line, 2},
    {Modifier::Triangle, ir::Primitive::Triangle, 3},
    {Modifier::LineAdj, ir::Primitive::LineAdjacency, 4},
    {Modifier::TriangleAdj, ir::Primitive::TriangleAdjacency, 6},
};

ir::Primitive output_primitive(const Type* stream) {
  if (stream->object == ObjectKind::PointStream) return ir::Primitive::Point;
  return stream->object == ObjectKind::LineStream ? ir::Primitive::Line : ir::Primitive::Triangle;
}

const FunctionDeclaration& find_entry(const Shader& shader, std::string_view name) {
  const FunctionDeclaration* found = nullptr;
  for (const FunctionDeclaration* function : shader.program.functions) {
    if (!function->body || !is_named(*function, name)) continue;
    if (found) shader.diagnostics.fatal(function->loc, "entry point '{}' is overloaded", name);
    found = function;
  }
  if (found) return *found;
  Nearest nearest(name);
  for (const FunctionDeclaration* function : shader.program.functions) {
    if (function->body && function->scope->is_global()) nearest.consider(function->text());
  }
  shader.diagnostics.fatal({}, "entry point '{}' is not defined{}", name,
                           nearest.word().empty() ? "; -E names another" : nearest.hint());
}

const FunctionDeclaration& require_patch_constant_function(const Shader& shader, const FunctionDeclaration& entry) {
  if (const FunctionDeclaration* found = find_patch_constant_function(shader.program, entry)) return *found;
  const Attribute& attribute = *find_attribute(entry.annotations->attributes, AttributeKind::PatchConstantFunc);
  shader.diagnostics.fatal(attribute.loc, "no function named '{}' outputs SV_TessFactor", attribute.text);
}

// How one function of an entry point meets the stages around it.
struct Signature {
  struct Parameter {
    Port input;
    Port output;
    std::optional<uint32_t> stream;
    ValueId node_port;
  };

  const FunctionDeclaration& function;
  Port result;
  std::vector<Parameter> parameters;
  Port input_patch;
  bool has_output_patch = false;
};

class EntryLowering {
 public:
  EntryLowering(Shader& shader, const FunctionDeclaration& entry, const ir::StageSettings& settings)
      : shader_(shader), settings_(settings), main_{entry} {}

  void lower(const FunctionDeclaration* patch_constant_function) {
    const FunctionDeclaration& entry = main_.function;
    ir::EntryPoint& result = module_.entry_points.emplace_back();
    result = {.name = module_.arena.copy_text(entry.text()), .stage = stage_, .loc = entry.loc, .settings = settings_};
    for (const Attribute& attribute : entry.annotations->attributes) {
      if (attribute.kind != AttributeKind::RootSignature) continue;
      result.root_signature = module_.arena.copy_text(attribute.text);
      result.root_signature_loc = attribute.loc;
    }
    declare(main_);
    mesh_.check_complete();
    if (stage_ == Stage::Geometry && shader_.options.is_vulkan && settings_.input_primitive == ir::Primitive::None) {
      diagnostics_.fatal(entry.loc, "for Vulkan, a geometry shader needs a parameter that names its input primitive");
    }
    if (stage_ == Stage::Hull) control_point_ = find_control_point_index();
    result.function = wrap(main_);
    if (patch_constant_function) {
      Signature signature{*patch_constant_function};
      declare(signature);
      result.patch_constant_function = wrap(signature);
    }
    result.settings = settings_;
  }

 private:
  PortSource source(const Signature& signature, const VariableDeclaration* parameter, ir::Space space) const {
    const bool is_main = &signature == &main_;
    const bool is_control_point = stage_ == Stage::Hull && is_main && space == ir::Space::Output;
    return {.function = signature.function,
            .parameter = parameter,
            .type = parameter ? parameter->type : signature.function.type,
            .space = space,
            .vertices = is_control_point ? std::max(settings_.output_control_points, 1U) : 0,
            .is_patch_constant = !is_main || (stage_ == Stage::Domain && space == ir::Space::Input)};
  }

  static PortSource per_vertex(PortSource source) {
    source.vertices = source.type->count;
    source.type = source.type->element;
    source.is_patch_constant = false;
    return source;
  }

  void declare(Signature& signature) {
    signature.result = declare_port(shader_, source(signature, nullptr, ir::Space::Output));
    for (const VariableDeclaration* parameter : signature.function.parameters) {
      signature.parameters.push_back(declare_parameter(signature, *parameter));
    }
  }

  Signature::Parameter declare_parameter(Signature& signature, const VariableDeclaration& parameter) {
    if (has_mesh_role(parameter)) {
      mesh_.declare(parameter);
      return {};
    }
    if (is_node_object(parameter.type)) return {.node_port = declare_node_port(shader_, main_.function, parameter)};
    if (is_object(parameter.type, ObjectFamily::Stream)) return {.stream = declare_stream(parameter)};
    if (is_object(parameter.type, ObjectFamily::Patch)) return {.input = declare_patch(signature, parameter)};
    for (const InputPrimitive& primitive : kInputPrimitives) {
      if (parameter.modifiers.has(primitive.modifier)) return {.input = declare_primitive(parameter, primitive)};
    }
    const Direction direction = direction_of(parameter);
    if (direction == Direction::InOut && &signature != &main_) {
      diagnostics_.fatal(signature.function.loc, "a patch-constant function cannot have the inout parameter '{}'",
                         parameter.text());
    }
    Signature::Parameter ports;
    if (direction != Direction::Out)
      ports.input = declare_port(shader_, source(signature, &parameter, ir::Space::Input));
    if (direction != Direction::In)
      ports.output = declare_port(shader_, source(signature, &parameter, ir::Space::Output));
    return ports;
  }

  uint32_t declare_stream(const VariableDeclaration& parameter) {
    if (stage_ != Stage::Geometry) diagnostics_.fatal(parameter.loc, "only a geometry shader has streams");
    const uint32_t index = settings_.stream_count++;
    if (index == kMostStreams)
      diagnostics_.fatal(parameter.loc, "a geometry shader has at most {} streams", kMostStreams);
    const ir::Primitive primitive = output_primitive(parameter.type);
    if (index > 0 && (primitive != ir::Primitive::Point || primitive != settings_.output_primitive)) {
      diagnostics_.fatal(main_.function.loc, "if there are several streams, each must be a PointStream");
    }
    settings_.output_primitive = primitive;
    PortSource vertex = source(main_, &parameter, ir::Space::Output);
    vertex.type = parameter.type->element;
    vertex.stream = index;
    shader_.streams.push_back({parameter.type->plain, declare_port(shader_, vertex)});
    return index;
  }

  Port declare_primitive(const VariableDeclaration& parameter, const InputPrimitive& primitive) {
    if (stage_ != Stage::Geometry) diagnostics_.fatal(parameter.loc, "only a geometry shader takes a primitive");
    if (!parameter.type->is(TypeKind::Array) || parameter.type->count != primitive.vertices) {
      diagnostics_.fatal(parameter.loc, "this kind of primitive must be an array of {}", primitive.vertices);
    }
    const bool has_other =
        settings_.input_primitive != ir::Primitive::None && settings_.input_primitive != primitive.primitive;
    if (has_other || main_.input_patch.type) {
      diagnostics_.fatal(parameter.loc, "an earlier parameter names another kind of primitive");
    }
    settings_.input_primitive = primitive.primitive;
    return declare_port(shader_, per_vertex(source(main_, &parameter, ir::Space::Input)));
  }

  Port declare_patch(Signature& signature, const VariableDeclaration& parameter) {
    const FunctionDeclaration& function = signature.function;
    const bool is_main = &signature == &main_;
    const bool is_input = parameter.type->object == ObjectKind::InputPatch;
    const std::string_view name = info(parameter.type->object).name;
    const uint32_t count = parameter.type->count;
    if (direction_of(parameter) != Direction::In)
      diagnostics_.fatal(parameter.loc, "an {} cannot be out or inout", name);
    if (count == 0 || count > ir::kMostControlPoints) {
      diagnostics_.fatal(parameter.loc, "an {} has from 1 to {} control points", name, ir::kMostControlPoints);
    }
    if (is_input ? stage_ != Stage::Hull && stage_ != Stage::Geometry : stage_ != Stage::Domain && is_main) {
      diagnostics_.fatal(function.loc, "a {} shader cannot take an {}", ir::info(stage_).name, name);
    }
    if (is_input ? signature.input_patch.type != nullptr : std::exchange(signature.has_output_patch, true)) {
      diagnostics_.fatal(function.loc, "'{}' has more than one {}", function.text(), name);
    }
    if (settings_.input_primitive != ir::Primitive::None) {
      diagnostics_.fatal(parameter.loc, "an earlier parameter names another kind of primitive");
    }

    PortSource points =
        per_vertex(source(signature, &parameter, is_input || is_main ? ir::Space::Input : ir::Space::Output));
    Port shared;
    if (!is_main && (!is_input || main_.input_patch.type)) {
      shared = is_input ? main_.input_patch : control_points();
      if (shared.vertices != count) {
        diagnostics_.fatal(function.loc, "this {} has {} control points, but the hull shader has {}", name, count,
                           shared.vertices);
      }
      points.view_of = &shared;
    } else {
      settings_.input_control_points = count;
    }
    const Port port = declare_port(shader_, points);
    if (is_input) signature.input_patch = port;
    return port;
  }

  // All that the control-point function outputs.
  Port control_points() {
    SmallVector<PortLeaf> leaves(main_.result.leaves);
    for (const Signature::Parameter& parameter : main_.parameters) leaves.append(parameter.output.leaves);
    return {.vertices = main_.result.vertices, .leaves = shader_.arena.copy(leaves)};
  }

  ir::GlobalId find_control_point_index() {
    constexpr ir::SystemValue kIndex = ir::SystemValue::OutputControlPointId;
    for (const Signature::Parameter& parameter : main_.parameters) {
      for (const PortLeaf& leaf : parameter.input.leaves) {
        const ir::Global& global = module_.globals[leaf.global];
        if (global.varying.system_value == kIndex && module_.types.value_type(global.type) == ir::kU32)
          return leaf.global;
      }
    }
    const std::string_view semantic = ir::kSystemValueNames[static_cast<size_t>(kIndex)];
    const auto has_index = [](const VariableDeclaration* it) {
      return has_system_value(*it->annotations, it->type, kIndex);
    };
    if (shader_.options.is_vulkan && std::ranges::none_of(main_.function.parameters, has_index)) {
      diagnostics_.fatal(main_.function.loc, "for Vulkan, a hull shader needs a parameter with {}", semantic);
    }
    return module_.globals.add({.name = "control_point",
                                .space = ir::Space::Input,
                                .type = ir::kU32,
                                .loc = main_.function.loc,
                                .varying = {.semantic = semantic, .system_value = kIndex, .is_implicit = true}});
  }

  Place argument(Function& function, const VariableDeclaration& declaration, const Signature::Parameter& ports) const {
    ir::Builder& builder = function.builder;
    const Located located(function, declaration.loc);
    if (has_mesh_role(declaration)) return mesh_.argument(function, declaration);
    const Type* type = declaration.type->plain;
    ValueId input = ports.node_port;
    if (ports.stream) input = function.module.u32(*ports.stream);
    if (ports.input.type) input = load_port(function, ports.input);
    if (direction_of(declaration) == Direction::In) return value_place(type, input);
    const ValueId pointer = builder.variable(function.types.value(type));
    if (input) builder.store(pointer, input);
    return pointer_place(type, pointer);
  }

  ir::FunctionId wrap(const Signature& signature) {
    const FunctionDeclaration& callee = signature.function;
    shader_.instances.add({});
    const ir::FunctionId id =
        module_.functions.add({.name = module_.arena.copy_text(callee.text()), .loc = callee.loc});
    Function function(shader_);
    function.locate(callee.loc);
    add_execution_modes(function, callee);
    initialize_statics(function);

    SmallVector<Place, 8> arguments;
    for (size_t i = 0; i < callee.parameters.size(); ++i) {
      arguments.push_back(argument(function, *callee.parameters[i], signature.parameters[i]));
    }
    const ValueId result = call(function, callee, arguments);

    const ValueId vertex =
        signature.result.vertices != 0 ? function.builder.load(module_.address(control_point_)) : ValueId{};
    const Attribute* planes = find_attribute(callee.annotations->attributes, AttributeKind::ClipPlanes);
    const bool clips = planes && !planes->arguments.empty() && !shader_.options.is_vulkan;
    ValueId position;
    const auto store_output = [&](const Port& port, ValueId output) {
      store_port(function, port, output, vertex);
      if (clips && !position) position = find_position(function, port, output);
    };
    store_output(signature.result, result);
    for (size_t i = 0; i < arguments.size(); ++i) {
      const Port& output = signature.parameters[i].output;
      if (output.type) store_output(output, load(function, arguments[i]));
    }
    if (clips) store_clip_distances(function, callee, *planes, position);
    module_.functions[id].code = function.builder.finish(ir::kVoid);
    return id;
  }

  Shader& shader_;
  ir::Module& module_ = shader_.module;
  Diagnostics& diagnostics_ = shader_.diagnostics;
  Stage stage_ = shader_.stage;
  ir::StageSettings settings_;
  Signature main_;
  MeshParameters mesh_{shader_, main_.function, settings_};
  ir::GlobalId control_point_;
};

void lower_roots(Shader& shader, std::span<const Root> roots) {
  std::vector<ir::StageSettings> settings;
  for (const Root& root : roots) {
    shader.stage = root.stage;
    settings.push_back(root.stage == Stage::Library ? ir::StageSettings{}
                                                    : read_stage_attributes(shader, *root.function));
  }
  if (shader.diagnostics.has_errors()) return;

  const auto patch_function = [&](const Root& root) {
    return root.stage == Stage::Hull ? &require_patch_constant_function(shader, *root.function) : nullptr;
  };
  SmallVector<const FunctionDeclaration*> functions;
  for (const Root& root : roots) {
    functions.push_back(root.function);
    if (root.stage != Stage::Library) check_interface_types(shader, *root.function);
    if (root.stage != Stage::Hull) continue;
    functions.push_back(patch_function(root));
    check_interface_types(shader, *functions.back());
  }
  shader.usage = find_usage(shader.program, functions, shader.arena, shader.diagnostics);
  check_early_uses(shader);
  if (shader.options.profile.stage == Stage::Hull &&
      (shader.usage[*functions[0]].is_called || shader.usage[*functions[1]].is_called)) {
    shader.diagnostics.fatal(functions[0]->loc, "a hull shader and its patch-constant function cannot call each other");
  }
  if (shader.usage.has_precise || shader.options.is_ieee_strict || !shader.options.precise_semantics.empty()) {
    shader.module.forms.add(ir::Form::PreciseMarkers);
  }
  find_persistent_statics(shader, roots);

  declare_uniforms(shader);
  for (size_t i = 0; i < roots.size(); ++i) {
    const Root& root = roots[i];
    shader.stage = root.stage;
    shader.streams.clear();
    const ir::GlobalId first_global{shader.module.globals.size()};
    if (root.stage == Stage::Library || ir::is_ray_stage(root.stage)) {
      lower_passing_entry(shader, root);
    } else {
      EntryLowering(shader, *root.function, settings[i]).lower(patch_function(root));
    }
    if (shader.options.profile.stage == Stage::Library)
      add_to_library(shader, root, patch_function(root), first_global);
    lower_called_functions(shader);
  }
  finish_inline_spirv(shader);
}

void lower_program(Shader& shader) {
  const Stage stage = shader.options.profile.stage;
  if (stage == Stage::Library) {
    lower_subobjects(shader);
    return lower_roots(shader, find_library_roots(shader));
  }

  const Root root{&find_entry(shader, shader.options.entry_point), stage, shader.options.entry_point};
  lower_roots(shader, {&root, 1});
}

}  // namespace
}  // namespace sheen::hlsl::lowering

namespace sheen::hlsl {

void lower(const Program& program, const LanguageOptions& options, ir::Module& module, Diagnostics& diagnostics) {
  module.profile = options.profile;
  module.has_native_16bit = options.has_native_16bit;
  lowering::Shader shader(program, options, module, diagnostics);
  lowering::lower_program(shader);
}

void lower_functions(const Program& program, const LanguageOptions& options, std::span<const std::string> names,
                     ir::Module& module, Diagnostics& diagnostics) {
  lowering::Shader shader(program, options, module, diagnostics);
  shader.keeps_declarations = true;
  SmallVector<const FunctionDeclaration*> roots;
  for (const std::string& name : names) roots.push_back(&lowering::find_entry(shader, name));
  shader.usage = lowering::find_usage(program, roots, shader.arena, diagnostics);
  lowering::declare_uniforms(shader);
  for (const FunctionDeclaration* root : roots) lowering::request(shader, *root);
  lowering::lower_called_functions(shader);
}

}  // namespace sheen::hlsl
