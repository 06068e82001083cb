// clang-format off
// SPV_KHR_cooperative_matrix: matrices that the lanes of a scope hold and multiply together.
#pragma once

#if __SPIRV_MAJOR_VERSION__ == 1 && __SPIRV_MINOR_VERSION__ < 6
#error cooperative matrices need SPIR-V 1.6: compile with -fspv-target-env=vulkan1.3
#endif

#include <vk/spirv.h>

namespace vk {
namespace detail {

enum {
  OpLoad = 61, OpStore = 62, OpAccessChain = 65, OpCompositeConstruct = 80,
  OpConvertFToU = 109, OpConvertFToS, OpConvertSToF, OpConvertUToF, OpUConvert, OpSConvert, OpFConvert,
  OpBitcast = 124,
  OpSNegate = 126, OpFNegate, OpIAdd, OpFAdd, OpISub, OpFSub, OpIMul, OpFMul, OpUDiv, OpSDiv, OpFDiv,
  OpMatrixTimesScalar = 143,
  OpTypeCooperativeMatrix = 4456, OpCooperativeMatrixLoad, OpCooperativeMatrixStore, OpCooperativeMatrixMulAdd,
  OpCooperativeMatrixLength,
  VulkanMemoryModelCapability = 5345, CooperativeMatrixCapability = 6022,
};

template <typename T>
struct Component {
  static const bool is_float = T(1) / T(2) != T(0);
  static const bool is_signed = !is_float && T(0) - T(1) < T(0);
};

template <typename From, typename To>
struct Conversion {
  static const uint from_float = Component<To>::is_float ? (sizeof(From) == sizeof(To) ? uint(OpCopyObject) : uint(OpFConvert))
                                 : Component<To>::is_signed ? OpConvertFToS : OpConvertFToU;
  static const uint from_integer = Component<To>::is_float ? (Component<From>::is_signed ? OpConvertSToF : OpConvertUToF)
                                   : sizeof(From) == sizeof(To) ? OpBitcast
                                   : Component<From>::is_signed ? OpSConvert : OpUConvert;
  static const uint opcode = Component<From>::is_float ? from_float : from_integer;
};

template <uint Opcode, typename Result, typename A>
[[vk::ext_instruction(Opcode)]] Result apply(A a);
template <uint Opcode, typename Result, typename A, typename B>
[[vk::ext_instruction(Opcode)]] Result apply(A a, B b);

template <typename T> using LocalPointer = SpirvOpaqueType<OpTypePointer, Word<FunctionClass>, T>;
template <typename T, typename Matrix>
[[vk::ext_instruction(OpAccessChain)]] LocalPointer<T> component_of([[vk::ext_reference]] Matrix whole, uint index);

// Its operand is the type of the argument, which is not read.
template <typename Matrix>
[[vk::ext_instruction(OpCooperativeMatrixLength)]] uint length_of(Matrix whole);

template <typename Result, typename A, typename B>
[[vk::ext_instruction(OpCooperativeMatrixMulAdd)]] Result multiply_add(A a, B b, Result c, [[vk::ext_literal]] uint flags);

// A plain access takes no scope, and one that other lanes must see does.
template <typename Matrix, typename T>
[[vk::ext_instruction(OpCooperativeMatrixLoad)]]
Matrix load([[vk::ext_reference]] T first, uint layout, uint stride, [[vk::ext_literal]] uint access);
template <typename Matrix, typename T>
[[vk::ext_instruction(OpCooperativeMatrixLoad)]]
Matrix load([[vk::ext_reference]] T first, uint layout, uint stride, [[vk::ext_literal]] uint access, uint scope);
template <typename Matrix, typename Pointer>
[[vk::ext_instruction(OpCooperativeMatrixLoad)]]
Matrix load_at(Pointer first, uint layout, uint stride, [[vk::ext_literal]] uint access, uint scope);
template <typename Matrix, typename T>
[[vk::ext_instruction(OpCooperativeMatrixStore)]]
void store([[vk::ext_reference]] T first, Matrix value, uint layout, uint stride, [[vk::ext_literal]] uint access);
template <typename Matrix, typename T>
[[vk::ext_instruction(OpCooperativeMatrixStore)]]
void store([[vk::ext_reference]] T first, Matrix value, uint layout, uint stride, [[vk::ext_literal]] uint access, uint scope);
template <typename Matrix, typename Pointer>
[[vk::ext_instruction(OpCooperativeMatrixStore)]]
void store_at(Pointer first, Matrix value, uint layout, uint stride, [[vk::ext_literal]] uint access, uint scope);

static const uint kVisible = MemoryAccessNonPrivatePointerMask | MemoryAccessMakePointerVisibleMask;
static const uint kAvailable = MemoryAccessNonPrivatePointerMask | MemoryAccessMakePointerAvailableMask;

}  // namespace detail

namespace khr {

template <typename T, Scope Lanes, uint Rows, uint Columns, CooperativeMatrixUse Use>
class CooperativeMatrix {
  using SpirvMatrixType = SpirvOpaqueType<detail::OpTypeCooperativeMatrix, T, integral_constant<uint, Lanes>,
                                          integral_constant<uint, Rows>, integral_constant<uint, Columns>,
                                          integral_constant<uint, Use> >;
  static const bool hasSignedIntegerComponentType = detail::Component<T>::is_signed;

