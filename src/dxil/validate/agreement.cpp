// A container beside what the writer made of its program. Whatever the lifter did not understand, or the code does
// not bear out, is a difference.
#include <algorithm>
#include <map>

#include "base/override.h"
#include "dxil/container/container.h"
#include "dxil/read/container.h"
#include "dxil/read/description.h"
#include "dxil/read/runtime_data.h"
#include "dxil/root_signatures.h"
#include "dxil/validate.h"
#include "dxil/validate/rules.h"

namespace sheen::dxil {
namespace {

class MetadataComparer {
 public:
  MetadataComparer(const Program& given, const Program& wanted) : given_(given), wanted_(wanted) {}

  void run() {
    const Node resources(given_, "dx.resources");
    compare_resources(resources, Node(wanted_, "dx.resources"));
    topic_ = "the view-ID state";
    const Node state(given_, "dx.viewIdState");
    const Node needed_state(wanted_, "dx.viewIdState");
    // The writer leaves out one of zeros.
    if (needed_state || (state && std::ranges::any_of(state[0].elements(), std::identity{})))
      compare(state, needed_state);
    for (size_t i = 0; const Node entry{given_, "dx.entryPoints", i}; ++i) {
      const Node other(wanted_, "dx.entryPoints", i);
      topic_ = format("the entry point '{}'", entry[kEntryName].text());
      require(entry.size() == other.size(), entry);
      compare(entry[kEntryName], other[kEntryName]);
      if (i == 0 || entry[kEntryResources]) compare_resources(entry[kEntryResources], other[kEntryResources]);
      compare_flags(i);
      compare_properties(entry[kEntryProperties], other[kEntryProperties]);
      compare_signatures(entry[kEntrySignatures], other[kEntrySignatures]);
    }
  }

 private:
  void require(bool holds, const Node& at) const {
    if (!holds)
      given_.input.fail(at.offset(), "its metadata for {} is malformed, or does not agree with its code", topic_);
  }

  void require_list(const Node& given, size_t size) const {
    require(given.size() == size && (!given || given_.module.metadata[given.id()].code == bitcode::MetadataCode::Node),
            given);
  }

  void compare(const Node& given, const Node& wanted) const {
    require(static_cast<bool>(given) == static_cast<bool>(wanted), given);
    if (!given) return;
    const bitcode::Metadata& ours = wanted_.module.metadata[wanted.id()];
    const bitcode::Metadata& theirs = given_.module.metadata[given.id()];
    require(theirs.code == ours.code && theirs.text == ours.text && given.size() == wanted.size(), given);
    for (size_t i = 0; i < given.size(); ++i) compare(given[i], wanted[i]);
    if (!ours.value) return;
    require(theirs.value.kind() == ours.value.kind() && given_[theirs.type].code == wanted_[ours.type].code, given);
    if (wanted_[ours.type].code == bitcode::TypeCode::Array) require(given.elements() == wanted.elements(), given);
    require(given_.bits(theirs.value) == wanted_.bits(ours.value), given);
  }

  // In any order.
  void compare_tagged(const Node& given, const Node& wanted) const {
    size_t size = 0;
    for (size_t i = 0; i < wanted.size(); i += 2) {
      const Node value = given.tagged(wanted[i].number());
      if (!value && wanted[i].number() == optional_tag_) continue;
      compare(value, wanted[i + 1]);
      size += 2;
    }
    require_list(given, size);
  }

  void compare_flags(size_t entry) const {
    ShaderFlags needed = declared_flags(wanted_, entry);
    needed.remove(validation::kFlagsOfTypes);
    for (uint32_t i = 0; entry == 0 && i < given_.module.functions.size(); ++i) {
      if (given_.module.functions[i].body.block_count != 0) needed.add(validation::flags_of_types(given_, i));
    }
    const uint64_t bits = declared_flags(given_, entry).bits();
    if (bits != needed.bits())
      given_.input.diagnostics().fatal({}, "the shader flags are {:#x}, but the code needs {:#x}", bits, needed.bits());
  }

