// Turns handles into the addresses of descriptors, and pointers into guarded byte offsets.
#pragma once

#include <vector>

#include "base/diagnostics.h"
#include "dxil/layout.h"
#include "ir/rewriter.h"
#include "kernel/program.h"

namespace sheen::kernel {

// Whether it is the buffer of an OpenCL export's arguments and results, which each call has for itself.
bool is_in_frame(const ir::Module& module, const Program& program, ir::GlobalId id);

// Where the globals live, for all of a module's functions.
class GlobalStorage {
 public:
  GlobalStorage(const ir::Module& module, Program& program, Diagnostics& diagnostics);

  // In the argument block, the group's memory or the tables. Room is made at the first use.
  uint32_t offset_of(ir::GlobalId id);
  uint32_t offset_of(BindingKind heap) const;
  // With those of the idle lanes that fill up a group's last packet.
  uint32_t slot_count() const;
  const Program& program() const { return program_; }

  dxil::Layouts layouts;
  uint32_t declared_shared_size = 0;  // Without our padding.

 private:
  uint32_t reserve(const ir::Global& global, uint32_t& size);

  const ir::Module& module_;
  Program& program_;
  Diagnostics& diagnostics_;
  Table<ir::GlobalId, std::optional<uint32_t>> offsets_;
};

class MemoryLowering {
 public:
  MemoryLowering(GlobalStorage& storage, ir::Builder& builder, const ir::Rewriter& copies, const ir::Code& source);

  // Nothing unless the instruction is about a handle, or about memory that is more than one thread's.
  std::optional<ir::ValueId> lower(ir::ValueId id, const ir::Instruction& it);

 private:
  // What a pointer stands for. In the Resource space, the memory is a row of descriptors.
  struct Place {
    ir::Space space = ir::Space::Local;
    ir::TypeId type;  // Declared.
    ir::ValueId address;
    ir::ValueId offset;
    ir::ValueId guard;
    ir::ValueId limit;  // None if the guard is enough.
    ir::ValueId extent;
    uint32_t pitch = 0;  // Between the components of a row of a column-major matrix.
  };

  bool is_lowered(ir::ValueId old_pointer) const;
  Place place_of(ir::ValueId old_pointer);
  Place view(ir::ValueId handle, ir::TypeId pointer_type);
  Place step(Place place, ir::ValueId index);
  Place at_byte(Place place, ir::ValueId offset);
  bool is_multiple(ir::ValueId value, uint32_t factor, uint32_t depth = 0) const;
  Place look_into(Place place, ir::ValueId offset, ir::TypeId type);
  void advance(Place& place, ir::ValueId index, uint32_t stride, ir::ValueId count);
  uint64_t most(ir::ValueId index, uint32_t depth = 0) const;
  uint32_t descriptor_count(ir::TypeId type) const;

  ir::ValueId field(ir::ValueId handle, size_t offset, ir::TypeId type);
  ir::ValueId size_of(ir::ValueId handle);
  ir::ValueId argument(uint32_t offset);
  ir::ValueId handle_at(const Place& place);
  ir::ValueId heap_handle(const ir::Instruction& it);
  uint32_t stride_of(ir::ValueId old_handle);

  ir::ValueId load(const Place& place, ir::TypeId type);
  void store(const Place& place, ir::ValueId value);
  ir::ValueId atomic(Place place, ir::Op op, ir::ValueId value, ir::ValueId expected);
  ir::ValueId count(const ir::Instruction& it);

  GlobalStorage& storage_;
  ir::Builder& builder_;
  ir::Module& module_;
  ir::Types& types_;
  const ir::Rewriter& copies_;
  const ir::Code& source_;
  Table<ir::ValueId, Place> places_;
};

}  // namespace sheen::kernel
