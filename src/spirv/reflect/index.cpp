#include "spirv/reflect/index.h"

namespace sheen::spirv {

Word Index::Record::operator[](size_t position) const {
  if (position >= size()) index_->fail("an instruction is too short");
  return operands_[position];
}

Index::Record Index::Record::from(size_t position) const {
  if (position > size()) index_->fail("an instruction is too short");
  return {op, operands_.subspan(position), *index_};
}

std::string_view Index::Record::text(size_t position) const {
  const std::span<const Word> rest = from(position).operands_;
  const std::string_view bytes(reinterpret_cast<const char*>(rest.data()), rest.size_bytes());
  return bytes.substr(0, bytes.find('\0'));
}

Index::Index(std::string_view bytes, Diagnostics& diagnostics)
    : diagnostics_(diagnostics), words_(bytes.size() / sizeof(Word)) {
  constexpr size_t kHeaderWords = 5;
  if (words_.size() < kHeaderWords || bytes.size() % sizeof(Word) != 0) fail("it is cut short");
  bytes.copy(reinterpret_cast<char*>(words_.data()), bytes.size());
  for (std::span<const Word> rest = std::span(words_).subspan(kHeaderWords); !rest.empty();) {
    const size_t length = rest[0] >> spv::WordCountShift;
    if (length == 0 || length > rest.size()) fail("an instruction has the wrong length");
    note(records_.emplace_back(static_cast<spv::Op>(rest[0] & spv::OpCodeMask), rest.subspan(1, length - 1), *this));
    rest = rest.subspan(length);
  }
}

void Index::note(const Record& record) {
  using enum spv::Op;
  const spv::Op op = record.op;
  if (op == OpName) {
    names_[Target{record[0]}.key()] = record.text(1);
  } else if (op == OpMemberName) {
    names_[Target{record[0], record[1]}.key()] = record.text(2);
  } else if (op == OpDecorate || op == OpDecorateId || op == OpDecorateString) {
    decorations_[Target{record[0]}.key()].push_back(record.from(1));
  } else if (op == OpMemberDecorate || op == OpMemberDecorateString) {
    decorations_[Target{record[0], record[1]}.key()].push_back(record.from(2));
  } else if ((op >= OpTypeVoid && op <= OpTypeFunction) || op == OpTypeAccelerationStructureKHR) {
    definitions_.emplace(record[0], record);
  } else if ((op >= OpConstantTrue && op <= OpSpecConstantOp) || op == OpVariable) {
    definitions_.emplace(record[1], record);
  }
}

const Index::Record& Index::definition(Word id) const {
  const auto found = definitions_.find(id);
  if (found == definitions_.end()) fail(format("%{} is no type, constant or variable that reflection knows", id));
  return found->second;
}

std::optional<Word> Index::constant(Word id) const {
  const auto found = definitions_.find(id);
  if (found == definitions_.end()) return std::nullopt;
  const Record& record = found->second;
  return record.op == spv::Op::OpConstant || record.op == spv::Op::OpSpecConstant ? std::optional(record[2])
                                                                                  : std::nullopt;
}

std::string_view Index::name(Target target) const {
  const auto found = names_.find(target.key());
  return found == names_.end() ? std::string_view{} : found->second;
}

std::optional<Index::Record> Index::decoration(Target target, spv::Decoration kind) const {
  const auto found = decorations_.find(target.key());
  if (found == decorations_.end()) return std::nullopt;
  for (const Record& record : found->second) {
    if (record[0] == static_cast<Word>(kind)) return record.from(1);
  }
  return std::nullopt;
}

std::optional<Word> Index::number(Target target, spv::Decoration kind) const {
  const std::optional<Record> operands = decoration(target, kind);
  return operands ? std::optional((*operands)[0]) : std::nullopt;
}

void Index::fail(std::string_view reason) const { diagnostics_.fatal({}, "the SPIR-V module is damaged: {}", reason); }

}  // namespace sheen::spirv