  void compare_properties(const Node& given, const Node& wanted) const {
    const auto tags_of = [&](const Node& list) {
      std::vector<uint32_t> tags;
      for (size_t i = 0; i < list.size(); i += 2) {
        const auto tag = static_cast<EntryTag>(list[i].number_up_to(UINT8_MAX));
        if (tag == EntryTag::BindingSpace) list[i + 1][0].number();  // Only a linker reads it.
        if (tag != EntryTag::Flags && tag != EntryTag::BindingSpace) tags.push_back(list[i].number());
      }
      std::ranges::sort(tags);
      return tags;
    };
    require_list(given, given.size() / 2 * 2);
    require(tags_of(given) == tags_of(wanted), given);
    for (const uint32_t tag : tags_of(wanted)) compare(given.tagged(tag), wanted.tagged(tag));
  }

  // Its fields from `first` on, which end with tags.
  void compare_record(const Node& given, const Node& wanted, size_t first) const {
    require(given.size() == wanted.size(), given);
    compare(given[0], wanted[0]);
    for (size_t i = first; i + 1 < given.size(); ++i) compare(given[i], wanted[i]);
    compare_tagged(given[given.size() - 1], wanted[given.size() - 1]);
  }

  void compare_tables(const Node& given, const Node& wanted, size_t first) const {
    require_list(given, wanted.size());
    for (size_t i = 0; i < given.size(); ++i) {
      require_list(given[i], wanted[i].size());
      for (size_t k = 0; k < given[i].size(); ++k) compare_record(given[i][k], wanted[i][k], first);
    }
  }

  void compare_resources(const Node& given, const Node& wanted) {
    constexpr size_t kAfterName = 3;
    const Override topic{topic_, std::string("the resources")};
    compare_tables(given, wanted, kAfterName);
  }

  void compare_signatures(const Node& given, const Node& wanted) {
    topic_ = "the signatures of " + topic_;
    constexpr uint32_t kUsedMask = 3;  // DXC leaves it out of libraries.
    const Override tag{optional_tag_,
                       declared_profile(given_).stage == ir::Stage::Library ? std::optional(kUsedMask) : std::nullopt};
    compare_tables(given, wanted, 1);
  }

