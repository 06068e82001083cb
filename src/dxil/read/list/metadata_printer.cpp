#include "dxil/read/list/metadata_printer.h"

#include <algorithm>
#include <bit>

#include "base/small_vector.h"
#include "dxil/read/list/listing.h"

namespace sheen::dxil::lister {
namespace {

using bitcode::MetadataCode;
using bitcode::MetadataId;

// A debug node's fields in the order that they are shown, each as a kind, the letter of its place in the record
// (`a` is the first after "is distinct"), and a name. A capital kind is shown even when it is zero. The kinds:
//   m metadata   s string   n number   r rotated number   b bool   t tag
//   e encoding   l language   f flags
struct DebugLayout {
  MetadataCode code;
  std::string_view name;
  std::string_view fields;
};
// clang-format off
constexpr DebugLayout kDebugLayouts[] = {
    {MetadataCode::Location, "Location", "Naline nbcolumn Mcscope mdinlinedAt"},
    {MetadataCode::Subrange, "Subrange", "Nacount rblowerBound"},
    {MetadataCode::Enumerator, "Enumerator", "Sbname Ravalue"},
    {MetadataCode::BasicType, "BasicType", "sbname ncsize ndalign eeencoding"},
    {MetadataCode::File, "File", "Safilename Sbdirectory"},
    {MetadataCode::DerivedType, "DerivedType",
     "Tatag sbname mescope mcfile ndline MfbaseType ngsize nhalign nioffset fjflags mkextraData"},
    {MetadataCode::CompositeType, "CompositeType",
     "Tatag sbname mescope mcfile ndline mfbaseType ngsize nhalign nioffset fjflags mkelements llruntimeLang "
     "mmvtableHolder mntemplateParams soidentifier"},
    {MetadataCode::SubroutineType, "SubroutineType", "faflags Mbtypes"},
    {MetadataCode::CompileUnit, "CompileUnit",
     "Lalanguage Mbfile scproducer BdisOptimized seflags NfruntimeVersion sgsplitDebugFilename NhemissionKind mienums "
     "mjretainedTypes mksubprograms mlglobals mmimports nndwoId"},
    {MetadataCode::Subprogram, "Subprogram",
     "sbname sclinkageName Mascope mdfile neline mftype BgisLocal BhisDefinition niscopeLine mjcontainingType "
     "nkvirtuality nlvirtualIndex fmflags BnisOptimized mofunction mptemplateParams mqdeclaration mrvariables"},
    {MetadataCode::LexicalBlock, "LexicalBlock", "Mascope mbfile ncline ndcolumn"},
    {MetadataCode::LexicalBlockFile, "LexicalBlockFile", "Mascope mbfile Ncdiscriminator"},
    {MetadataCode::Namespace, "Namespace", "scname Mascope mbfile ndline"},
    {MetadataCode::TemplateType, "TemplateTypeParameter", "saname Mbtype"},
    {MetadataCode::TemplateValue, "TemplateValueParameter", "sbname mctype Mdvalue"},
    {MetadataCode::GlobalVariable, "GlobalVariable",
     "sbname sclinkageName Mascope mdfile neline mftype BgisLocal BhisDefinition mivariable mjdeclaration"},
    {MetadataCode::LocalVariable, "LocalVariable", "Tatag scname ngarg Mbscope mdfile neline mftype fhflags"},
    {MetadataCode::ImportedEntity, "ImportedEntity", "Tatag sename Mbscope mcentity ndline"},
};
// clang-format on

constexpr uint64_t kArgumentTag = 0x101;

struct DwarfTag {
  uint64_t number;
  std::string_view name;
};
constexpr DwarfTag kDwarfTags[] = {
    {0x01, "array_type"},    {0x02, "class_type"},      {0x04, "enumeration_type"}, {0x08, "imported_declaration"},
    {0x0d, "member"},        {0x0f, "pointer_type"},    {0x10, "reference_type"},   {0x13, "structure_type"},
    {0x16, "typedef"},       {0x1c, "inheritance"},     {0x26, "const_type"},       {0x35, "volatile_type"},
    {0x37, "restrict_type"}, {0x3a, "imported_module"}, {0x100, "auto_variable"},   {kArgumentTag, "arg_variable"},
};

struct DebugField {
  char kind;
  bool is_always_shown;
  size_t position;
  std::string_view name;
};

const DebugLayout* layout_of(MetadataCode code) {
  const DebugLayout* layout = std::ranges::find(kDebugLayouts, code, &DebugLayout::code);
  return layout == std::end(kDebugLayouts) ? nullptr : layout;
}

SmallVector<DebugField, 20> fields_of(const bitcode::Metadata& node) {
  SmallVector<DebugField, 20> fields;
  const DebugLayout* layout = layout_of(node.code);
  for (std::string_view rest = layout != nullptr ? layout->fields : ""; !rest.empty();) {
    const std::string_view word = nth_word(rest, 0);
    rest.remove_prefix(std::min(word.size() + 1, rest.size()));
    const size_t position = word[1] - 'a' + 1;
    if (position < node.fields.size())
      fields.push_back({static_cast<char>(word[0] | ' '), word[0] < 'a', position, word.substr(2)});
  }
  return fields;
}

std::string spell_debug_flags(uint64_t flags) {
  constexpr uint64_t kAccess = 3;
  std::string text((flags & kAccess) == 0 ? ""
                                          : nth_word("- DIFlagPrivate DIFlagProtected DIFlagPublic", flags & kAccess));
  for (uint64_t rest = flags & ~kAccess; rest != 0; rest &= rest - 1) {
    text += format("{}DIFlag{}", text.empty() ? "" : " | ",
                   nth_word("- - FwdDecl AppleBlock BlockByrefStruct Virtual Artificial Explicit Prototyped "
                            "ObjcClassComplete ObjectPointer Vector StaticMember LValueReference RValueReference",
                            std::countr_zero(rest)));
  }
  return text;
}

std::string spell_expression(std::span<const uint64_t> fields) {
  constexpr uint64_t kDereference = 0x06;
  constexpr uint64_t kPlus = 0x22;
  constexpr uint64_t kBitPiece = 0x9d;
  std::string list;
  uint32_t arguments = 0;
  for (const uint64_t field : fields.subspan(1)) {
    if (arguments == 0 && (field == kDereference || field == kPlus || field == kBitPiece)) {
      arguments = field == kBitPiece ? 2 : field == kPlus ? 1 : 0;
      add_item(list, nth_word("DW_OP_deref DW_OP_plus DW_OP_bit_piece", arguments));
    } else {
      arguments -= std::min(arguments, 1U);
      add_item(list, std::to_string(field));
    }
  }
  return "!DIExpression(" + list + ')';
}

}  // namespace

MetadataPrinter::MetadataPrinter(const Program& program, Speller& speller)
    : program_(program), nodes_(program.module.metadata), speller_(speller), numbers_(nodes_.size()) {
  merge_equal_nodes();
  for (const bitcode::NamedMetadata& named : program.module.named_metadata) {
    for (const MetadataId node : named.nodes) number(node);
  }
}

// LLVM does so as it reads, and Sheen's writer counts on that.
void MetadataPrinter::merge_equal_nodes() {
  HashIndex<MetadataId> index;
  const auto first_like = [&](MetadataId id) { return id.index < merged_.size() ? merged_[id] : id; };
  for (const MetadataId id : nodes_.ids()) {
    const bitcode::Metadata& node = nodes_[id];
    uint64_t hash = hash_mix(std::hash<std::string_view>{}(node.text), node.value.bits());
    for (const MetadataId child : node.children) hash = hash_mix(hash, first_like(child).index);
    const auto is_equal = [&](MetadataId other) {
      const bitcode::Metadata& old = nodes_[other];
      return old.code == node.code && old.text == node.text && old.value == node.value &&
             std::ranges::equal(old.children, node.children, {}, first_like, first_like);
    };
    merged_.add(node.code > MetadataCode::Node ? id : index.intern(hash, is_equal, [&] { return id; }));
  }
}

// Depth first. None for a string or a value.
MetadataPrinter::SlotId MetadataPrinter::number(MetadataId root) {
  for (SmallVector<MetadataId, 64> pending{root}; !pending.empty();) {
    const MetadataId id = pending.back() ? merged_[pending.back()] : MetadataId{};
    pending.pop_back();
    if (!id || numbers_[id] || nodes_[id].code < MetadataCode::Node) continue;
    numbers_[id] = slots_.add({id});
    const uint32_t first = pending.size();
    pending.append(nodes_[id].children);
    const bool is_variable =
        nodes_[id].code == MetadataCode::GlobalVariable || nodes_[id].code == MetadataCode::LocalVariable;
    for (const DebugField& field : fields_of(nodes_[id])) {
      if (field.kind != 'm') continue;
      pending.push_back(program_.debug_field(id, field.position));
      if (field.name == "file" && !is_variable) std::swap(pending[first], pending.back());  // LLVM holds it first.
    }
    std::reverse(pending.begin() + first, pending.end());
  }
  return numbers_[merged_[root]];
}

std::string MetadataPrinter::mention(MetadataId id) {
  if (!id) return "null";
  if (const SlotId slot = number(id)) return format("!{}", slot.index);
  return nodes_[id].code == MetadataCode::String ? '!' + quoted(nodes_[id].text) : speller_.typed(nodes_[id].value);
}

std::string MetadataPrinter::mention(const bitcode::DebugLocation& location) {
  const uint64_t hash = hash_mix(hash_mix(location.line, location.column),
                                 uint64_t{location.scope.index} << 32 | location.inlined_at.index);
  const auto is_equal = [&](SlotId slot) {
    const bitcode::DebugLocation& old = slots_[slot].location;
    return old.line == location.line && old.column == location.column && old.scope == location.scope &&
           old.inlined_at == location.inlined_at;
  };
  const SlotId slot = locations_.intern(hash, is_equal, [&] { return slots_.add({{}, location}); });
  mention(location.scope);
  mention(location.inlined_at);
  return format("!{}", slot.index);
}

std::string MetadataPrinter::describe_variable(MetadataId variable, MetadataId expression) {
  enum : uint8_t { kOuterScope = 1, kScope = 2, kFunctionName = 2, kVariableName = 3 };
  if (nodes_[expression].code != MetadataCode::Expression) return {};
  std::string text = format(" ; var:\"{}\" {}", program_.debug_text(variable, kVariableName),
                            spell_expression(nodes_[expression].fields));
  MetadataId scope = program_.debug_field(variable, kScope);
  for (uint32_t depth = 0; scope && depth < kDeepestNesting;
       ++depth, scope = program_.debug_field(scope, kOuterScope)) {
    if (nodes_[scope].code == MetadataCode::Subprogram)
      return text + format(" func:\"{}\"", program_.debug_text(scope, kFunctionName));
  }
  return text;
}

// Empty if it is left out.
std::string MetadataPrinter::spell_field(MetadataId id, char kind, size_t field, bool is_always_shown) {
  constexpr uint64_t kCpp = 4;
  const uint64_t number = nodes_[id].fields[field];
  if (number == 0 && !is_always_shown) return {};
  const DwarfTag* tag = std::ranges::find(kDwarfTags, number, &DwarfTag::number);
  switch (kind) {
    case 'm': return mention(program_.debug_field(id, field));
    case 's': return quoted(program_.debug_text(id, field));
    case 'b': return number != 0 ? "true" : "false";
    case 'r': return std::to_string(static_cast<int64_t>((number & 1) != 0 ? ~(number >> 1) : number >> 1));
    case 'f': return spell_debug_flags(number);
    case 'e':
      return format("DW_ATE_{}",
                    nth_word("- address boolean - float signed signed_char unsigned unsigned_char", number));
    case 'l': return number == kCpp ? "DW_LANG_C_plus_plus" : std::to_string(number);
    case 't': return tag == std::end(kDwarfTags) ? std::to_string(number) : format("DW_TAG_{}", tag->name);
    default: return std::to_string(static_cast<int64_t>(number));
  }
}

std::string MetadataPrinter::spell_debug_node(MetadataId id) {
  const bitcode::Metadata& node = nodes_[id];
  if (node.code == MetadataCode::Expression) return spell_expression(node.fields);
  const DebugLayout* layout = layout_of(node.code);
  if (layout == nullptr) program_.input.refuse(program_.metadata_offsets[id.index], "a kind of debug information");
  std::string list;
  for (const DebugField& field : fields_of(node)) {
    const bool is_always_shown = field.is_always_shown || (field.name == "arg" && node.fields[1] == kArgumentTag);
    const std::string value = spell_field(id, field.kind, field.position, is_always_shown);
    if (!value.empty()) add_item(list, format("{}: {}", field.name, value));
  }
  return format("{}!DI{}({})", node.fields[0] != 0 ? "distinct " : "", layout->name, list);
}

std::string MetadataPrinter::spell(const Slot& slot) {
  if (!slot.node) {
    const bitcode::DebugLocation& at = slot.location;
    return format("!DILocation(line: {}{}, scope: {}{})", at.line,
                  at.column == 0 ? "" : format(", column: {}", at.column), mention(at.scope),
                  at.inlined_at ? ", inlinedAt: " + mention(at.inlined_at) : "");
  }
  const bitcode::Metadata& node = nodes_[slot.node];
  if (!node.fields.empty()) return spell_debug_node(slot.node);
  std::string list;
  for (const MetadataId child : node.children) add_item(list, mention(child));
  return format("{}!{{{}}}", node.code == MetadataCode::DistinctNode ? "distinct " : "", list);
}

std::string MetadataPrinter::definitions() {
  std::string text = program_.module.named_metadata.empty() ? "" : "\n";
  for (const bitcode::NamedMetadata& named : program_.module.named_metadata) {
    std::string list;
    for (const MetadataId node : named.nodes) add_item(list, mention(node));
    text += format("!{} = !{{{}}}\n", named.name, list);
  }
  if (!slots_.empty()) text += '\n';
  for (const SlotId slot : slots_.ids()) text += format("!{} = {}\n", slot.index, spell(slots_[slot]));
  return text;
}

}  // namespace sheen::dxil::lister
