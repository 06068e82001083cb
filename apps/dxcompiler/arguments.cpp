#include "dxcompiler/arguments.h"

#include <deque>

#include "dxcompiler/classes.h"
#include "dxcompiler/text.h"

namespace sheen::com {
namespace {

// A slash may also begin a path, such as the value of -I.
bool is_option(std::string_view word, char letter) {
  if (word.size() < 2 || word[1] != letter) return false;
  return word[0] == '-' || (word[0] == '/' && word.find_first_of("/.", 1) == std::string_view::npos);
}

class CompilerArgs final : public Object<IDxcCompilerArgs> {
 public:
  void add(std::span<const std::string> words) {
    for (const std::string& word : words) pointers_.push_back(words_.emplace_back(widen(word)).c_str());
  }

  const WideText* COM_CALL GetArguments() override { return pointers_.data(); }
  uint32_t COM_CALL GetCount() override { return static_cast<uint32_t>(pointers_.size()); }
  HResult COM_CALL AddArguments(const WideText* arguments, uint32_t count) override {
    return add_pieces({.arguments = arguments, .argument_count = count});
  }
  HResult COM_CALL AddDefines(const DxcDefine* defines, uint32_t count) override {
    return add_pieces({.defines = defines, .define_count = count});
  }
  HResult COM_CALL AddArgumentsUTF8(const char* const* arguments, uint32_t count) override {
    if (count != 0 && !arguments) return kInvalidArgument;
    return guarded([&] {
      std::vector<std::string> words;
      for (const char* word : std::span(arguments, count)) words.emplace_back(word ? word : "");
      add(words);
      return kOk;
    });
  }

 private:
  HResult add_pieces(const ArgumentPieces& pieces) {
    if (pieces.lacks_an_array()) return kInvalidArgument;
    return guarded([&] {
      add(join_arguments(pieces));
      return kOk;
    });
  }

  std::deque<std::wstring> words_;  // They never move.
  std::vector<WideText> pointers_;
};

}  // namespace

std::vector<std::string> join_arguments(const ArgumentPieces& pieces) {
  const std::string entry_point = narrow(pieces.entry_point);
  const std::string profile = narrow(pieces.profile);
  std::vector<std::string> words;
  if (pieces.source_name) words.push_back(narrow(pieces.source_name));
  if (!entry_point.empty()) words.insert(words.end(), {"-E", entry_point});
  if (!profile.empty()) words.insert(words.end(), {"-T", profile});
  for (uint32_t i = 0; i < pieces.argument_count; ++i) {
    std::string word = narrow(pieces.arguments[i]);
    const bool is_replaced =
        (!entry_point.empty() && is_option(word, 'E')) || (!profile.empty() && is_option(word, 'T'));
    if (!is_replaced) {
      words.push_back(std::move(word));
    } else if (word.size() == 2) {
      ++i;  // Its value.
    }
  }
  for (const DxcDefine& define : std::span(pieces.defines, pieces.define_count))
    words.insert(words.end(), {"-D", narrow(define.name) + (define.value ? '=' + narrow(define.value) : "")});
  return words;
}

Ref<IDxcCompilerArgs> argument_list(std::span<const std::string> words) {
  Ref<CompilerArgs> list = make<CompilerArgs>();
  list->add(words);
  return list;
}

HResult create_compiler_args(const Guid& id, void** object) { return make<CompilerArgs>()->QueryInterface(id, object); }

}  // namespace sheen::com