  [[vk::ext_extension("SPV_KHR_cooperative_matrix"), vk::ext_capability(detail::CooperativeMatrixCapability),
    vk::ext_capability(detail::VulkanMemoryModelCapability)]]
  SpirvMatrixType _matrix;

  static CooperativeMatrix wrap(SpirvMatrixType value) {
    CooperativeMatrix made = {value};
    return made;
  }

  template <uint ForFloats, uint ForIntegers, typename Other>
  CooperativeMatrix combine(Other other) {
    return wrap(detail::apply<(detail::Component<T>::is_float ? ForFloats : ForIntegers), SpirvMatrixType>(_matrix, other));
  }

  static CooperativeMatrix Splat(T value) { return wrap(detail::apply<detail::OpCompositeConstruct, SpirvMatrixType>(value)); }

  template <typename To>
  CooperativeMatrix<To, Lanes, Rows, Columns, Use> cast() {
    using Result = CooperativeMatrix<To, Lanes, Rows, Columns, Use>;
    return Result::wrap(detail::apply<detail::Conversion<T, To>::opcode, typename Result::SpirvMatrixType>(_matrix));
  }

  CooperativeMatrix negate() {
    return wrap(detail::apply<(detail::Component<T>::is_float ? detail::OpFNegate : detail::OpSNegate), SpirvMatrixType>(_matrix));
  }

  // Each works on the components one by one.
  CooperativeMatrix operator+(CooperativeMatrix other) { return combine<detail::OpFAdd, detail::OpIAdd>(other._matrix); }
  CooperativeMatrix operator-(CooperativeMatrix other) { return combine<detail::OpFSub, detail::OpISub>(other._matrix); }
  CooperativeMatrix operator*(CooperativeMatrix other) { return combine<detail::OpFMul, detail::OpIMul>(other._matrix); }
  CooperativeMatrix operator/(CooperativeMatrix other) {
    return combine<detail::OpFDiv, (hasSignedIntegerComponentType ? detail::OpSDiv : detail::OpUDiv)>(other._matrix);
  }
  CooperativeMatrix operator*(T factor) { return combine<detail::OpMatrixTimesScalar, detail::OpMatrixTimesScalar>(factor); }

  // The components that this lane holds. Which those are is the driver's choice.
  static uint GetLength() {
    SpirvMatrixType unread;
    return detail::length_of(unread);
  }
  T Get(uint index) { return detail::apply<detail::OpLoad, T>(detail::component_of<T>(_matrix, index)); }
  void Set(T value, uint index) { detail::apply<detail::OpStore, void>(detail::component_of<T>(_matrix, index), value); }

  // `Access` is a mask of MemoryAccessMask. A stride counts the memory's elements.
  template <uint Access, CooperativeMatrixLayout Layout, typename Element>
  static CooperativeMatrix Load(StructuredBuffer<Element> buffer, uint index, uint stride) {
    return wrap(detail::load<SpirvMatrixType>(buffer[index], Layout, stride, Access));
  }
  template <uint Access, CooperativeMatrixLayout Layout, typename Element>
  static CooperativeMatrix Load(RWStructuredBuffer<Element> buffer, uint index, uint stride) {
    return wrap(detail::load<SpirvMatrixType>(buffer[index], Layout, stride, Access));
  }
  template <uint Access, CooperativeMatrixLayout Layout, typename Element>
  static CooperativeMatrix CoherentLoad(globallycoherent RWStructuredBuffer<Element> buffer, uint index, uint stride) {
    return wrap(detail::load<SpirvMatrixType>(buffer[index], Layout, stride, Access | detail::kVisible, ScopeQueueFamily));
  }
  template <uint Access, CooperativeMatrixLayout Layout, typename Element>
  static CooperativeMatrix Load(SpirvOpaqueType<detail::OpTypePointer, detail::Word<StorageClassWorkgroup>, Element> first, uint stride) {
    return wrap(detail::load_at<SpirvMatrixType>(first, Layout, stride, Access | detail::kVisible, ScopeWorkgroup));
  }

