// Attributes, semantics and registers.
#include <algorithm>
#include <charconv>

#include "hlsl/check/attributes.h"
#include "hlsl/check/constants.h"
#include "hlsl/check/payloads.h"
#include "hlsl/check/placement.h"
#include "hlsl/parse/parser.h"

namespace sheen::hlsl {
namespace {

// The number after a prefix such as `t` or `space`.
std::optional<uint32_t> number_after(std::string_view text, size_t prefix) {
  uint32_t number = 0;
  const auto [stop, fault] = std::from_chars(text.data() + prefix, text.data() + text.size(), number);
  return fault == std::errc{} && stop == text.data() + text.size() ? std::optional{number} : std::nullopt;
}

// A letter alone is the first slot.
std::optional<uint32_t> slot_of(const Identifier* name) {
  return name->text.size() == 1 ? 0 : number_after(name->text, 1);
}

char first_letter(const Identifier* name) { return static_cast<char>(name->text[0] | 0x20); }

constexpr uint32_t kRegisterBytes = 16;

}  // namespace

// attributes := ('[' attribute ']' | '[[' attribute (',' attribute)* ']]')*
Attributes Parser::parse_attributes() {
  if (!at(TokenKind::LeftBracket)) return {};
  SmallVector<Attribute, 4> attributes;
  while (accept(TokenKind::LeftBracket)) {
    const bool is_doubled = accept(TokenKind::LeftBracket);
    do {
      if (const std::optional<Attribute> attribute = parse_attribute()) attributes.push_back(*attribute);
    } while (is_doubled && accept(TokenKind::Comma));
    if (is_doubled) expect(TokenKind::RightBracket);
    expect(TokenKind::RightBracket);
  }
  return context_.arena.copy(attributes);
}

std::optional<Attribute> Parser::parse_attribute() {
  const SourceLoc start = loc();
  std::string name;
  do {
    if (!at(TokenKind::Identifier)) fail_expecting("an attribute");
    if (!name.empty()) name += "::";
    name += cursor_.token().text();
    cursor_.advance();
  } while (accept(TokenKind::ColonColon));
  const std::optional<AttributeKind> known = find_attribute_kind(context_, name, start);
  if (known == AttributeKind::MaxRecordsSharedWith) {
    expect(TokenKind::LeftParen);
    const Attribute attribute{.kind = *known, .loc = start, .count = 1, .text = expect_name("an output's name")->text};
    expect(TokenKind::RightParen);
    return attribute;
  }
  if (known)
    return check_attribute(context_, *known, at(TokenKind::LeftParen) ? parse_arguments() : Expressions{}, start);
  if (at(TokenKind::LeftParen)) skip_brackets();
  return std::nullopt;
}

// annotations := (':' (semantic | register | packoffset | access | bit width))*
const Annotations* Parser::parse_annotations(Attributes attributes, const Expression** bit_width) {
  if (attributes.empty() && !at(TokenKind::Colon)) return &kNoAnnotations;
  auto* annotations = context_.arena.make<Annotations>(attributes);
  while (accept(TokenKind::Colon)) {
    if (at(Keyword::Register)) {
      parse_register(*annotations);
    } else if (at(Keyword::PackOffset)) {
      parse_packoffset(*annotations);
    } else if ((cursor_.token().text() == "read" || cursor_.token().text() == "write") &&
               next_is(TokenKind::LeftParen)) {
      parse_payload_access(*annotations);
    } else if (bit_width && (!at_name() || next_is(TokenKind::ColonColon))) {
      *bit_width = parse_conditional();
    } else {
      annotations->semantic_loc = loc();
      Identifier* semantic = expect_name("a semantic");
      annotations->semantic = semantic->text;
      check_semantic(context_, semantic, annotations->semantic_loc);
    }
  }
  return annotations;
}

// register := 'register' '(' [profile ','] (slot ['[' offset ']'] [',' space] | space) ')'
void Parser::parse_register(Annotations& annotations) {
  Register binding{.loc = take()};
  expect(TokenKind::LeftParen);
  std::string_view profile;
  do {
    const SourceLoc start = loc();
    const Identifier* word = expect_name("a register");
    const std::optional<uint32_t> index = slot_of(word);
    if (word->text.starts_with("space") && !binding.space) {
      binding.space = number_after(word->text, 5);
      if (!binding.space) fail(start, format("'{}' is not a register space", word->text));
    } else if (index && !binding.index &&
               std::string_view{"btusci"}.find(first_letter(word)) != std::string_view::npos) {
      binding.letter = first_letter(word);
      binding.index = index;
    } else if (profile.empty() && !binding.index && at(TokenKind::Comma)) {
      profile = word->text;
    } else {
      fail(start, format("'{}' is not a register: those are like 'b0', 't0', 'u0', 's0' and 'c0'", word->text));
    }
    if (binding.index && accept(TokenKind::LeftBracket)) {
      const Expression* offset = parse_assignment();  // DXC binds as if it were not there.
      if (!evaluate(offset)) require_integer(context_, offset, "a register's offset");
      expect(TokenKind::RightBracket);
    }
  } while (!binding.space && accept(TokenKind::Comma));
  expect(TokenKind::RightParen);
  binding.has_profile = !profile.empty();

  if (!profile.empty() && !profile.starts_with(info(context_.stage()).prefix)) return;
  const std::optional<Register>& old = annotations.binding;
  if (old && profile.empty() && !old->has_profile && old->letter == binding.letter &&
      (old->index != binding.index || old->space != binding.space)) {
    context_.error(binding.loc, "this register conflicts with the one before it");
  }
  if (binding.letter == 'c' && !context_.at.buffer)
    annotations.packed_offset = binding.index.value_or(0) * kRegisterBytes;
  if (!old || !profile.empty()) {
    annotations.binding = binding;
  } else if (old->letter != binding.letter) {
    binding.other = old->other;
    annotations.binding->other = context_.arena.make<Register>(binding);
  }
}

// packoffset := 'packoffset' '(' slot ['.' component] ')'
void Parser::parse_packoffset(Annotations& annotations) {
  const SourceLoc start = take();
  expect(TokenKind::LeftParen);
  const Identifier* slot = expect_name("a register");
  const std::optional<uint32_t> index = slot_of(slot);
  size_t component = 0;
  if (accept(TokenKind::Dot)) {
    const std::string_view letter = expect_name("a component")->text;
    component = letter.size() == 1 ? std::string_view{"xyzwrgba"}.find(letter) : std::string_view::npos;
  }
  expect(TokenKind::RightParen);
  if (first_letter(slot) != 'c' || !index || component == std::string_view::npos) {
    context_.error(start, "a 'packoffset' is like 'c2' or 'c2.y'");
  } else if (!context_.at.buffer) {
    context_.error(start, "only a member of a cbuffer or a tbuffer can have a 'packoffset'");
  } else {
    const uint32_t offset = *index * kRegisterBytes + static_cast<uint32_t>(component % 4) * 4;
    if (annotations.packed_offset.value_or(offset) != offset)
      context_.warning(Warning::PackOffsetOverride, start, "this 'packoffset' overrides the one before it");
    annotations.packed_offset = offset;
  }
}

// access := ('read' | 'write') '(' stage (',' stage)* ')'
void Parser::parse_payload_access(Annotations& annotations) {
  const uint32_t access = cursor_.token().text() == "read" ? kReadsPayload : kWritesPayload;
  const SourceLoc keyword = loc();
  cursor_.advance();
  expect(TokenKind::LeftParen);
  uint32_t mask = annotations.payload_access.value_or(0);
  if ((mask & access * 0x1111U) != 0) context_.error(keyword, "a field has only one 'read' and one 'write'");
  for (bool more = !at(TokenKind::RightParen); more; more = accept(TokenKind::Comma)) {
    const SourceLoc start = loc();
    const auto* found = std::ranges::find(kPayloadStages, expect_name("a stage")->text);
    if (found == std::end(kPayloadStages)) fail(start, "a payload qualifier names caller, closesthit, miss or anyhit");
    mask |= access << (4 * (found - kPayloadStages));
  }
  expect(TokenKind::RightParen);
  annotations.payload_access = mask;
  const bool has_more = at(TokenKind::Colon) && next_is(TokenKind::Identifier);
  if (!has_more) check_payload_qualifiers(context_, mask, keyword);
}

}  // namespace sheen::hlsl
