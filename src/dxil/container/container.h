// The DXBC container, and the parts that a shader's has.
#pragma once

#include <cstdint>
#include <span>
#include <string_view>
#include <vector>

#include "dxil/container/bytes.h"
#include "dxil/library.h"

namespace sheen::dxil {

struct Part {
  std::string_view code;  // Four characters.
  Bytes contents;
};

inline Part kept_part(std::string_view code, std::string_view contents) {
  return {code, {contents.begin(), contents.end()}};
}

// Lays the parts end to end.
Bytes assemble(std::span<const Part> parts, bool is_signed = true);

// The Shader Model's second number, as headers and metadata have it.
constexpr uint32_t written_minor(ir::Profile profile) { return profile.is_offline ? 15 : profile.minor; }
uint64_t features_of(ShaderFlags flags);

Bytes features_part(ShaderFlags flags);                                                 // SFI0
Bytes signature_part(const Shader& shader, const Signature& signature, bool is_input);  // ISG1, OSG1, PSG1
Bytes pipeline_state_part(const Shader& shader);                                        // PSV0
Bytes version_part();                                                                   // VERS
Bytes runtime_data_part(const ir::Module& module, const Library& library);              // RDAT
Bytes hash_part(std::span<const uint32_t> bitcode);                                     // HASH
Bytes program_part(ir::Profile profile, std::span<const uint32_t> bitcode);             // DXIL, STAT

// A scalar type's number in the signature parts and in PSV0.
uint32_t part_component_type(ir::Scalar scalar, uint32_t validator_minor);

}  // namespace sheen::dxil
