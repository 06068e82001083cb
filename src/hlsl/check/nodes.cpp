#include "hlsl/check/nodes.h"

#include <algorithm>

#include "base/text.h"
#include "hlsl/builtins/objects.h"
#include "hlsl/check/attributes.h"
#include "hlsl/check/interface_types.h"
#include "hlsl/check/type_facts.h"
#include "hlsl/syntax/nodes.h"

namespace sheen::hlsl {
namespace {

using ir::Launch;

constexpr int64_t kLongestGridSide = 65535;
constexpr int64_t kLargestGrid = (1 << 24) - 1;
constexpr int64_t kDeepestNodeRecursion = 32;

// By ir::Launch.
constexpr std::string_view kInputsOfLaunch[] = {
    "", "a DispatchNodeInputRecord", "GroupNodeInputRecords or an EmptyNodeInput", "a ThreadNodeInputRecord"};

constexpr Launch launch_for(const ObjectInfo& input) {
  if (input.scope == ir::RecordScope::Dispatch) return Launch::Broadcasting;
  return input.scope == ir::RecordScope::Thread ? Launch::Thread : Launch::Coalescing;
}

void check_grid(Context& context, const Attribute& attribute, Expressions arguments) {
  int64_t groups = 1;
  for (size_t i = 0; i < arguments.size(); ++i) {
    const int64_t side = attribute.integers[i];
    const bool fits = side >= 1 && side <= kLongestGridSide;
    if (!fits)
      context.error(arguments[i]->loc, "a side of a grid must be from 1 to {}, not {}", kLongestGridSide, side);
    groups *= fits ? side : 0;
  }
  if (groups > kLargestGrid) context.error(attribute.loc, "a grid has at most {} groups, not {}", kLargestGrid, groups);
}

class NodeChecker {
 public:
  NodeChecker(Context& context, const FunctionDeclaration& function)
      : context_(context), function_(function), launch_(launch_of(function)) {}

  void run() {
    if (launch_ == Launch::None) return;
    check_threads();
    if (!function_.type->is(TypeKind::Void) && !function_.type->is_error())
      context_.error(function_.loc, "a node shader must return void");
    for (const VariableDeclaration* parameter : function_.parameters) check_parameter(*parameter);
    check_grids();
  }

 private:
  template <class Declared>
  static const Attribute* attribute_of(const Declared& declaration, AttributeKind kind) {
    return find_attribute(declaration.annotations->attributes, kind);
  }
  std::string_view launch_name() const { return ir::kLaunchNames[static_cast<size_t>(launch_)]; }

  void check_threads() {
    const Attribute* threads = attribute_of(function_, AttributeKind::NumThreads);
    if (launch_ != Launch::Thread && !threads) {
      context_.error(function_.loc, "a {} node needs the attribute 'numthreads'", launch_name());
    } else if (launch_ == Launch::Thread && threads && std::ranges::count(threads->integers, 1) != 3) {
      context_.error(threads->loc, "a thread node has one thread, so 'numthreads' must be (1, 1, 1)");
    }
  }

  void check_grids() {
    const Attribute* fixed = attribute_of(function_, AttributeKind::NodeDispatchGrid);
    const Attribute* most = attribute_of(function_, AttributeKind::NodeMaxDispatchGrid);
    if (launch_ != Launch::Broadcasting) {
      for (const Attribute* grid : {fixed, most}) {
        if (grid) context_.error(grid->loc, "only a broadcasting node has '{}'", attribute_name(grid->kind));
      }
    } else if (!fixed == !most) {
      context_.error(most ? most->loc : function_.loc,
                     "a broadcasting node needs exactly one of 'NodeDispatchGrid' and 'NodeMaxDispatchGrid'");
    } else if (most && !input_grid_ && !has_bad_type_) {
      context_.error(function_.loc, "with 'NodeMaxDispatchGrid', the input record needs an SV_DispatchGrid field");
    }
  }

  void find_grid_field(const Type* record, const VariableDeclaration*& found) {
    if (!record || !record->is(TypeKind::Struct)) return;
    for (const VariableDeclaration* field : record->structure().fields) {
      if (field->annotations->semantic == kDispatchGridSemantic) check_grid_field(*field, found);
      find_grid_field(field->type, found);
    }
  }

