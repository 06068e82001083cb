#include "hlsl/lower/library.h"

#include <algorithm>

#include "base/text.h"
#include "hlsl/check/constants.h"
#include "hlsl/check/payloads.h"
#include "hlsl/check/type_facts.h"
#include "hlsl/lower/mangle.h"
#include "hlsl/lower/passing.h"
#include "hlsl/lower/stage_settings.h"
#include "hlsl/lower/varyings.h"
#include "hlsl/syntax/scope.h"

namespace sheen::hlsl::lowering {
namespace {

bool has_mangled_name(ir::Stage stage) { return stage == ir::Stage::Library || ir::is_ray_stage(stage); }

std::string symbol_of(const Root& root) {
  return has_mangled_name(root.stage) ? mangle(*root.function, root.name) : std::string(root.name);
}

ir::Stage stage_named(const Attribute& attribute) {
  return static_cast<ir::Stage>(std::ranges::find(ir::kStages, attribute.text, &ir::StageInfo::name) - ir::kStages);
}

bool is_from_template(const FunctionDeclaration& function) {
  for (const Scope* scope = function.scope; scope; scope = scope->parent) {
    const auto* owner = as<StructDeclaration>(scope->owner);
    if (owner && owner->generic) return true;
  }
  return !function.template_arguments.empty();
}

// As in C++, what each user must define for itself belongs to no library.
bool can_link(const FunctionDeclaration& function) {
  const bool is_private = function.modifiers.has(Modifier::Static) && function.scope->kind != ScopeKind::Struct;
  return !is_private && !function.modifiers.has(Modifier::Inline) &&
         (function.is_specialized || !is_from_template(function));
}

bool is_exported(const LanguageOptions& options, const FunctionDeclaration& function) {
  if (options.exports_shaders_only) return false;
  if (function.modifiers.has(Modifier::Export)) return true;
  const bool is_plain = function.scope->kind != ScopeKind::Struct && function.template_arguments.empty();
  return (is_plain || links_later(options)) && can_link(function) &&
         (options.exports_by_default || !options.exports.empty());
}

// As in DXC, a shader that -exports names can also be called, under its mangled name.
bool is_callable_shader(const LanguageOptions& options, const Root& root) {
  const auto takes_object = [](const VariableDeclaration* parameter) { return has_objects(parameter->type); };
  return links_later(options) && !options.exports.empty() && root.stage < ir::Stage::Library &&
         is_exported(options, *root.function) && std::ranges::none_of(root.function->parameters, takes_object);
}

std::string_view take_until(std::string_view& text, char separator) {
  const std::string_view taken = text.substr(0, text.find(separator));
  text.remove_prefix(std::min(taken.size() + 1, text.size()));
  return taken;
}

// exports := item (';' item)*;  item := name | name (',' name)* '=' name
std::vector<Root> choose_exports(Shader& shader, std::span<const Root> candidates) {
  std::vector<Root> chosen;
  for (std::string_view list : shader.options.exports) {
    while (!list.empty()) {
      std::string_view item = take_until(list, ';');
      const std::string_view names = take_until(item, '=');
      const std::string_view original = item.empty() ? names : item;
      const size_t earlier = chosen.size();
      for (const Root& root : candidates) {
        std::string typed = symbol_of(root);
        if (has_mangled_name(root.stage)) typed.replace(0, 1, "\\01");
        if (root.name != original && typed != original) continue;
        if (item.empty()) chosen.push_back(root);
        for (std::string_view rest = names; !item.empty() && !rest.empty();)
          chosen.push_back({root.function, root.stage, take_until(rest, ',')});
      }
      if (chosen.size() == earlier && !original.empty())
        shader.diagnostics.fatal({}, "-exports names '{}', which the library cannot export", original);
    }
  }
  return chosen;
}

// C calls only the functions, and knows them by their plain names.
void keep_c_exports(Shader& shader, std::vector<Root>& roots) {
  std::erase_if(roots, [](const Root& root) { return root.stage != ir::Stage::Library; });
  if (roots.empty()) shader.diagnostics.fatal({}, "the library has no function that is marked 'export'");
  for (const Root& root : roots) {
    if (&*std::ranges::find(roots, root.name, &Root::name) == &root) continue;
    shader.diagnostics.fatal(root.function->loc, "two exports are named '{}', and C cannot tell them apart", root.name);
  }
}

// A hull shader brings its patch-constant function along, as code without parameters.
void drop_patch_constant_functions(const Shader& shader, std::vector<Root>& roots) {
  SmallVector<const FunctionDeclaration*> brought;
  for (const Root& root : roots) {
    if (root.stage == ir::Stage::Hull) brought.push_back(find_patch_constant_function(shader.program, *root.function));
  }
  std::erase_if(roots, [&](const Root& root) {
    return root.stage == ir::Stage::Library && root.name == root.function->text() &&
           std::ranges::count(brought, root.function) != 0;
  });
}

bool is_noinline(const FunctionDeclaration* function) {
  return function->body && find_attribute(function->annotations->attributes, AttributeKind::NoInline);
}

// Calls copy their arguments and share statics through memory, which suits neither atomics nor objects.
bool can_outline(Shader& shader, const FunctionDeclaration* function) {
  if (!has_linkable_signature(shader.options, *function) ||
      find_attribute(function->annotations->attributes, AttributeKind::Shader))
    return false;
  const Usage usage = find_usage(shader.program, {&function, 1}, shader.arena, shader.diagnostics);
  return std::ranges::none_of(usage[*function].locals, &LocalUsage::is_atomic) &&
         std::ranges::none_of(shader.program.globals, [&](const Declaration* global) {
           const auto* variable = as<VariableDeclaration>(global);
           return variable && variable->storage == Storage::Static && usage.globals[variable->index].is_used &&
                  has_objects(variable->type);
         });
}

// They come last, so that the statics which they share are already there.
void add_outlined_functions(Shader& shader, std::vector<Root>& roots) {
  if (std::ranges::none_of(shader.program.functions, is_noinline)) return;
  SmallVector<const FunctionDeclaration*> callers;
  for (const Root& root : roots) callers.push_back(root.function);
  const Usage usage = find_usage(shader.program, callers, shader.arena, shader.diagnostics);
  // An export runs the initialisers of statics, so one that they call would call itself.
  const Usage of_initializers = find_usage(shader.program, {}, shader.arena, shader.diagnostics);
  for (const FunctionDeclaration* function : shader.program.functions) {
    if (!is_noinline(function) || !usage[*function].is_called || of_initializers[*function].is_reached ||
        !can_outline(shader, function))
      continue;
    shader.outlined.push_back(function);
    const auto is_its_own = [&](const Root& root) {
      return root.function == function && root.name == function->text();
    };
    if (std::ranges::none_of(roots, is_its_own))
      roots.push_back({function, ir::Stage::Library, function->text(), true});
  }
}

// A runtime finds shaders by their plain names.
void check_distinct(Shader& shader, std::span<const Root> roots) {
  std::vector<std::pair<std::string, size_t>> names;
  for (const Root& root : roots) {
    if (root.stage != ir::Stage::Library) names.emplace_back(root.name, &root - roots.data());
    if (has_mangled_name(root.stage)) names.emplace_back(symbol_of(root), &root - roots.data());
  }
  std::ranges::sort(names);
  for (size_t i = 1; i < names.size(); ++i) {
    const Root& root = roots[names[i].second];
    if (names[i].first == names[i - 1].first)
      shader.diagnostics.fatal(root.function->loc, "the library already exports '{}'", root.name);
  }
}

}  // namespace

std::vector<Root> find_library_roots(Shader& shader) {
  std::vector<Root> roots;
  for (const FunctionDeclaration* function : shader.program.functions) {
    if (!function->body || (links_later(shader.options) && !can_link(*function))) continue;
    if (shader.options.has_payload_qualifiers) check_payload_accesses(*function, shader.diagnostics);
    if (const Attribute* attribute = find_attribute(function->annotations->attributes, AttributeKind::Shader)) {
      if (function->receiver) shader.diagnostics.fatal(function->loc, "a method that is not static cannot be a shader");
      roots.push_back({function, stage_named(*attribute), function->text()});
      if (is_callable_shader(shader.options, roots.back()))
        roots.push_back({function, ir::Stage::Library, function->text()});
    } else if (is_exported(shader.options, *function)) {
      roots.push_back({function, ir::Stage::Library, function->text()});
    }
  }
  if (!shader.options.exports.empty()) roots = choose_exports(shader, roots);
  if (shader.options.is_kernel) keep_c_exports(shader, roots);
  drop_patch_constant_functions(shader, roots);
  if (links_later(shader.options)) add_outlined_functions(shader, roots);
  check_distinct(shader, roots);
  return roots;
}

void find_persistent_statics(Shader& shader, std::span<const Root> roots) {
  SmallVector<const FunctionDeclaration*> exported;
  for (const Root& root : roots) {
    if (root.stage == ir::Stage::Library && !root.is_internal) exported.push_back(root.function);
  }
  if (exported.empty() || shader.options.is_kernel) return;
  const Usage usage = find_usage(shader.program, exported, shader.arena, shader.diagnostics);
  SmallVector<const VariableDeclaration*> numbers;
  bool any_changes = false;
  for (const Declaration* global : shader.program.globals) {
    const auto* variable = as<VariableDeclaration>(global);
    if (!variable || variable->storage != Storage::Static) continue;
    if (!usage.globals[variable->index].is_used) {
      shader.homes[variable->index].is_unknown_to_exports = true;
      continue;
    }
    const GlobalUsage& overall = shader.usage.globals[variable->index];
    const bool changes = overall.is_written || overall.is_initialized_in_place;
    const bool can_persist = links_later(shader.options) && !has_objects(variable->type);
    if (changes && !can_persist) {
      const SourceLoc use = usage.globals[variable->index].last_use;
      shader.diagnostics.fatal(use ? use : variable->loc,
                               shader.options.is_vulkan
                                   ? "in SPIR-V, an exported function cannot use '{}', a static that changes"
                                   : "an exported function cannot use '{}', a static object that changes",
                               variable->text());
    }
    if (can_persist) numbers.push_back(variable);
    any_changes |= changes || overall.has_timed_initializer;
  }
  // One that never changes may have been computed from one that does.
  for (const VariableDeclaration* variable : numbers) shader.homes[variable->index].is_persistent = any_changes;
}

void add_to_library(Shader& shader, const Root& root, const FunctionDeclaration* patch_constant_function,
                    ir::GlobalId first_global) {
  ir::Module& module = shader.module;
  const auto index = static_cast<uint32_t>(module.entry_points.size() - 1);
  for (ir::GlobalId id = first_global; id.index < module.globals.size(); ++id.index) {
    ir::Global& global = module.globals[id];
    if (global.is_varying_of(index) || global.space == ir::Space::MeshPayload) global.entry = index;
  }
  ir::EntryPoint& entry = module.entry_points.back();
  entry.name = module.arena.copy_text(root.name);
  if (!links_later(shader.options)) return;
  entry.is_internal = root.is_internal;
  entry.symbol = module.arena.copy_text(symbol_of(root));
  if (!patch_constant_function) return;
  // Each hull shader has its own copy, since its code depends on the shader's signatures.
  std::string symbol = mangle(*patch_constant_function, patch_constant_function->text());
  if (std::ranges::count(module.entry_points, symbol, &ir::EntryPoint::patch_constant_symbol) != 0) {
    symbol = mangle(*patch_constant_function, format("{}.{}", patch_constant_function->text(), root.name));
  }
  entry.patch_constant_symbol = module.arena.copy_text(symbol);
}

void lower_subobjects(Shader& shader) {
  if (!links_later(shader.options)) return;
  for (const Declaration* global : shader.program.globals) {
    const auto* variable = as<VariableDeclaration>(global);
    if (!variable || !is_subobject(variable->type)) continue;
    const auto* list = as<ConstructExpression>(variable->initializer);
    const StructDeclaration& structure = variable->type->structure();
    if (!list || list->arguments.size() != structure.fields.size()) {
      shader.diagnostics.fatal(variable->loc, "the subobject '{}' needs a braced list with a value for each field",
                               variable->text());
    }
    ir::Subobject subobject{shader.module.arena.copy_text(variable->text()),
                            structure.subobject.value_or(ir::SubobjectKind{}), variable->loc};
    for (size_t i = 0; i < list->arguments.size(); ++i) {
      const Expression* argument = list->arguments[i];
      if (const std::optional<Number> number = evaluate(argument)) {
        subobject.numbers[i] =
            static_cast<uint32_t>(convert_number(*number, argument->type->scalar, ScalarKind::Uint).integer);
      } else if (const StringExpression* text = string_of(argument)) {
        subobject.strings[i] = shader.module.arena.copy_text(text->text);
      } else {
        shader.diagnostics.error(argument->loc, "the fields of a subobject must be constants");
      }
    }
    shader.module.subobjects.push_back(subobject);
  }
}

}  // namespace sheen::hlsl::lowering
