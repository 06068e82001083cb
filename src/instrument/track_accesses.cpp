// PIX's shader access tracking: each use of a resource marks its place in a table.
#include <algorithm>
#include <charconv>

#include "instrument/accesses.h"
#include "instrument/inserter.h"
#include "instrument/observers.h"

namespace sheen::instrument {
namespace {

using ir::Op;
using ir::ValueId;

constexpr std::string_view kNotModified = "\nNotModified\n";
constexpr std::string_view kClassLetters = "CSUM";

struct SlotRange {
  char letter;
  uint32_t space;
  uint32_t first;
  uint32_t count;
};

struct TableLayout {
  std::vector<SlotRange> ranges;
  bool has_heaps = false;
  std::array<uint32_t, 3> heap_bounds{};  // Where resources begin, where samplers begin, and where they end.
};

// A number and the character that ends it, or with '\0' the end of the text.
bool take_field(std::string_view& text, uint32_t& number, char end) {
  const std::from_chars_result result = std::from_chars(text.data(), text.data() + text.size(), number);
  text.remove_prefix(result.ptr - text.data());
  if (result.ec != std::errc{} || (end == '\0' ? !text.empty() && text != "." : !text.starts_with(end))) return false;
  text.remove_prefix(std::min<size_t>(text.size(), 1));
  return true;
}

std::optional<TableLayout> parse_layout(std::string_view text) {
  TableLayout layout;
  while (!text.empty() && kClassLetters.find(text[0]) != std::string_view::npos) {
    SlotRange range{text[0]};
    text.remove_prefix(1);
    uint32_t invariable = 0;
    if (!take_field(text, range.space, ':') || !take_field(text, range.first, ':') ||
        !take_field(text, range.count, 'i') || !take_field(text, invariable, ';')) {
      return std::nullopt;
    }
    layout.ranges.push_back(range);
  }
  if (text.empty() || text == ".") return layout;
  if (!text.starts_with('.')) return std::nullopt;
  text.remove_prefix(1);
  std::array<uint32_t, 3>& bounds = layout.heap_bounds;
  layout.has_heaps = take_field(text, bounds[0], ';') && take_field(text, bounds[1], ';') &&
                     take_field(text, bounds[2], '\0') && std::ranges::is_sorted(bounds);
  return layout.has_heaps ? std::optional(layout) : std::nullopt;
}

char class_letter(const HandleSource& source) {
  if (source.is_sampler()) return 'M';
  if (source.type.kind == ir::ResourceKind::ConstantBuffer) return 'C';
  const bool is_feedback = source.type.kind == ir::ResourceKind::FeedbackTexture2D ||
                           source.type.kind == ir::ResourceKind::FeedbackTexture2DArray;
  return source.type.access != ir::ResourceAccess::ReadOnly || is_feedback ? 'U' : 'S';
}

uint32_t heap_style(const ResourceUse& use) {
  switch (class_letter(use.source)) {
    case 'M': return 1;
    case 'U': return use.kind == AccessKind::Read ? 2 : 3;
    case 'C': return 4;
    default: return 5;
  }
}

struct Tracking {
  TableLayout layout;
  const Table<ir::GlobalId, Register>& registers;
  std::vector<std::string> indexed_points;
  std::string heap_uses;
  bool is_modified = false;
};

class AccessTracker final : public Inserter {
 public:
  AccessTracker(ir::Module& module, const Root& root, uint32_t ordinal, Tracking& tracking)
      : Inserter(module, module.functions[root.function], tools_uav(module)),
        stage_bits_(static_cast<uint32_t>(root.stage) << 28),
        first_ordinal_(ordinal),
        tracking_(tracking) {}

 private:
  void at_block(IdRange<ValueId> /*block*/) override { marked_.clear(); }

  void before(ValueId id, const ir::Instruction& it) override {
    for (const ResourceUse& use : resource_uses(module_, code_, it)) {
      const ValueId index = element_index(builder_, copies_, code_, use.source);
      use.source.global ? mark_slot(use, index) : mark_heap(use, index, first_ordinal_ + id.index);
    }
  }

