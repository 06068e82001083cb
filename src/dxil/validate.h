// The validator, in two halves. Between them the caller lifts the program and writes it again, which applies the
// writer's own rules and works out what the container should say. Errors are fatal.
#pragma once

#include <string>
#include <string_view>

#include "base/diagnostics.h"

namespace sheen::dxil {

// The container's structure, and the form of its bitcode. Gives a container of just what must be written again.
std::string check_form(std::string_view container, Diagnostics& diagnostics);
// That the metadata and the parts say what the writer does, and that the root signature binds the resources.
void check_agreement(std::string_view container, std::string_view rewritten, Diagnostics& diagnostics);

// Signs a container that has no other part. Any other stays as it is, since a digest vouches for the program too.
std::string check_root_signature_alone(std::string_view container, Diagnostics& diagnostics);

std::string signed_copy(std::string_view container, Diagnostics& diagnostics);

}  // namespace sheen::dxil
