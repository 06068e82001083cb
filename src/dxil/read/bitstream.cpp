#include "dxil/read/bitstream.h"

#include <algorithm>
#include <utility>

namespace sheen::dxil {
namespace {

enum EntryKind : uint8_t { kEndOfBlock, kStartOfBlock, kAbbreviationEntry, kPlainRecord, kFirstAbbreviated };
constexpr uint32_t kWidestField = 32;

}  // namespace

BitstreamReader::BitstreamReader(const Input& input) : input_(input), scopes_{{.end = uint64_t{input.size()} * 8}} {
  if (fixed(32) != bitcode::kMagic) fail("expected LLVM bitcode");
}

uint64_t BitstreamReader::fixed(uint32_t width) {
  if (position_ + width > scopes_.back().end) fail("a record runs past the end of its block");
  uint64_t window = 0;
  input_.bytes().copy(reinterpret_cast<char*>(&window), sizeof window, position_ / 8);
  window >>= position_ % 8;
  position_ += width;
  return window & ((uint64_t{1} << width) - 1);
}

uint64_t BitstreamReader::variable(uint32_t width) {
  const uint64_t more = uint64_t{1} << (width - 1);
  uint64_t value = 0;
  for (uint32_t shift = 0; shift < 64; shift += width - 1) {
    const uint64_t chunk = fixed(width);
    value |= (chunk & (more - 1)) << shift;
    if ((chunk & more) == 0) return value;
  }
  fail("a number has more than 64 bits");
}

void BitstreamReader::spend(uint64_t items) {
  constexpr uint64_t kMostItemsInAByte = 16;
  items_spent_ += items;
  if (items_spent_ > input_.size() * kMostItemsInAByte)
    fail("it unpacks to far more than bitcode of its size can hold");
}

uint64_t BitstreamReader::count(uint64_t items) const {
  if (items > scopes_.back().end - position_) fail("a record of {} fields does not fit in its block", items);
  return items;
}

uint64_t BitstreamReader::scalar(const Form& form) {
  constexpr std::string_view kChar6 = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789._";
  switch (form.encoding) {
    case Encoding::Literal: return form.value;
    case Encoding::Fixed: return fixed(static_cast<uint32_t>(form.value));
    case Encoding::Variable: return variable(static_cast<uint32_t>(form.value));
    case Encoding::Char6: return static_cast<uint8_t>(kChar6[fixed(6)]);
    default: fail("an abbreviation has a list where it needs a number");
  }
}

void BitstreamReader::align() { fixed(static_cast<uint32_t>((0 - position_) % 32)); }

bool BitstreamReader::next() {
  while (true) {
    if (std::exchange(is_block_, false)) position_ = block_.end;
    entry_offset_ = static_cast<uint32_t>(position_ / 8);
    const uint64_t kind = fixed(scopes_.back().width);
    if (kind == kEndOfBlock) {
      align();
      if (scopes_.size() == 1 || position_ != scopes_.back().end) fail("a block ends too soon");
      scopes_.pop_back();
      return false;
    }
    if (kind == kStartOfBlock) {
      read_block_header();
      if (code<bitcode::BlockCode>() != bitcode::BlockCode::Information) return true;
      read_information();
    } else if (kind == kAbbreviationEntry) {
      scopes_.back().abbreviations.push_back(read_abbreviation());
    } else if (kind - kPlainRecord > scopes_.back().abbreviations.size()) {
      fail("there is no abbreviation {}", kind);
    } else {
      read_record(kind == kPlainRecord ? Forms{} : scopes_.back().abbreviations[kind - kFirstAbbreviated]);
      return true;
    }
  }
}

bool BitstreamReader::next_record() {
  while (next()) {
    if (!is_block_) return true;
  }
  return false;
}

void BitstreamReader::read_block_header() {
  code_ = static_cast<uint8_t>(std::min<uint64_t>(variable(8), UINT8_MAX));
  const uint64_t width = variable(4);
  align();
  const uint64_t length = fixed(32) * 32;
  if (width < 2 || width > kWidestField) fail("a block's entries cannot start with {} bits", width);
  if (length > scopes_.back().end - position_) fail("a block is longer than what holds it");
  block_ = {static_cast<uint32_t>(width), position_ + length};
  is_block_ = true;
}

void BitstreamReader::enter() {
  is_block_ = false;
  scopes_.push_back(block_);
  for (const SharedAbbreviation& shared : shared_) {
    spend(shared.block == code_ ? shared.forms.size() : 1);
    if (shared.block == code_) scopes_.back().abbreviations.push_back(shared.forms);
  }
}

// This block defines abbreviations for the blocks that its records name.
void BitstreamReader::read_information() {
  constexpr uint8_t kNamesBlock = 1;
  const uint64_t end = block_.end;
  enter();
  uint64_t block = 0;
  for (uint64_t kind = fixed(block_.width); kind != kEndOfBlock; kind = fixed(block_.width)) {
    if (kind == kAbbreviationEntry) {
      shared_.push_back({block, read_abbreviation()});
      continue;
    }
    if (kind != kPlainRecord) fail("expected an abbreviation or a plain record");
    read_record({});
    if (code_ == kNamesBlock) block = field(0);
  }
  align();
  if (position_ != end) fail("a block ends too soon");
  scopes_.pop_back();
}

BitstreamReader::Abbreviation BitstreamReader::read_abbreviation() {
  Abbreviation forms(count(variable(5)));
  for (Form& form : forms) {
    if (fixed(1) == 1) {
      form = {Encoding::Literal, variable(8)};
      continue;
    }
    form.encoding = static_cast<Encoding>(fixed(3));
    if (form.encoding == Encoding::Literal || form.encoding > Encoding::Blob) fail("an abbreviation is malformed");
    if (form.encoding > Encoding::Variable) continue;
    form.value = variable(5);
    if (form.value == 0) form.encoding = Encoding::Literal;
    if (form.value > kWidestField || (form.encoding == Encoding::Variable && form.value == 1)) {
      fail("a field cannot have {} bits", form.value);
    }
  }
  if (forms.empty() || forms.back().encoding == Encoding::Array) fail("an abbreviation is malformed");
  return forms;
}

// A plain record has no forms.
void BitstreamReader::read_record(Forms forms) {
  constexpr Form kPlain{Encoding::Variable, 6};
  const auto read_list = [&](uint64_t length, const Form& item) {
    spend(count(length));
    for (; length > 0; --length) fields_.push_back(scalar(item));
  };
  fields_.clear();
  code_ = static_cast<uint8_t>(std::min<uint64_t>(scalar(forms.empty() ? kPlain : forms[0]), UINT8_MAX));
  if (forms.empty()) read_list(scalar(kPlain), kPlain);
  for (size_t i = 1; i < forms.size(); ++i) {
    if (forms[i].encoding == Encoding::Array) {
      read_list(scalar(kPlain), forms[++i]);
    } else if (forms[i].encoding == Encoding::Blob) {
      const uint64_t length = scalar(kPlain);
      align();
      read_list(length, {Encoding::Fixed, 8});
      align();
    } else {
      fields_.push_back(scalar(forms[i]));
    }
  }
  spend(forms.size());
}

uint64_t BitstreamReader::field(size_t index) const {
  if (index >= fields_.size()) fail("a record is too short");
  return fields_[index];
}

}  // namespace sheen::dxil
