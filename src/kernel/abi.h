// What a kernel and its host agree on, whatever the target. docs/kernels.md explains it.
#pragma once

#include <array>
#include <cstdint>
#include <string_view>
#include <vector>

#include "ir/module.h"

namespace sheen::kernel {

// A view of memory. Every resource is one, and no access leaves it: a load beyond `size` gives zero, and a store or
// an atomic does nothing. So the default value is Direct3D's null descriptor.
//
// - A constant, structured or raw buffer is its bytes, in Direct3D's layout.
// - A texture, typed buffer, sampler or acceleration structure is bytes whose layout kernel/library defines.
// - An array of resources, or a heap, is a row of descriptors. Arrays of arrays are flattened.
struct Descriptor {
  static constexpr uint32_t kMaxSize = INT32_MAX;

  void* data = nullptr;         // Aligned to eight bytes, if atomics reach it.
  uint32_t size = 0;            // In bytes.
  uint32_t* counter = nullptr;  // A structured buffer's, if it has one.
};
static_assert(sizeof(Descriptor) == 24);

enum class BindingKind : uint8_t { Single, Array, ResourceHeap, SamplerHeap };

// One slot of the argument block, which is a Descriptor for each binding.
struct Binding {
  BindingKind kind = BindingKind::Single;
  std::string_view name;
  ir::GlobalId global;        // None for a heap. The module's global has the register and space that were declared.
  ir::ResourceType resource;  // Not for a heap.
  uint32_t count = 1;         // Zero for an unbounded array or a heap.
  uint32_t size = 0;          // Of a constant buffer, or of a structured buffer's element.
  bool uses_counter = false;
};

// The heap that handles of this type come from.
BindingKind heap_of(const ir::Types& types, ir::TypeId handle);

// The resources that the code uses, in the order of their declarations, and then the heaps that it uses.
std::vector<Binding> assign_bindings(const ir::Module& module);

inline constexpr uint32_t kMostGroups = 65'535;  // Along one axis, in Direct3D.

// The parameters that no shader declares. With `numthreads`, they give every system value.
struct Grid {
  std::array<uint32_t, 3> groups{1, 1, 1};
};

enum class Denormals : uint8_t { Any, Preserve, Flush };  // Of 32-bit floats: -denorm. Any flushes, as GPUs do.

struct Options {
  // A power of two from 4 to 128 that the shader's `[WaveSize]` allows. Zero takes that attribute's choice, or 32.
  uint32_t wave_size = 0;
  Denormals denormals = Denormals::Any;
  bool is_ieee_strict = false;  // -Gis: the more exact maths functions.
};

}  // namespace sheen::kernel
