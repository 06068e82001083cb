// A module's target, versions and declarations.
#include <algorithm>
#include <set>

#include "dxil/bitcode/sizes.h"
#include "dxil/validate/rules.h"

namespace sheen::dxil::validation {
namespace {

using bitcode::TypeCode;
using bitcode::Value;

constexpr std::string_view kKnownMetadata[] = {
    "dx.version",         "dx.valver",      "dx.shaderModel",           "dx.resources", "dx.entryPoints",
    "dx.typeAnnotations", "dx.viewIdState", "dx.dxrPayloadAnnotations", "llvm.ident",   "llvm.module.flags"};
constexpr std::string_view kConstructors = "llvm.global_ctors";

class ModuleChecker {
 public:
  explicit ModuleChecker(const Program& program)
      : program_(program),
        module_(program.module),
        profile_(declared_profile(program)),
        uses_variable_(module_.variables.size()),
        visits_(module_.functions.size()),
        entry_of_(module_.functions.size()) {}

  void run() {
    check_target();
    check_names();
    find_entry_points();
    for (uint32_t i = 0; i < module_.functions.size(); ++i) {
      const bitcode::Function& function = module_.functions[i];
      const bool is_exported = is_library() && function.linkage == bitcode::Linkage::External;
      if (function.body.block_count != 0 && (entry_of_[i] || is_exported)) visit(i, 0);
    }
    for (const bitcode::Variable& variable : module_.variables) {
      if (is_library() && variable.name == kConstructors) use(variable.initializer, 0);
    }
    declared_.resources = declared_resources(program_);
    for (uint32_t i = 0; i < module_.variables.size(); ++i) check_variable(i);
    for (uint32_t i = 0; i < module_.functions.size(); ++i) check_declaration(i);
  }

 private:
  enum class Visit : uint8_t { None, Started, Done };

  template <class... Arguments>
  void require(bool holds, std::string_view pattern, const Arguments&... arguments) const {
    if (!holds) program_.input.diagnostics().fatal({}, pattern, arguments...);
  }
  bool is_library() const { return profile_.stage == ir::Stage::Library; }

  void check_target() const {
    require(module_.triple == bitcode::kTriple, "the target must be '{}'", bitcode::kTriple);
    require(
        module_.data_layout == bitcode::kMinimumPrecisionLayout || module_.data_layout == bitcode::kNative16BitLayout,
        "the data layout is neither of DXIL's two");
    const Node validator(program_, "dx.valver");
    require(validator.size() == 2 && validator[0].number() == 1 && validator[1].number() <= kNewestValidatorMinor,
            "the module must be written for a validator from 1.0 to 1.{}", kNewestValidatorMinor);
    require(
        !profile_.is_offline && profile_.minor <= kNewestValidatorMinor && Node(program_, "dx.shaderModel").size() == 3,
        "the shader model must be from 6.0 to 6.{}", kNewestValidatorMinor);
    const Node version(program_, "dx.version");
    require(version.size() == 2 && version[0].number() == 1 && version[1].number() == profile_.minor,
            "shader model 6.{0} needs DXIL 1.{0}", profile_.minor);
  }

  void check_names() const {
    std::set<std::string_view> names;
    for (const auto& [name, nodes] : module_.named_metadata) {
      require(std::ranges::count(kKnownMetadata, name) != 0, "DXIL has no metadata named '{}'", name);
      const bool is_list =
          name.starts_with("llvm.") || name == "dx.typeAnnotations" || (is_library() && name == "dx.entryPoints");
      require(names.insert(name).second && (is_list || nodes.size() == 1), "there must be one '{}'", name);
    }
    const auto add = [&](std::string_view name) {
      require(name.empty() || names.insert(name).second, "two things are named '{}'", name);
    };
    for (const bitcode::Variable& variable : module_.variables) add(variable.name);
    for (const bitcode::Function& function : module_.functions) add(function.name);
  }

  void find_entry_points() {
    for (uint32_t i = is_library() ? 1 : 0; const Node fields{program_, "dx.entryPoints", i}; ++i) {
      const auto add = [&](const Node& node) {
        if (node.value().kind() != Value::Kind::Function) node.fail("a function");
        entry_of_[node.value().index()] = i;
      };
      add(fields[kEntryFunction]);
      if (const Node hull = fields[kEntryProperties].tagged(EntryTag::Hull)) add(hull[0]);
    }
  }

