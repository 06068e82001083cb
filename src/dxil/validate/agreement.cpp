// A container beside what the writer made of its program. Whatever the lifter did not understand, or the code does
// not bear out, is a difference.
#include <algorithm>
#include <map>

#include "dxil/read/container.h"
#include "dxil/read/description.h"
#include "dxil/read/runtime_data.h"
#include "dxil/root_signatures.h"
#include "dxil/validate.h"

namespace sheen::dxil {
namespace {

class MetadataComparer {
 public:
  MetadataComparer(const Program& given, const Program& wanted) : given_(given), wanted_(wanted) {}

  void run() {
    const Node resources(given_, "dx.resources");
    compare_resources(resources, Node(wanted_, "dx.resources"));
    topic_ = "the view-ID state";
    compare(Node(given_, "dx.viewIdState"), Node(wanted_, "dx.viewIdState"));
    for (size_t i = 0; const Node entry{given_, "dx.entryPoints", i}; ++i) {
      const Node other(wanted_, "dx.entryPoints", i);
      topic_ = format("the entry point '{}'", entry[kEntryName].text());
      require(entry.size() == other.size(), entry);
      compare(entry[kEntryName], other[kEntryName]);
      if (i == 0 || entry[kEntryResources]) compare_resources(entry[kEntryResources], other[kEntryResources]);
      if (const uint64_t bits = declared_flags(given_, i).bits(), needed = declared_flags(wanted_, i).bits();
          bits != needed) {
        given_.input.diagnostics().fatal({}, "the shader flags are {:#x}, but the code needs {:#x}", bits, needed);
      }
      compare_tagged(entry[kEntryProperties], other[kEntryProperties]);
      compare_signatures(entry[kEntrySignatures], other[kEntrySignatures]);
    }
  }

 private:
  void require(bool holds, const Node& at) const {
    if (!holds)
      given_.input.fail(at.offset(), "its metadata for {} is malformed, or does not agree with its code", topic_);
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
    require(given.size() == wanted.size() &&
                (!given || given_.module.metadata[given.id()].code == bitcode::MetadataCode::Node),
            given);
    for (size_t i = 0; i < wanted.size(); i += 2) compare(given.tagged(wanted[i].number()), wanted[i + 1]);
  }

  // Its fields from `first` on, which end with tags.
  void compare_record(const Node& given, const Node& wanted, size_t first) const {
    require(given.size() == wanted.size(), given);
    compare(given[0], wanted[0]);
    for (size_t i = first; i + 1 < given.size(); ++i) compare(given[i], wanted[i]);
    compare_tagged(given[given.size() - 1], wanted[given.size() - 1]);
  }

  void compare_tables(const Node& given, const Node& wanted, size_t first) const {
    require(given.size() == wanted.size(), given);
    for (size_t i = 0; i < given.size(); ++i) {
      require(given[i].size() == wanted[i].size(), given[i]);
      for (size_t k = 0; k < given[i].size(); ++k) compare_record(given[i][k], wanted[i][k], first);
    }
  }

  void compare_resources(const Node& given, const Node& wanted) {
    constexpr size_t kAfterName = 3;
    const std::string outer = std::exchange(topic_, "the resources");
    compare_tables(given, wanted, kAfterName);
    topic_ = outer;
  }

  void compare_signatures(const Node& given, const Node& wanted) {
    topic_ = "the signatures of " + topic_;
    compare_tables(given, wanted, 1);
  }

  const Program& given_;
  const Program& wanted_;
  std::string topic_;
};

// The rows of RDAT by name, free of the order in which a writer stored their strings and lists.
std::map<std::string, std::string> runtime_facts(const Input& part) {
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
  }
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
    fact += std::string(data.text(field(RuntimeData::kSymbol))) + words(row, RuntimeData::kStage);
  }
  return facts;
}

void compare_runtime_data(const Input& given, const Input& wanted) {
  const std::map<std::string, std::string> claimed = runtime_facts(given);
  const std::map<std::string, std::string> needed = runtime_facts(wanted);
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
      compare_runtime_data(*part, *needed);
    } else if (part->bytes() != needed->bytes()) {
      part->fail(std::ranges::mismatch(part->bytes(), needed->bytes()).in1 - part->bytes().begin(),
                 "it does not agree with the module");
    }
  }
  if (given.find("RTS0")) verify_root_signature(bytes, bytes, diagnostics);
}

}  // namespace sheen::dxil
