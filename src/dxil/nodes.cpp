#include "dxil/nodes.h"

#include "dxil/signature.h"

namespace sheen::dxil {
namespace {

enum PortFlag : uint16_t {
  kInputPort = 1,
  kOutputPort = 2,
  kWritablePort = 4,
  kEmptyPort = 8,
  kPortArray = 0x10,
  kScopeUnit = 0x20,
  kTracksSharing = 0x100,
  kCoherentPort = 0x200,
};

GridField find_grid(const ir::Types& types, ir::TypeId record, Layout& layout) {
  if (types[record].kind != ir::TypeKind::Struct) return {};
  const std::span<const ir::Field> fields = types.struct_of(record).fields;
  for (size_t i = 0; i < fields.size(); ++i) {
    GridField grid = find_grid(types, fields[i].type, layout);
    if (grid.components == 0 && fields[i].is_dispatch_grid) {
      const bool is_short = bytes_of(types[types.innermost(fields[i].type)].scalar) == 2;
      grid = {0, component_type(is_short ? ir::Scalar::U16 : ir::Scalar::U32), types[fields[i].type].count};
    }
    grid.offset += layout.offsets(record)[i];
    if (grid.components != 0) return grid;
  }
  return {};
}

}  // namespace

uint32_t Port::record_flags(ir::RecordScope scope) const {
  return (flags & ~uint32_t{kPortArray}) | kScopeUnit * static_cast<uint32_t>(scope);
}

Port describe_port(const ir::Module& module, const ir::Global& global, Layout& layout) {
  const ir::NodePort& declared = global.port;
  const auto bit = [](bool is_set, uint32_t flag) { return is_set ? flag : 0; };
  Port port{declared};
  port.flags = (declared.is_output ? kOutputPort : kInputPort) | bit(declared.is_writable, kWritablePort) |
               bit(declared.is_empty, kEmptyPort) | bit(declared.is_array, kPortArray) |
               kScopeUnit * static_cast<uint32_t>(declared.scope) | bit(declared.tracks_sharing, kTracksSharing) |
               bit(declared.is_coherent, kCoherentPort);
  if (declared.is_empty) return port;
  port.record_alignment = layout.alignment(global.type);
  port.record_bytes = round_up(layout.size(global.type), port.record_alignment);
  port.grid = find_grid(module.types, global.type, layout);
  return port;
}

}  // namespace sheen::dxil