  void mark_slot(const ResourceUse& use, ValueId element) {
    const Register& bound = tracking_.registers[use.source.global];
    const char letter = class_letter(use.source);
    const std::vector<SlotRange>& ranges = tracking_.layout.ranges;
    const auto range = std::ranges::find_if(
        ranges, [&](const SlotRange& it) { return it.letter == letter && it.space == bound.space; });
    if (range == ranges.end()) return;
    if (ir::is_local(element)) {
      std::string point = format("{}{}:{};", letter, bound.space, bound.id);
      std::vector<std::string>& points = tracking_.indexed_points;
      if (std::ranges::count(points, point) == 0) points.push_back(std::move(point));
    }
    const ValueId is_in_range =
        builder_.compare(Op::ULt, element, u32(range->count - std::min(bound.first, range->count)));
    const ValueId slot = builder_.select(is_in_range, with(Op::Add, element, range->first + bound.first), u32(0));
    const ValueId start = with(Op::Mul, slot, kAccessKinds * kWordBytes);
    mark(with(Op::Add, start, static_cast<uint32_t>(use.kind) * kWordBytes), u32(1));
  }

  // A region's first record is for what is out of range.
  void mark_heap(const ResourceUse& use, ValueId index, uint32_t ordinal) {
    constexpr uint32_t kRecordBytes = 2 * kWordBytes;
    constexpr uint32_t kHoldsOrdinal = 1 << 27;
    const bool is_sampler = use.source.is_sampler();
    const std::optional<uint64_t> known = module_.bits(index);
    tracking_.heap_uses += format("{}{};", is_sampler ? 'S' : 'R', known ? static_cast<int64_t>(*known) : -1);
    const uint32_t start = tracking_.layout.heap_bounds[is_sampler ? 1 : 0];
    const uint32_t records = (tracking_.layout.heap_bounds[is_sampler ? 2 : 1] - start) / kRecordBytes;
    if (records == 0) return;
    const ValueId is_in_range = builder_.compare(Op::ULt, index, u32(records - 1));
    const uint32_t first = start + kRecordBytes + (use.kind == AccessKind::Write ? 0 : kWordBytes);
    mark(builder_.select(is_in_range, with(Op::Add, with(Op::Mul, index, kRecordBytes), first), u32(start)),
         builder_.select(is_in_range, u32(stage_bits_ | heap_style(use) << 24),
                         u32(stage_bits_ | kHoldsOrdinal | ordinal)));
  }

  void mark(ValueId offset, ValueId value) {
    const std::pair made{offset, value};
    if (std::ranges::count(marked_, made) != 0) return;
    marked_.push_back(made);
    builder_.store(word_at(offset), value);
    tracking_.is_modified = true;
  }

  uint32_t stage_bits_;
  uint32_t first_ordinal_;
  Tracking& tracking_;
  std::vector<std::pair<ValueId, ValueId>> marked_;  // In this block.
};

}  // namespace

std::string track_accesses(ir::Module& module, std::string_view config, const Table<ir::GlobalId, Register>& registers,
                           Diagnostics& diagnostics) {
  const std::optional<TableLayout> layout = parse_layout(config);
  if (!layout) {
    diagnostics.fatal({},
                      "cannot read config='{}'; it is ranges such as 'S0:1:8i8;', then a dot and the rising offsets "
                      "'RESOURCES;SAMPLERS;END'",
                      config);
  }
  Tracking tracking{*layout, registers};
  std::vector<Root> roots = roots_of(module);
  // The last first, so that the ordinals of the others stay as they were.
  std::ranges::sort(roots, std::greater{}, [](const Root& root) { return root.function.index; });
  for (const Root& root : roots) AccessTracker(module, root, first_ordinal(module, root.function), tracking).run();

  const bool tests_early = std::ranges::any_of(
      module.entry_points, [](const ir::EntryPoint& entry) { return entry.settings.early_depth_stencil; });
  std::string text = tests_early ? "ShouldAssumeDsvAccess" : "";
  text += "DynamicallyIndexedBindPoints=";
  for (const std::string& point : tracking.indexed_points) text += point;
  return format("{}.DynamicallyBoundResources={}.{}", text, tracking.heap_uses,
                tracking.is_modified ? "\n" : kNotModified);
}

std::string find_dynamic_indexing(const ir::Module& module) {
  for (const ir::Function& function : module.functions) {
    for (const ir::Instruction& it : function.code.instructions) {
      const bool picks_resource = it.op == Op::Access && module.types[it.type].space == ir::Space::Resource;
      if ((picks_resource || it.op == Op::HeapHandle) && ir::is_local(it[it.count - 1])) {
        return format("FoundDynamicIndexing{}", kNotModified);
      }
    }
  }
  return std::string(kNotModified);
}

}  // namespace sheen::instrument
