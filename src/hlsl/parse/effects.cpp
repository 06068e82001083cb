// What remains of the effects framework, which is read and ignored.
#include <algorithm>

#include "hlsl/parse/parser.h"

namespace sheen::hlsl {
namespace {

constexpr std::string_view kEffectObjects[] = {
    "BlendState",    "ComputeShader", "DepthStencilState", "DepthStencilView", "DomainShader", "GeometryShader",
    "HullShader",    "PixelShader",   "RasterizerState",   "RenderTargetView", "Texture",      "VertexShader",
    "pixelfragment", "pixelshader",   "texture",           "vertexfragment",   "vertexshader",
};

void warn_of_effect(Context& context, SourceLoc loc) {
  context.warning(Warning::EffectsSyntax, loc, "effect syntax is obsolete, and is ignored");
}

}  // namespace

bool Parser::is_effect_object(const Identifier* name) { return std::ranges::count(kEffectObjects, name->text) != 0; }

// `<type name = value; ...>`
void Parser::skip_effect_annotations() {
  if (!at(TokenKind::Less)) return;
  warn_of_effect(context_, loc());
  while (!accept(TokenKind::Greater)) {
    if (at(TokenKind::End)) fail_expecting("'>'");
    at(TokenKind::LeftParen) || at(TokenKind::LeftBrace) ? skip_brackets() : cursor_.advance();
  }
}

// After a variable: annotations, and then `{ states }` or `= sampler_state { states }`.
void Parser::skip_effect_syntax() {
  skip_effect_annotations();
  if (at(TokenKind::Equal) && next_is(Keyword::SamplerState)) {
    cursor_.advance();
    cursor_.advance();
  }
  if (at(TokenKind::LeftBrace)) {
    warn_of_effect(context_, loc());
    skip_brackets();
  }
}

// After their type.
void Parser::skip_effect_objects() {
  do {
    warn_of_effect(context_, loc());
    expect_name("a name");
    parse_dimensions(context_.types.error());
    parse_annotations({});
    skip_effect_syntax();
    if (accept(TokenKind::Equal)) skip_list_item();
  } while (accept(TokenKind::Comma));
  expect(TokenKind::Semicolon);
}

}  // namespace sheen::hlsl
