// A node's inputs and outputs, as DXIL's metadata, handles and RDAT all describe them.
#pragma once

#include <vector>

#include "dxil/layout.h"
#include "ir/module.h"

namespace sheen::dxil {

// Where a record has its SV_DispatchGrid.
struct GridField {
  uint32_t offset = 0;
  uint32_t component_type = 0;
  uint32_t components = 0;  // Zero if it has none.
};

struct Port {
  ir::NodePort declared;
  uint32_t flags = 0;  // NodeIOFlags
  uint32_t record_bytes = 0;
  uint32_t record_alignment = 0;
  GridField grid;

  // Those of the records that an output gives.
  uint32_t record_flags(ir::RecordScope scope) const;
};

Port describe_port(const ir::Module& module, const ir::Global& global, Layout& layout);

}  // namespace sheen::dxil
