#include "spirv/binary/module_builder.h"

#include <algorithm>

namespace sheen::spirv {

using enum spv::Op;

ModuleBuilder::ModuleBuilder() {
  for (Words* section : {&decorations, &names_, &declarations_}) section->reserve(1024);
  interned_.reserve(128);
}

// The result comes after the type, if there is one.
Word ModuleBuilder::intern(spv::Op op, Operands operands, bool has_type, uint32_t stride, Word promised) {
  const Word head = static_cast<Word>(operands.size() + 2) << spv::WordCountShift | static_cast<Word>(op);
  const uint32_t result_at = has_type ? 1 : 0;
  uint64_t hash = hash_mix(head, uint64_t{stride} << 32);
  for (const Operand operand : operands) hash = hash_mix(hash, operand.bits);

  const auto matches = [&](InternedId row) {
    const Word* old = &declarations_[interned_[row].position];
    if (*old++ != head || interned_[row].stride != stride) return false;
    for (uint32_t i = 0; i < operands.size(); ++i) {
      if (old[i < result_at ? i : i + 1] != operands[i].bits) return false;
    }
    return true;
  };
  const InternedId row = index_.intern(hash, matches, [&] {
    const InternedId made = interned_.add({declarations_.size(), stride});
    const Word id = promised != 0 ? promised : new_id();
    if (has_type) {
      declarations_.add_value(op, id, operands);
    } else {
      OperandList all{id};
      all.append(operands);
      declarations_.add(op, all);
    }
    if (stride != 0) decorate(id, spv::Decoration::ArrayStride, stride);
    return made;
  });
  return declarations_[interned_[row].position + 1 + result_at];
}

Word ModuleBuilder::type(spv::Op op, Operands operands) { return intern(op, operands, false, 0); }

Word ModuleBuilder::array_type(Word element, Word length, uint32_t stride) {
  if (length == 0) return intern(OpTypeRuntimeArray, {element}, false, stride);
  return intern(OpTypeArray, {element, length}, false, stride);
}

Word ModuleBuilder::constant(spv::Op op, Operands type_and_operands) { return intern(op, type_and_operands, true, 0); }

Word ModuleBuilder::u32(Operand value) {
  if (u32_type_ == 0) u32_type_ = type(OpTypeInt, {32, 0});
  return constant(OpConstant, {u32_type_, value});
}

Word ModuleBuilder::pointer_type(spv::StorageClass storage, Word pointee, Word promised) {
  return intern(OpTypePointer, {storage, pointee}, false, 0, promised);
}

Word ModuleBuilder::forward_pointer(spv::StorageClass storage) {
  const Word id = new_id();
  declarations_.add(OpTypeForwardPointer, {id, storage});
  return id;
}

Word ModuleBuilder::struct_type(Operands members) {
  OperandList all{new_id()};
  all.append(members);
  declarations_.add(OpTypeStruct, all);
  return all[0].bits;
}

Word ModuleBuilder::declare(spv::Op op, Operands type_and_operands, Word id) {
  declarations_.add_value(op, id, type_and_operands);
  return id;
}

Word ModuleBuilder::distinct_type(spv::Op op, Operands operands) {
  OperandList all{new_id()};
  all.append(operands);
  declarations_.add(op, all);
  return all[0].bits;
}

Word ModuleBuilder::constant_string(std::string_view text) {
  const Word id = new_id();
  declarations_.add(amdx::kOpConstantString, {id}, text);
  return id;
}

Word ModuleBuilder::string(std::string_view text) {
  const Word id = new_id();
  strings_.add(OpString, {id}, text);
  return id;
}

Word ModuleBuilder::import(Word& id, std::string_view set) {
  if (id == 0) imports_.add(OpExtInstImport, {id = new_id()}, set);
  return id;
}

void ModuleBuilder::add_execution_mode(spv::Op op, Word function, Operands mode_and_operands) {
  OperandList all{function};
  all.append(mode_and_operands);
  const size_t first = first_modes_.emplace(function, execution_modes.words().size()).first->second;
  for (auto rest = execution_modes.words().subspan(first); !rest.empty() && !execution_modes.has_overflowed();) {
    const std::span<const Word> old = rest.first(rest[0] >> spv::WordCountShift);
    if (std::ranges::equal(old.subspan(1), all, {}, {}, &Operand::bits)) return;
    rest = rest.subspan(old.size());
  }
  execution_modes.add(op, all);
}

void ModuleBuilder::name(Word id, std::string_view text) {
  if (!text.empty()) names_.add(OpName, {id}, text);
}

void ModuleBuilder::name_member(Word id, uint32_t member, std::string_view text) {
  if (!text.empty()) names_.add(OpMemberName, {id, member}, text);
}

void ModuleBuilder::decorate(Word id, spv::Decoration decoration, Operand value) {
  decorations.add(OpDecorate, {id, decoration, value});
}

void ModuleBuilder::decorate_member(Word id, uint32_t member, spv::Decoration decoration) {
  decorations.add(OpMemberDecorate, {id, member, decoration});
}

void ModuleBuilder::decorate_member(Word id, uint32_t member, spv::Decoration decoration, Operand value) {
  decorations.add(OpMemberDecorate, {id, member, decoration, value});
}

std::vector<Word> ModuleBuilder::finish(uint32_t minor_version, const Words& requirements,
                                        spv::AddressingModel addressing, spv::MemoryModel model) {
  imports_.add(OpMemoryModel, {addressing, model});
  constexpr Word kUnregisteredGenerator = 0;
  const Word version = 1U << 16 | minor_version << 8;
  std::vector<Word> out{spv::MagicNumber, version, kUnregisteredGenerator, next_id_, 0};

  const Words* sections[] = {&requirements, &imports_, &entry_points, &execution_modes, &strings_,
                             &sources,      &names_,   &processes,    &decorations,     &declarations_};
  size_t size = out.size() + code.size();
  bool has_overflowed = code.has_overflowed();
  for (const Words* section : sections) {
    size += section->size();
    has_overflowed |= section->has_overflowed();
  }
  if (has_overflowed) return {};
  out.reserve(size);
  for (const Words* section : sections) out.insert(out.end(), section->words().begin(), section->words().end());
  code.append_to(out);
  return out;
}

}  // namespace sheen::spirv