  template <uint Access, CooperativeMatrixLayout Layout, typename Element>
  void Store(RWStructuredBuffer<Element> buffer, uint index, uint stride) {
    detail::store(buffer[index], _matrix, Layout, stride, Access);
  }
  template <uint Access, CooperativeMatrixLayout Layout, typename Element>
  void CoherentStore(globallycoherent RWStructuredBuffer<Element> buffer, uint index, uint stride) {
    detail::store(buffer[index], _matrix, Layout, stride, Access | detail::kAvailable, ScopeQueueFamily);
  }
  template <uint Access, CooperativeMatrixLayout Layout, typename Element>
  void Store(SpirvOpaqueType<detail::OpTypePointer, detail::Word<StorageClassWorkgroup>, Element> first, uint stride) {
    detail::store_at(first, _matrix, Layout, stride, Access | detail::kAvailable, ScopeWorkgroup);
  }

  // The same, without a mask.
  template <CooperativeMatrixLayout Layout, typename Buffer>
  static CooperativeMatrix Load(Buffer buffer, uint index, uint stride) { return Load<0, Layout>(buffer, index, stride); }
  template <CooperativeMatrixLayout Layout, typename Pointer>
  static CooperativeMatrix Load(Pointer first, uint stride) { return Load<0, Layout>(first, stride); }
  template <CooperativeMatrixLayout Layout, typename Element>
  static CooperativeMatrix CoherentLoad(globallycoherent RWStructuredBuffer<Element> buffer, uint index, uint stride) {
    return CoherentLoad<0, Layout>(buffer, index, stride);
  }
  template <CooperativeMatrixLayout Layout, typename Element>
  void Store(RWStructuredBuffer<Element> buffer, uint index, uint stride) { Store<0, Layout>(buffer, index, stride); }
  template <CooperativeMatrixLayout Layout, typename Pointer>
  void Store(Pointer first, uint stride) { Store<0, Layout>(first, stride); }
  template <CooperativeMatrixLayout Layout, typename Element>
  void CoherentStore(globallycoherent RWStructuredBuffer<Element> buffer, uint index, uint stride) {
    CoherentStore<0, Layout>(buffer, index, stride);
  }
};

template <typename T, Scope Lanes, uint Rows, uint Columns>
using CooperativeMatrixA = CooperativeMatrix<T, Lanes, Rows, Columns, CooperativeMatrixUseMatrixAKHR>;
template <typename T, Scope Lanes, uint Rows, uint Columns>
using CooperativeMatrixB = CooperativeMatrix<T, Lanes, Rows, Columns, CooperativeMatrixUseMatrixBKHR>;
template <typename T, Scope Lanes, uint Rows, uint Columns>
using CooperativeMatrixAccumulator = CooperativeMatrix<T, Lanes, Rows, Columns, CooperativeMatrixUseMatrixAccumulatorKHR>;

// a * b + c.
template <typename T, Scope Lanes, uint Rows, uint Columns, uint Depth, uint Flags = 0>
CooperativeMatrixAccumulator<T, Lanes, Rows, Columns> cooperativeMatrixMultiplyAdd(
    CooperativeMatrix<T, Lanes, Rows, Depth, CooperativeMatrixUseMatrixAKHR> a,
    CooperativeMatrix<T, Lanes, Depth, Columns, CooperativeMatrixUseMatrixBKHR> b,
    CooperativeMatrix<T, Lanes, Rows, Columns, CooperativeMatrixUseMatrixAccumulatorKHR> c) {
  const uint all_signed = CooperativeMatrixOperandsMatrixASignedComponentsKHRMask |
                          CooperativeMatrixOperandsMatrixBSignedComponentsKHRMask |
                          CooperativeMatrixOperandsMatrixCSignedComponentsKHRMask |
                          CooperativeMatrixOperandsMatrixResultSignedComponentsKHRMask;
  c._matrix = detail::multiply_add(a._matrix, b._matrix, c._matrix, Flags | (detail::Component<T>::is_signed ? all_signed : 0));
  return c;
}

// Likewise, but the sum stops at the limits of an integer.
template <typename T, Scope Lanes, uint Rows, uint Columns, uint Depth>
CooperativeMatrixAccumulator<T, Lanes, Rows, Columns> cooperativeMatrixSaturatingMultiplyAdd(
    CooperativeMatrix<T, Lanes, Rows, Depth, CooperativeMatrixUseMatrixAKHR> a,
    CooperativeMatrix<T, Lanes, Depth, Columns, CooperativeMatrixUseMatrixBKHR> b,
    CooperativeMatrix<T, Lanes, Rows, Columns, CooperativeMatrixUseMatrixAccumulatorKHR> c) {
  return cooperativeMatrixMultiplyAdd<T, Lanes, Rows, Columns, Depth, CooperativeMatrixOperandsSaturatingAccumulationKHRMask>(a, b, c);
}

}  // namespace khr
}  // namespace vk
