// The parts that tie a shader to its source.
#pragma once

#include "base/provenance.h"
#include "dxil/container/bytes.h"

namespace sheen::dxil {

Bytes debug_name_part(std::string_view name);          // ILDN
Bytes source_info_part(const Provenance& provenance);  // SRCI

}  // namespace sheen::dxil