  const Program& given_;
  const Program& wanted_;
  std::string topic_;
  std::optional<uint32_t> optional_tag_;
};

uint32_t with_features_of_types(uint64_t features, const Program& code, std::string_view symbol) {
  const std::vector<bitcode::Function>& functions = code.module.functions;
  const auto function = std::ranges::find(functions, symbol, &bitcode::Function::name);
  const ShaderFlags precision =
      declared_flags(code).has(ShaderFlag::Native16Bit) ? ShaderFlag::Native16Bit : ShaderFlags{};
  features &= ~features_of(validation::kFlagsOfTypes | precision);
  if (function != functions.end() && function->body.block_count != 0)
    features |=
        features_of(validation::flags_of_types(code, static_cast<uint32_t>(function - functions.begin())) | precision);
  return static_cast<uint32_t>(features);
}

// Native 16-bit scalars need Shader Model 6.2, but long vectors of them do not, and lifting may take those apart.
// So a function without such scalars may claim less.
uint32_t judged_model(uint32_t model, uint32_t features, const Program& code) {
  constexpr uint32_t kMinorMask = 0xf;
  constexpr uint32_t kMinorOfScalars = 2;
  const bool may_claim_less = declared_flags(code).has(ShaderFlag::Native16Bit) &&
                              (features & features_of({ShaderFlag::LowPrecision, ShaderFlag::Native16Bit})) == 0;
  return may_claim_less ? std::max(model, (model & ~kMinorMask) | kMinorOfScalars) : model;
}

// The rows of RDAT by name, free of the order in which a writer stored their strings and lists. If it was
// rewritten, the features that follow from types are taken from `code`.
std::map<std::string, std::string> runtime_facts(const Input& part, const Program& code, bool is_rewritten) {
  using Section = RuntimeData::Section;
  constexpr size_t kResourceName = 6;
  const RuntimeData data(part);
  std::map<std::string, std::string> facts{{"its version", std::to_string(part.word(0))}};
  const auto words = [](const Input& row, size_t first, size_t end = SIZE_MAX / 4) {
    return std::string(row.bytes().substr(4 * first, 4 * (end - first)));
  };
  for (size_t i = 0; i < part.word(4); ++i) {
    const uint32_t section = part.word(part.word(8 + 4 * i));
    if (section == 0 || section > static_cast<uint32_t>(Section::Subobjects))
      part.refuse(0, format("a section of type {}", section));
    facts[format("the size of section {}", section)] +=
        std::to_string(data.section(static_cast<Section>(section)).size());
  }
  std::string& letters = facts["its strings"] = data.section(Section::Strings).bytes();
  std::ranges::sort(letters);
  for (size_t index = 0; const Input& row : data.rows(Section::Resources)) {
    const std::string_view name = data.text(row.word(4 * kResourceName));
    facts[format("the resource '{}'", name)] +=
        format("{} ", index++) + words(row, 0, kResourceName) + words(row, kResourceName + 1);
  }
  for (const Input& row : data.rows(Section::Functions)) {
    const auto field = [&](size_t index) { return row.word(4 * index); };
    std::vector<std::string> names;
    for (const uint32_t index : data.list(field(RuntimeData::kResources))) names.push_back(std::to_string(index));
    for (const uint32_t callee : data.list(field(RuntimeData::kCallees))) names.emplace_back(data.text(callee));
    std::ranges::sort(names);
    std::string& fact = facts[format("the function '{}'", data.text(field(RuntimeData::kName)))];
    for (const std::string& name : names) fact += name + ' ';
    const std::string_view symbol = data.text(field(RuntimeData::kSymbol));
    uint32_t features = field(RuntimeData::kLowFeatures);
    if (is_rewritten) features = with_features_of_types(features, code, symbol);
    fact += format("{} {} {} ", symbol, features, judged_model(field(RuntimeData::kLeastModel), features, code));
    fact += words(row, RuntimeData::kStage, RuntimeData::kLowFeatures) +
            words(row, RuntimeData::kHighFeatures, RuntimeData::kLeastModel) + words(row, RuntimeData::kLeastModel + 1);
  }
  return facts;
}

void compare_runtime_data(const Input& given, const Input& wanted, const Program& code) {
  const std::map<std::string, std::string> claimed = runtime_facts(given, code, false);
  const std::map<std::string, std::string> needed = runtime_facts(wanted, code, true);
  const auto [claim, need] = std::ranges::mismatch(claimed, needed);
  if (claim == claimed.end() && need == needed.end()) return;
  const bool is_claim = need == needed.end() || (claim != claimed.end() && *claim < *need);
  given.fail(0, "it does not agree with the module on {}", (is_claim ? claim : need)->first);
}

}  // namespace

void check_agreement(std::string_view bytes, std::string_view rewritten, Diagnostics& diagnostics) {
  const Container given(bytes, diagnostics);
  const Container wanted(rewritten, diagnostics);
  const std::optional<Input> code = given.find("DXIL");
  if (!code) diagnostics.fatal({}, "the container has no DXIL part");
  const Program program = read_program(bitcode_of(*code));
  const Program rewritten_program = read_program(bitcode_of(wanted.program()));
  MetadataComparer(program, rewritten_program).run();
  for (const std::string_view name : {"SFI0", "ISG1", "OSG1", "PSG1", "PSV0", "RDAT"}) {
    const std::optional<Input> part = given.find(name);
    const std::optional<Input> needed = wanted.find(name);
    if (!part && !needed) continue;
    if (!part || !needed) diagnostics.fatal({}, "the container {} a {} part", part ? "should not have" : "lacks", name);
    if (name == "RDAT") {
      compare_runtime_data(*part, *needed, program);
    } else if (name == "SFI0") {
      if (kept_part(name, part->bytes()).contents != features_part(declared_flags(program)))
        part->fail(0, "it does not agree with the shader flags");
    } else if (part->bytes() != needed->bytes()) {
      part->fail(std::ranges::mismatch(part->bytes(), needed->bytes()).in1 - part->bytes().begin(),
                 "it does not agree with the module");
    }
  }
  if (given.find("RTS0")) verify_root_signature(bytes, bytes, diagnostics);
}

}  // namespace sheen::dxil
