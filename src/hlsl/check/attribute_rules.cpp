// What attributes ask beyond their rows: the values of their arguments, and the company that they keep.
#include <algorithm>
#include <bit>

#include "base/small_vector.h"
#include "base/spelling.h"
#include "hlsl/check/attributes.h"

namespace sheen::hlsl {
namespace {

constexpr int64_t kMostThreads = 1024;

// In the order of their enumerators in ir/interface.h, after `None`.
constexpr std::string_view kDomains[] = {"isoline", "tri", "quad"};
constexpr std::string_view kPartitionings[] = {"integer", "pow2", "fractional_odd", "fractional_even"};
constexpr std::string_view kOutputTopologies[] = {"point", "line", "triangle_cw", "triangle_ccw", "triangle"};

// Numbers the word from one.
bool check_choice(Context& context, Attribute& attribute, std::span<const std::string_view> words) {
  Nearest nearest(attribute.text);
  std::string listed;
  for (size_t i = 0; i < words.size(); ++i) {
    attribute.integers[0] = static_cast<int64_t>(i) + 1;
    if (attribute.text == words[i]) return true;
  }
  for (const std::string_view word : words) {
    nearest.consider(word);
    listed += format("{}\"{}\"", listed.empty() ? "; it takes " : ", ", word);
  }
  context.error(attribute.loc, "'{}' cannot be \"{}\"{}", attribute_name(attribute.kind), attribute.text,
                nearest.word().empty() ? listed : nearest.hint());
  return false;
}

bool check_stage_name(Context& context, Attribute& attribute) {
  SmallVector<std::string_view> names;
  for (const ir::StageInfo& stage : ir::kStages) {
    if (&stage != &ir::info(ir::Stage::Library)) names.push_back(stage.name);
  }
  return check_choice(context, attribute, names);
}

bool check_thread_count(Context& context, const Attribute& attribute) {
  const auto is_in_range = [](int64_t count) { return count >= 1 && count <= kMostThreads; };
  const int64_t* counts = attribute.integers;
  if (std::all_of(counts, counts + 3, is_in_range) && is_in_range(counts[0] * counts[1] * counts[2])) return true;
  context.warning(Warning::IgnoredAttributes, attribute.loc,
                  "a group has from 1 to {} threads, not {} by {} by {}, so this attribute is ignored", kMostThreads,
                  counts[0], counts[1], counts[2]);
  return false;
}

void check_wave_sizes(Context& context, const Attribute& attribute) {
  const auto is_size = [](int64_t size) {
    return size >= 4 && size <= 128 && std::has_single_bit(static_cast<uint64_t>(size));
  };
  const int64_t* sizes = attribute.integers;
  if (!std::all_of(sizes, sizes + attribute.count, is_size)) {
    context.error(attribute.loc, "a wave size must be a power of two from 4 to 128");
  } else if (attribute.count > 1 &&
             (sizes[1] < sizes[0] || (attribute.count > 2 && (sizes[2] < sizes[0] || sizes[2] > sizes[1])))) {
    context.error(attribute.loc, "wave sizes must be the least, the most, and then one between them");
  } else if (attribute.count > 1 && sizes[0] == sizes[1]) {
    context.warning(Warning::EqualWaveSizes, attribute.loc, "this range has one size; write 'WaveSize({})'", sizes[0]);
  }
}

bool check_clip_plane(Context& context, const Expression* plane) {
  const Expression* root = plane;
  for (bool is_part = true; is_part;) {
    const auto* member = as<MemberExpression>(root);
    const auto* element = as<IndexExpression>(root);
    is_part = member || (element && element->index->kind == ExpressionKind::Constant);
    if (is_part) root = member ? member->base : element->base;
  }
  const auto* name = as<VariableExpression>(root);
  if (!name || name->variable->storage != Storage::Uniform) {
    context.error(plane->loc, "a clip plane is a uniform, or a field of one, or an element at a constant index");
  } else if (plane->type != context.types.vector(ScalarKind::Float, 4)) {
    context.error(plane->loc, "a clip plane is a 'float4', not '{}'", describe(plane->type));
  } else {
    return true;
  }
  return false;
}

}  // namespace

bool check_attribute_values(Context& context, Attribute& attribute) {
  switch (attribute.kind) {
    case AttributeKind::Unroll: attribute.count = attribute.integers[0] != 0 ? 1 : 0; break;
    case AttributeKind::ClipPlanes:
      return std::ranges::all_of(attribute.arguments,
                                 [&](const Expression* plane) { return check_clip_plane(context, plane); });
    case AttributeKind::Domain: return check_choice(context, attribute, kDomains);
    case AttributeKind::Partitioning: return check_choice(context, attribute, kPartitionings);
    case AttributeKind::OutputTopology: return check_choice(context, attribute, kOutputTopologies);
    case AttributeKind::Shader: return check_stage_name(context, attribute);
    case AttributeKind::NumThreads: return check_thread_count(context, attribute);
    case AttributeKind::WaveSize: check_wave_sizes(context, attribute); break;
    case AttributeKind::OutputControlPoints:
      if (attribute.integers[0] < 1 || attribute.integers[0] > ir::kMostControlPoints)
        context.error(attribute.loc, "a patch has from 1 to {} control points, not {}", ir::kMostControlPoints,
                      attribute.integers[0]);
      break;
    default: break;
  }
  return true;
}

void check_statement_attributes(Context& context, Attributes attributes, const Statement& statement) {
  using enum AttributeKind;
  const bool unrolls = statement.kind == StatementKind::Loop && find_attribute(attributes, Unroll);
  for (const Attribute& attribute : attributes) {
    if (unrolls && (attribute.kind == Loop || attribute.kind == FastOpt))
      context.error(attributes[0].loc, "'unroll' and '{}' ask for opposite things", attribute_name(attribute.kind));
    if ((attribute.kind == ForceCase || attribute.kind == Call) && statement.kind == StatementKind::If) {
      context.warning(Warning::AttributeStatement, attribute.loc, "'{}' belongs before a 'switch', and is ignored",
                      attribute_name(attribute.kind));
    }
  }
}

void check_function_attributes(Context& context, const FunctionDeclaration& function) {
  const Attributes attributes = function.annotations->attributes;
  const Attribute* stage = find_attribute(attributes, AttributeKind::Shader);
  for (const Attribute& attribute : attributes) {
    if (attribute.kind == AttributeKind::Shader && attribute.text != stage->text) {
      context.error(stage->loc, "'{}' cannot be both a {} and a {} shader", function.text(), stage->text,
                    attribute.text);
    }
    const bool is_for_entry = attribute.kind >= AttributeKind::NumThreads &&
                              attribute.kind <= AttributeKind::MaxTessFactor &&
                              attribute.kind != AttributeKind::WaveOpsIncludeHelperLanes;
    if (is_for_entry && !stage && context.is_library() && !context.options.is_kernel) {
      context.warning(Warning::MisplacedAttributes, attribute.loc,
                      "'{}' is ignored: an entry point of a library needs [shader(\"STAGE\")]",
                      attribute_name(attribute.kind));
    }
  }
}

}  // namespace sheen::hlsl
