#include "hlsl/lower/exports.h"

#include <algorithm>

#include "hlsl/lower/calls.h"
#include "hlsl/lower/globals.h"

namespace sheen::hlsl::lowering {
namespace {

class ExportWrapper {
 public:
  ExportWrapper(Shader& shader, const FunctionDeclaration& callee)
      : shader_(shader), module_(shader.module), callee_(callee), function_(shader), builder_(function_.builder) {}

  void lower() {
    const std::string_view name = module_.arena.copy_text(callee_.text());
    if (std::ranges::count(module_.entry_points, name, &ir::EntryPoint::name) != 0) {
      shader_.diagnostics.fatal(callee_.loc, "two exports are named '{}', and C cannot tell them apart", name);
    }
    shader_.instances.add({});
    const ir::FunctionId id = module_.functions.add({.name = name, .loc = callee_.loc});
    module_.entry_points.push_back(
        {.name = name, .stage = ir::Stage::Compute, .loc = callee_.loc, .function = id, .settings{.threads{1, 1, 1}}});
    function_.locate(callee_.loc);
    initialize_statics(function_);
    forward(builder_.access(contents(function_, builder_.load(module_.address(declare_buffer()))), 0));
    module_.functions[id].code = builder_.finish(ir::kVoid);
  }

 private:
  bool returns() const { return !callee_.type->is(TypeKind::Void); }

  ir::Field slot(std::string_view name, const Type* type, Direction direction, SourceLoc loc) {
    const Type* item = type->innermost();
    const bool has_objects =
        item->is(TypeKind::Object) || (item->is(TypeKind::Struct) && item->structure().has_objects);
    if (has_objects || (type->is(TypeKind::Array) && type->count == 0)) {
      shader_.diagnostics.fatal(loc, "C can pass an export only numbers, and structs and sized arrays of them");
    }
    SmallVector<ir::Field, 2> halves;
    if (direction != Direction::Out) halves.push_back({"in", shader_.types.declared(type)});
    if (direction != Direction::In) halves.push_back({"out", shader_.types.declared(type)});
    return {module_.arena.copy_text(name), module_.types.add_struct({"", module_.arena.copy(halves)}), loc};
  }

  ir::GlobalId declare_buffer() {
    SmallVector<ir::Field, 4> slots;
    for (const VariableDeclaration* parameter : callee_.parameters) {
      slots.push_back(slot(parameter->text(), parameter->type, direction_of(*parameter), parameter->loc));
    }
    if (returns()) slots.push_back(slot("return", callee_.type, Direction::Out, callee_.loc));
    const TypeId call = module_.types.add_struct({"", module_.arena.copy(slots)});
    const ir::ResourceType buffer{ir::ResourceKind::StructuredBuffer, ir::ResourceAccess::ReadWrite, {}, 0, call};
    return module_.globals.add({.name = module_.arena.copy_text(format("${}", callee_.text())),
                                .space = ir::Space::Resource,
                                .type = module_.types.resource(buffer),
                                .loc = callee_.loc});
  }

  void forward(ValueId slots) {
    SmallVector<Place, 8> arguments;
    for (const VariableDeclaration* parameter : callee_.parameters) {
      const Type* type = parameter->type->plain;
      const Direction direction = direction_of(*parameter);
      const ValueId input = direction == Direction::Out
                                ? default_value(function_, type, Filling::Zero)
                                : builder_.load(builder_.access(builder_.access(slots, arguments.size()), 0));
      arguments.push_back(pointer_place(type, builder_.variable(shader_.types.value(type))));
      builder_.store(arguments.back().value, input);
    }
    const ValueId result = call(function_, callee_, arguments);
    for (uint32_t i = 0; i < arguments.size(); ++i) {
      const Direction direction = direction_of(*callee_.parameters[i]);
      if (direction == Direction::In) continue;
      const ValueId output = builder_.access(builder_.access(slots, i), direction == Direction::Out ? 0 : 1);
      builder_.store(output, load(function_, arguments[i]));
    }
    if (returns()) builder_.store(builder_.access(builder_.access(slots, arguments.size()), 0), result);
  }

  Shader& shader_;
  ir::Module& module_;
  const FunctionDeclaration& callee_;
  Function function_;
  ir::Builder& builder_;
};

}  // namespace

void lower_exports_as_kernels(Shader& shader) {
  SmallVector<const FunctionDeclaration*> roots;
  for (const FunctionDeclaration* function : shader.program.functions) {
    if (!function->body || !function->modifiers.has(Modifier::Export)) continue;
    if (function->receiver) shader.diagnostics.fatal(function->loc, "C cannot call the method '{}'", function->text());
    roots.push_back(function);
  }
  if (roots.empty()) shader.diagnostics.fatal({}, "the library has no function that is marked 'export'");
  shader.usage = find_usage(shader.program, roots, shader.arena, shader.diagnostics);
  if (shader.usage.has_precise || shader.options.is_ieee_strict) shader.module.forms.add(ir::Form::PreciseMarkers);
  declare_uniforms(shader);
  for (const FunctionDeclaration* root : roots) ExportWrapper(shader, *root).lower();
  lower_called_functions(shader);
}

}  // namespace sheen::hlsl::lowering
