// An input is a root signature's text, or the bytes of an RTS0 part.
#include "dxil/root_signature/root_signature.h"

#include "driver/words.h"
#include "dxil/root_signature/rules.h"
#include "sheen/container.h"
#include "tests/fuzz/targets.h"

namespace sheen::fuzz {
namespace {

std::string serialized(const dxil::RootSignature& signature) {
  const std::vector<uint8_t> bytes = dxil::serialize(signature);
  return {bytes.begin(), bytes.end()};
}

std::optional<dxil::RootSignature> load_sound(std::string_view stored, uint32_t minor, bool is_local) try {
  Diagnostics diagnostics;
  std::optional<dxil::RootSignature> signature = dxil::load_root_signature(stored, {}, minor, diagnostics, is_local);
  if (signature && dxil::check_rules(*signature, diagnostics)) return signature;
  require(diagnostics.has_errors(), "a refusal has a message");
  return std::nullopt;
} catch (const CompileAborted&) {
  return std::nullopt;
}

Seeds root_signature_seeds(const Sample& sample) {
  Seeds seeds;
  if (sample.name == "root_signatures.txt") {
    for (std::string_view rest = sample.text; !rest.empty();) {
      const std::string_view text = driver::take_word(rest, '\n');
      seeds.emplace_back(text);
      for (const uint32_t minor : {0, 1, 2}) {
        if (const auto signature = load_sound(text, minor, true)) seeds.push_back(serialized(*signature));
      }
    }
  } else if (sample.text.find("RootSignature") != std::string::npos) {
    const std::string container = compile_checked(sample.options, sample.name, sample.text).root_signature;
    if (const auto parts = container_parts(container)) seeds.emplace_back(parts->front().contents);
  }
  return seeds;
}

void mutate_root_signature(std::string& input, std::string_view other, Random& random) {
  input.find('\0') != std::string::npos ? mutate_bytes(input, random) : mutate_text(input, other, random);
}

void run_root_signature(std::string_view input) {
  for (const auto& [minor, is_local] : {std::pair{0U, false}, {1U, false}, {1U, true}}) {
    const std::optional<dxil::RootSignature> signature = load_sound(input, minor, is_local);
    if (!signature) continue;
    const std::string bytes = serialized(*signature);
    const std::optional<dxil::RootSignature> again = load_sound(bytes, minor, is_local);
    require(again && serialized(*again) == bytes, "a serialized root signature reads back the same");

    const dxil::UsedRegisters used[] = {{"b", {}, 'b'}, {"t", {}, 't', 0, 1, dxil::RootClause::kUnbounded, true}};
    Diagnostics diagnostics;
    dxil::check_bindings(*signature, ir::Stage::Pixel, used, diagnostics);
  }
}

}  // namespace

const Target kRootSignature{"root_signature", root_signature_seeds, mutate_root_signature, run_root_signature};

}  // namespace sheen::fuzz