  void check_grid_field(const VariableDeclaration& field, const VariableDeclaration*& found) {
    const SourceLoc loc = field.annotations->semantic_loc;
    if (found) {
      context_.error(loc, "a record has only one SV_DispatchGrid");
      return context_.note(found->loc, "the other is here");
    }
    found = &field;
    const Type* side = field.type->is(TypeKind::Array) ? field.type->element : field.type;
    const bool has_shape = side->is(TypeKind::Scalar) || field.type->is(TypeKind::Vector);
    if (has_shape && field.type->count <= 3 && (side->scalar == ScalarKind::Uint || side->scalar == ScalarKind::Uint16))
      return;
    context_.error(loc, "SV_DispatchGrid must be one to three of 'uint' or 'uint16_t', not '{}'", describe(field.type));
  }

  void check_parameter(const VariableDeclaration& parameter) {
    const Type* type = parameter.type;
    has_bad_type_ |= type->is_error();
    if (type->is_error()) return;
    if (type->is(TypeKind::Array) && is_node_object(type->innermost())) {
      context_.error(parameter.loc, "a node's parameter cannot be an array of '{}'{}", describe(type->innermost()),
                     is_node_output(type->innermost()) ? ": use a NodeOutputArray or an EmptyNodeOutputArray" : "");
      has_bad_type_ = true;
      return;
    }
    for (const Attribute& attribute : parameter.annotations->attributes) check_place(parameter, attribute);
    if (is_object(type, ObjectFamily::NodeInput)) check_input(parameter);
    if (is_node_output(type)) check_output(parameter);
    check_semantic(parameter);
  }

  void check_place(const VariableDeclaration& parameter, const Attribute& attribute) {
    const auto require = [&](bool holds, std::string_view place) {
      if (!holds) context_.error(attribute.loc, "'{}' belongs before {}", attribute_name(attribute.kind), place);
    };
    const bool is_output = is_node_output(parameter.type);
    switch (attribute.kind) {
      case AttributeKind::MaxRecords:
        return require(
            is_output || (launch_ == Launch::Coalescing && is_object(parameter.type, ObjectFamily::NodeInput)),
            "an output, or the input of a coalescing node");
      case AttributeKind::MaxRecordsSharedWith:
      case AttributeKind::AllowSparseNodes: return require(is_output, "an output");
      case AttributeKind::NodeArraySize:
      case AttributeKind::UnboundedSparseNodes:
        return require(is_object(parameter.type, ObjectFamily::NodeOutputArray), "an array of outputs");
      default: return;
    }
  }

  void check_input(const VariableDeclaration& parameter) {
    const ObjectInfo& input = info(parameter.type->object);
    if (launch_for(input) != launch_) {
      context_.error(parameter.loc, "a {} node takes {}, not '{}'", launch_name(),
                     kInputsOfLaunch[static_cast<size_t>(launch_)], input.name);
    }
    if (std::exchange(has_input_, true)) context_.error(parameter.loc, "a node has at most one input");
    const Type* record = parameter.type->element;
    if (record && record->structure().tracks_sharing && parameter.type->object != ObjectKind::RWDispatchNodeInputRecord)
      context_.error(parameter.loc, "an input with [NodeTrackRWInputSharing] must be a RWDispatchNodeInputRecord");
    if (launch_ == Launch::Broadcasting) find_grid_field(record, input_grid_);
  }

