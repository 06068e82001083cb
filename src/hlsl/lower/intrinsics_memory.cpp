// Atomics and barriers.
#include "hlsl/builtins/names.h"
#include "hlsl/builtins/objects.h"
#include "hlsl/check/interface_types.h"
#include "hlsl/lower/intrinsics.h"
#include "hlsl/lower/shader.h"

namespace sheen::hlsl::lowering {
namespace {

// Whether other threads can reach the memory.
bool may_be_shared(const ir::Builder& builder, ValueId pointer) {
  const ir::Space space = builder.types()[builder.type_of(pointer)].space;
  return space == ir::Space::Workgroup || space == ir::Space::Buffer || space == ir::Space::Texel ||
         space == ir::Space::Record;
}

constexpr uint64_t kNodeMemory = kNodeInputMemory | kNodeOutputMemory;

bool has_visible_group(const Shader& shader) {
  if (shader.stage == ir::Stage::Node)
    return shader.module.entry_points.back().settings.node.launch != ir::Launch::Thread;
  return ir::has_thread_groups(shader.stage) || shader.stage == ir::Stage::Library;
}

// Whether a barrier's scope is wider than the threads that share the records.
bool outreaches(uint64_t semantics, ir::RecordScope scope) {
  return ((semantics & kDeviceScope) && scope < ir::RecordScope::Dispatch) ||
         ((semantics & kGroupScope) && scope < ir::RecordScope::Group);
}

}  // namespace

// The first argument is the destination, or a raw buffer's offset. Values follow, and then maybe the old value.
void lower_atomic(const Invocation& call) {
  const TypeId type = call.builder.type_of(call[1]);
  const ValueId pointer =
      call.receiver ? raw_pointer(call, call[0], type) : atomic_pointer(call.function, call.destination(0));
  if (!call.builder.is_reachable()) return;
  if (!pointer || !may_be_shared(call.builder, pointer)) {
    call.error("the destination of '{}' must be a whole scalar in groupshared memory or in a writable resource");
    return;
  }
  const uint32_t last = call.size() - 1;
  const bool gives_old = !call[last];
  ValueList operands{pointer};
  operands.append(call.values().subspan(1, gives_old ? last - 1 : last));
  const ValueId old = call.builder.emit(call.op(1), type, operands);
  if (gives_old) call.write(last, old);
}

void lower_scoped_barrier(const Invocation& call) {
  const bool is_for_resource = call.type(0)->is(TypeKind::Object);
  const bool is_for_records = holds_records(call.type(0));
  const std::optional<uint64_t> named = is_for_records    ? kNodeMemory
                                        : is_for_resource ? kUavMemory
                                                          : call.module.bits(call[0]);
  const std::optional<uint64_t> semantics = call.module.bits(call[1]);
  const auto fail = [&](std::string_view pattern) { call.error(pattern); };
  if (!named || !semantics) return fail("the flags of '{}' must be constants");
  if (*named & ~uint64_t{kAllMemory}) return fail("'{}' was given flags that are no MEMORY_TYPE_FLAG");
  if (*semantics & kReorderScope) {
    const ir::Stage stage = call.function.shader.stage;
    if (call.function.options.profile.minor < kLeastMinorWithReordering)
      return fail("'{}' with REORDER_SCOPE needs Shader Model 6.9");
    if (stage != ir::Stage::RayGeneration && stage != ir::Stage::Library)
      return fail("'{}' with REORDER_SCOPE is for raygeneration shaders");
  }
  if (*semantics & ~uint64_t{kGroupSync | kGroupScope | kDeviceScope | kReorderScope}) {
    return fail("'{}' was given flags that are no BARRIER_SEMANTIC_FLAG");
  }

  const ir::Stage stage = call.function.shader.stage;
  const bool has_group = has_visible_group(call.function.shader);
  const bool has_records = stage == ir::Stage::Node || stage == ir::Stage::Library;
  const uint64_t present = kUavMemory | (has_group ? kGroupSharedMemory : 0) | (has_records ? kNodeMemory : 0);
  const uint64_t memory = *named == kAllMemory ? present : *named;
  if (memory & ~present) return fail("'{}' names memory that this stage does not have");
  if (!has_group && (*semantics & (kGroupSync | kGroupScope))) {
    return fail("'{}' cannot have GROUP_SYNC or GROUP_SCOPE in a stage without thread groups");
  }
  if ((*semantics & kDeviceScope) && !(memory & (kUavMemory | kNodeMemory)))
    return fail("'{}' with DEVICE_SCOPE needs UAV_MEMORY or a node's memory");
  if (is_for_records && outreaches(*semantics, info(call.type(0)->object).scope))
    return fail("the scope of '{}' is wider than the threads that share these records");
  if ((*semantics & kGroupScope) && memory == 0) return fail("'{}' with GROUP_SCOPE needs some memory");

  if (!call.function.options.is_vulkan && !call.function.options.is_kernel) {
    call.builder.emit(is_for_records ? Op::RecordBarrier : Op::ScopedBarrier, ir::kVoid, call.values());
    return;
  }
  // Where the target has no barrier as weak as the one asked for, this takes the next stronger.
  ir::BarrierFlags flags;
  if (memory & (kUavMemory | kNodeMemory)) {
    const bool is_in_group = has_group && !(*semantics & kDeviceScope);
    flags.add(is_in_group ? ir::BarrierFlag::DeviceMemoryInGroup : ir::BarrierFlag::DeviceMemory);
  }
  if ((memory & kGroupSharedMemory) || (memory == 0 && (*semantics & kGroupSync))) {
    flags.add(ir::BarrierFlag::WorkgroupMemory);
  }
  if (stage == ir::Stage::Node && (memory & kNodeMemory)) flags.add(ir::BarrierFlag::RecordMemory);
  if (*semantics & kGroupSync) flags.add(ir::BarrierFlag::SyncGroup);
  if (!flags.empty()) call.builder.emit(Op::Barrier, ir::kVoid, {call.module.u32(flags.bits())});
}

}  // namespace sheen::hlsl::lowering
