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
    check_metadata();
    check_constants();
    check_structs();
    for (const std::span<const bitcode::FunctionAttribute> list : module_.attribute_lists) check_attribute_list(list);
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
    for (const DeclaredResource& resource : declared_.resources) check_resource(resource.shape);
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

  void check_metadata() const {
    for (const bitcode::Metadata& node : module_.metadata)
      require(node.fields.empty(), "only the ILDB part may have debug information");
    for (const auto& [name, nodes] : module_.named_metadata) {
      for (size_t i = 0; i < nodes.size(); ++i) {
        const Node node(program_, name, i);
        if (module_.metadata[nodes[i]].code != bitcode::MetadataCode::Node || node.size() == 0) node.fail("a list");
        if (name == "llvm.ident" && node.size() != 1) node.fail("one string");
        if (name == "llvm.ident") node[0].text();
        if (name == "dx.typeAnnotations") check_annotations(node);
      }
    }
  }

  // Pairs of a struct and its fields, or of a function and its parameters.
  void check_annotations(const Node& list) const {
    const bool of_structs = list[0].number_up_to(1) == 0;
    for (size_t i = 1; i < list.size(); i += 2) {
      const Value subject = list[i].value();
      const Node parts = list[i + 1];
      if ((subject.kind() == Value::Kind::Function) == of_structs)
        list[i].fail("a struct or a function, as its list says");
      const bitcode::TypeId type = of_structs ? program_.type_of(subject) : module_.functions[subject.index()].type;
      const size_t count = program_[type].operands.size() - 1;
      if (of_structs ? parts.size() != 1 && parts.size() != count + 1 && parts.size() != count + 2
                     : parts.size() != count)
        parts.fail("a row for each field or parameter");
      for (size_t k = of_structs ? 1 : 0; k < std::min(parts.size(), count + 1); ++k) {
        if (!of_structs) parts[k][0].number();
        const Node tags = of_structs ? parts[k] : parts[k][1];
        if (tags.size() % 2 != 0) tags.fail("tags and their values");
        for (size_t n = 0; n < tags.size(); n += 2) tags[n].number_up_to(static_cast<uint32_t>(FieldTag::VectorSize));
      }
    }
  }

  // Even those that nothing uses. Addresses are the only expressions.
  void check_constants() const {
    using enum bitcode::ConstantCode;
    for (const bitcode::Constant& constant : module_.constants) {
      const TypeCode code = program_[constant.type].code;
      require(
          code != TypeCode::Void && code != TypeCode::Label && code != TypeCode::Metadata && code != TypeCode::Function,
          "a constant has no type of data");
      if (constant.code != Cast && constant.code != Element && constant.code != InBoundsElement) continue;
      const Value base = constant.operands[2];
      require(
          base.kind() != Value::Kind::Function && code == TypeCode::Pointer && program_.pointee(program_.type_of(base)),
          "a constant expression must be the address of a variable");
      for (size_t i = 2; i < constant.operands.size(); i += 2)
        require(as_type(constant.operands[i - 1]) == program_.type_of(constant.operands[i]),
                "a constant's operand has the wrong type");
    }
  }

  // Those of results that follow an overload are checked with their operations.
  void check_structs() const {
    // Each field is the width of an integer, `f` or `*`.
    constexpr std::pair<std::string_view, std::string_view> kFixed[] = {{"Handle", "*"},
                                                                        {"HitObject", "*"},
                                                                        {"NodeHandle", "*"},
                                                                        {"NodeRecordHandle", "*"},
                                                                        {"NodeInfo", "32 32"},
                                                                        {"NodeRecordInfo", "32 32"},
                                                                        {"ResBind", "32 32 32 8"},
                                                                        {"ResourceProperties", "32 32"},
                                                                        {"Dimensions", "32 32 32 32"},
                                                                        {"SamplePos", "f f"},
                                                                        {"splitdouble", "32 32"},
                                                                        {"i32c", "32 1"},
                                                                        {"fouri32", "32 32 32 32"},
                                                                        {"fouri16", "16 16 16 16"}};
    constexpr std::string_view kPrefix = "dx.types.";
    for (const bitcode::TypeId id : module_.types.ids()) {
      const std::string_view name = program_[id].name;
      if (!name.starts_with(kPrefix) || name.starts_with("dx.types.ResRet.") || name.starts_with("dx.types.CBufRet."))
        continue;
      std::string fields;
      for (uint32_t i = 0; i < program_.part_count(id); ++i) {
        const bitcode::TypeId field = program_.part(id, i);
        const TypeCode code = program_[field].code;
        fields += i == 0 ? "" : " ";
        fields += code == TypeCode::Integer   ? std::to_string(program_.width(field))
                  : code == TypeCode::Float   ? "f"
                  : code == TypeCode::Pointer ? "*"
                                              : "?";
      }
      require(std::ranges::count(
                  kFixed, std::pair<std::string_view, std::string_view>(name.substr(kPrefix.size()), fields)) != 0 &&
                  program_[id].operands[0] == 0U,
              "'{}' is no type of DXIL", name);
    }
  }

  void check_attribute_list(std::span<const bitcode::FunctionAttribute> list) const {
    using bitcode::Attribute;
    // By LLVM's numbers: inlining, duplication, returning, unwinding and memory; aliasing, capture, size and extension.
    constexpr Flags<uint32_t, uint64_t> kOfFunctions{0U, 2U, 4U, 12U, 14U, 17U, 18U, 20U, 21U, 45U};
    constexpr Flags<uint32_t, uint64_t> kOfParameters{9U, 11U, 20U, 21U, 24U, 29U, 34U, 39U, 41U};
    uint32_t memory = 0;
    for (const bitcode::FunctionAttribute& it : list) {
      const auto kind = static_cast<uint32_t>(it.kind);
      const bool is_whole = it.target == bitcode::FunctionAttribute::kWholeFunction;
      memory += is_whole && (it.kind == Attribute::ReadNone || it.kind == Attribute::ReadOnly) ? 1 : 0;
      require(kind < 64 && (is_whole ? kOfFunctions : kOfParameters).has(kind) && memory <= 1 &&
                  (kind != 0 || !it.key.empty()),
              "a function has the attribute {}, which DXIL does not allow there", kind);
    }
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

  void check_resource(const ResourceShape& shape) const {
    const ir::ResourceKindInfo& kind = ir::info(shape.kind);
    const bool is_writable = shape.resource_class == ResourceClass::Uav;
    require(is_feedback(shape.kind) ? shape.parameter <= 1 : shape.parameter == 0 || kind.is_multisampled,
            "the metadata gives a {} a number of samples or a kind of feedback that it cannot have", kind.source_name);
    require(!shape.has_counter || is_structured(shape.kind), "a {} cannot have a counter", kind.source_name);
    const bool only_reads =
        kind.is_cube || holds_rows(shape.kind) || shape.kind == ir::ResourceKind::AccelerationStructure;
    require(is_writable ? !only_reads : !is_feedback(shape.kind), "a {} is in the wrong class of register",
            kind.source_name);
    require(!is_structured(shape.kind) || shape.size % 4 == 0 || module_.data_layout == bitcode::kNative16BitLayout,
            "a structured buffer's stride must be a multiple of four");
  }

  void check_variable(uint32_t index) const {
    const bitcode::Variable& variable = module_.variables[index];
    const Value address{Value::Kind::Variable, index};
    if (is_library() && variable.name == kConstructors) return;
    if (is_library() && std::ranges::count(declared_.resources, address, &DeclaredResource::symbol) != 0) {
      return require(uses_variable_[index] && !variable.initializer && variable.linkage == bitcode::Linkage::External,
                     "the resource '{}' must be external, and used", variable.name);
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
    if (function.attributes == 0) return;
    for (const bitcode::FunctionAttribute& it : module_.attribute_lists[function.attributes - 1]) {
      const bool is_whole = it.target == bitcode::FunctionAttribute::kWholeFunction;
      require(
          is_whole || (!function.name.starts_with("dx.op.") && it.target + 1 < program_[function.type].operands.size()),
          "'{}' has an attribute on a parameter that can have none", function.name);
      if (is_library()) continue;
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