  void check_output(const VariableDeclaration& parameter) {
    const VariableDeclaration* grid = nullptr;
    find_grid_field(parameter.type->element, grid);
    const Attribute* size = attribute_of(parameter, AttributeKind::NodeArraySize);
    if (size && attribute_of(parameter, AttributeKind::UnboundedSparseNodes) &&
        static_cast<uint32_t>(size->integers[0]) != ir::NodePort::kUnbounded) {
      context_.error(size->loc, "an array with 'UnboundedSparseNodes' cannot have a size");
    }
    const Attribute* limit = nullptr;
    for (const Attribute& attribute : parameter.annotations->attributes) {
      if (attribute.kind != AttributeKind::MaxRecords && attribute.kind != AttributeKind::MaxRecordsSharedWith)
        continue;
      if (limit && (limit->text != attribute.text || limit->integers[0] != attribute.integers[0])) {
        context_.error(limit->loc, "an output has only one 'MaxRecords' or 'MaxRecordsSharedWith'");
        context_.note(attribute.loc, "the other is here");
      }
      limit = &attribute;
    }
    if (limit && limit->kind == AttributeKind::MaxRecordsSharedWith) check_shared_limit(parameter, *limit);
  }

  void check_shared_limit(const VariableDeclaration& parameter, const Attribute& attribute) {
    const auto is_named = [&](const VariableDeclaration* other) {
      return other != &parameter && other->text() == attribute.text &&
             (is_node_output(other->type) || other->type->is_error());
    };
    if (std::ranges::none_of(function_.parameters, is_named))
      context_.error(attribute.loc, "'MaxRecordsSharedWith' must name another output, and '{}' is none",
                     attribute.text);
  }

  void check_semantic(const VariableDeclaration& parameter) {
    const std::string_view semantic = parameter.annotations->semantic;
    if (semantic.empty() || launch_ == Launch::Broadcasting) return;
    const bool is_allowed = launch_ == Launch::Thread ? !equal_ignoring_case(semantic.substr(0, 3), "SV_")
                                                      : equal_ignoring_case(semantic, "SV_GroupIndex") ||
                                                            equal_ignoring_case(semantic, "SV_GroupThreadID");
    if (!is_allowed) context_.error(parameter.loc, "a {} node has no '{}'", launch_name(), semantic);
  }

  Context& context_;
  const FunctionDeclaration& function_;
  Launch launch_;
  bool has_input_ = false;
  bool has_bad_type_ = false;
  const VariableDeclaration* input_grid_ = nullptr;
};

}  // namespace

void check_node_attribute(Context& context, const Attribute& attribute, Expressions arguments) {
  switch (attribute.kind) {
    case AttributeKind::NodeDispatchGrid:
    case AttributeKind::NodeMaxDispatchGrid: return check_grid(context, attribute, arguments);
    case AttributeKind::NodeLaunch:
      if (launch_named(attribute.text) == Launch::None)
        context.error(arguments[0]->loc, R"('NodeLaunch' takes one of "broadcasting", "coalescing", "thread")");
      return;
    case AttributeKind::NodeMaxRecursionDepth:
      if (attribute.integers[0] > kDeepestNodeRecursion)
        context.error(attribute.loc, "a node recurses at most {} levels deep", kDeepestNodeRecursion);
      return;
    default: return;
  }
}

std::string explain_bad_record(const LanguageOptions& options, const Type* type) {
  if (!type->is(TypeKind::Struct)) return format("a record must be a struct, not '{}'", describe(type));
  if (!is_complete(type)) return format("a record cannot be the incomplete type '{}'", describe(type));
  if (has_objects(type)) return format("a record holds only numbers, and '{}' has an object", describe(type));
  if (leaf_count(type) != 0) return refuse_in_interface(options, type, "a record");
  return format("a record cannot be empty, as '{}' is: use an EmptyNodeInput or an EmptyNodeOutput", describe(type));
}

void check_node_shader(Context& context, const FunctionDeclaration& function) {
  const Attribute* stage = find_attribute(function.annotations->attributes, AttributeKind::Shader);
  if (!stage) return;
  if (!equal_ignoring_case(stage->text, "node")) {
    for (const Attribute& attribute : function.annotations->attributes) {
      if (attribute.kind < AttributeKind::NodeLaunch || attribute.kind > AttributeKind::NodeId) continue;
      context.error(attribute.loc, "only a node shader has '{}'", attribute_name(attribute.kind));
    }
    return;
  }
  if (context.options.is_vulkan)
    context.warning(Warning::Unnamed, stage->loc, "node shaders in SPIR-V rest on an experimental extension");
  NodeChecker(context, function).run();
}

}  // namespace sheen::hlsl