  void use(Value value, uint32_t depth) {
    if (value.kind() == Value::Kind::Variable) uses_variable_[value.index()] = true;
    if (value.kind() == Value::Kind::Function) visit(value.index(), depth + 1);
    if (value.kind() != Value::Kind::Constant || !seen_constants_.insert(value.index()).second) return;
    for (const Value part : module_.constants[value.index()].operands) use(part, depth + 1);
  }

  void visit(uint32_t function, uint32_t depth) {
    require(visits_[function] != Visit::Started, "'{}' calls itself", module_.functions[function].name);
    require(depth < kDeepestNesting, "calls nest too deeply to check");
    if (visits_[function] == Visit::Done) return;
    visits_[function] = Visit::Started;
    for (const Value operand : module_.functions[function].body.operands) use(operand, depth);
    visits_[function] = Visit::Done;
  }

  void check_variable(uint32_t index) const {
    const bitcode::Variable& variable = module_.variables[index];
    const Value address{Value::Kind::Variable, index};
    if (is_library() && (variable.name == kConstructors ||
                         std::ranges::count(declared_.resources, address, &DeclaredResource::symbol) != 0)) {
      return;
    }
    const bool is_shared = variable.address_space == bitcode::kGroupSharedSpace;
    const bool is_static = variable.address_space == 0 && variable.linkage == bitcode::Linkage::Internal;
    if (!is_shared && !is_static) {
      // Before validator 1.5, each resource keeps a variable.
      return require(!uses_variable_[index] && !variable.initializer && variable.linkage == bitcode::Linkage::External,
                     "'{}' is neither static nor groupshared", variable.name);
    }
    require(variable.linkage == bitcode::Linkage::Internal ? static_cast<bool>(variable.initializer)
                                                           : variable.linkage == bitcode::Linkage::External,
            "'{}' has the wrong linkage", variable.name);
    require(uses_variable_[index], "the variable '{}' is never used", variable.name);
    const bool is_array = program_[variable.type].code == TypeCode::Array;
    const TypeCode element = program_[is_array ? program_.part(variable.type, 0) : variable.type].code;
    require(element != TypeCode::Pointer && (is_library() || element != TypeCode::Array),
            "'{}' holds pointers or arrays", variable.name);
  }

  void check_declaration(uint32_t index) {
    const bitcode::Function& function = module_.functions[index];
    const bool is_reserved = function.name.starts_with("dx.") || function.name.starts_with("llvm.");
    require(visits_[index] == Visit::Done, "the function '{}' is never used", function.name);
    require(program_[function.type].operands[0] == 0U, "'{}' takes any number of arguments", function.name);
    require(function.linkage == bitcode::Linkage::External ||
                (function.linkage == bitcode::Linkage::Internal && function.body.block_count != 0),
            "'{}' has the wrong linkage", function.name);
    check_attributes(function);
    if (function.body.block_count == 0) {
      const bool is_known = function.name.starts_with("dx.op.") || function.name == "llvm.lifetime.start" ||
                            function.name == "llvm.lifetime.end";
      return require(is_known || (is_library() && !is_reserved), "'{}' is no function of DXIL", function.name);
    }
    require(!is_reserved, "the name '{}' is reserved", function.name);
    for (const SignatureKind kind : {kInputSignature, kOutputSignature, kPatchConstantSignature}) {
      declared_.signatures[kind].clear();
      if (const std::optional<uint32_t> entry = entry_of_[index])
        declared_.signatures[kind] = declared_elements(program_, kind, *entry);
    }
    check_function(program_, index, declared_);
  }

  void check_attributes(const bitcode::Function& function) const {
    if (function.attributes == 0 || is_library()) return;
    for (const bitcode::FunctionAttribute& it : module_.attribute_lists[function.attributes - 1]) {
      const bool is_mode =
          it.key == "fp32-denorm-mode" && (it.value == "any" || it.value == "preserve" || it.value == "ftz");
      require(it.kind != bitcode::Attribute::Text || is_mode ||
                  (it.key == "waveops-include-helper-lanes" && it.value.empty()),
              "'{}' cannot have the attribute '{}'", function.name, it.key);
    }
  }

  const Program& program_;
  const bitcode::Module& module_;
  ir::Profile profile_;
  std::vector<bool> uses_variable_;
  std::set<uint32_t> seen_constants_;
  std::vector<Visit> visits_;
  std::vector<std::optional<uint32_t>> entry_of_;  // By function.
  Declared declared_;
};

}  // namespace

void check_module(const Program& program) { ModuleChecker(program).run(); }

}  // namespace sheen::dxil::validation
