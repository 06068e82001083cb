// A call of an intrinsic while it is lowered, and the functions that the rows' Lowering picks between.
#pragma once

#include <initializer_list>

#include "hlsl/builtins/intrinsics.h"
#include "hlsl/lower/convert.h"
#include "hlsl/lower/function.h"
#include "hlsl/lower/place.h"

namespace sheen::hlsl::lowering {

// Making one evaluates the receiver, and then the arguments in order.
class Invocation {
 public:
  Invocation(Function& caller, const IntrinsicCallExpression& call);

  uint32_t size() const { return values_.size(); }
  // None for an argument that is written, for a payload, and for a string.
  ValueId operator[](uint32_t i) const { return values_[i]; }
  Values values() const { return values_; }
  const Type* type(uint32_t i) const { return expression.signature->parameters[i].type; }
  const Type* result() const { return expression.signature->result; }
  TypeId result_type() const { return function.types.value(result()); }
  const Action& action() const { return row.action; }
  // The row's operation for the scalar type of an argument.
  Op op(uint32_t i = 0) const { return i < size() ? row.action.op_for(type(i)->scalar) : row.action.float_op; }

  const Place& destination(uint32_t i) const { return *places_[i]; }
  // `value` has the parameter's type.
  void write(uint32_t i, ValueId value) const { store(function, destination(i), value, type(i)); }

  // A constant of the type that `like` has.
  ValueId real(ValueId like, double value) const { return module.real(builder.type_of(like), value); }
  ValueId integer(ValueId like, int64_t value) const { return module.integer(builder.type_of(like), value); }
  // A componentwise operation on scalars, vectors or matrices, which gives its first operand's type.
  ValueId apply(Op op, std::initializer_list<ValueId> operands) const;
  ValueId vector(std::initializer_list<ValueId> scalars) const {
    return builder.vector({scalars.begin(), scalars.size()});
  }

  // Reports at the call, with the intrinsic's name as the first argument. Gives a stand-in for the result.
  template <class... Arguments>
  ValueId error(std::string_view pattern, const Arguments&... arguments) const {
    function.diagnostics.error(expression.loc, pattern, row.name, arguments...);
    return result()->is(TypeKind::Void) ? ValueId{} : module.undefined(result_type());
  }

  Function& function;
  ir::Builder& builder;
  ir::Module& module;
  const IntrinsicCallExpression& expression;
  const Intrinsic& row;
  const Place* receiver_place;  // If the method changes its receiver, and that is not a temporary.
  ValueId receiver;

 private:
  ValueList values_;
  SmallVector<const Place*> places_;
};

// A property of a ray or a hit.
ValueId read_ray(const Invocation& call, Op op, std::initializer_list<ValueId> operands);

// intrinsics_maths.cpp
ValueId lower_add_uint64(const Invocation& call);
ValueId lower_any_or_all(const Invocation& call);
ValueId lower_bitcast(const Invocation& call);
ValueId lower_color_to_bytes(const Invocation& call);
ValueId lower_frexp(const Invocation& call);
ValueId lower_is_normal(const Invocation& call);
ValueId lower_make_double(const Invocation& call);
ValueId lower_modf(const Invocation& call);
ValueId lower_msad4(const Invocation& call);
ValueId lower_power(const Invocation& call);
ValueId lower_sign(const Invocation& call);
void lower_clip(const Invocation& call);
void lower_sincos(const Invocation& call);
void lower_split_double(const Invocation& call);

// intrinsics_vectors.cpp
ValueId length_of(const Invocation& call, ValueId vector);
ValueId lower_determinant(const Invocation& call);
ValueId lower_dot(const Invocation& call);
ValueId lower_dst(const Invocation& call);
ValueId lower_face_forward(const Invocation& call);
ValueId lower_geometric(const Invocation& call);
ValueId lower_lit(const Invocation& call);
ValueId lower_mul(const Invocation& call);
ValueId transpose(ir::Builder& builder, ValueId matrix);

// intrinsics_memory.cpp
void lower_atomic(const Invocation& call);
void lower_scoped_barrier(const Invocation& call);

// hit_objects.cpp
ValueId lower_hit_object(const Invocation& call);

// mesh.cpp
void lower_dispatch_mesh(const Invocation& call);
void lower_set_mesh_counts(const Invocation& call);

// intrinsics_tessellation.cpp
void lower_isoline_factors(const Invocation& call);
void lower_tessellation_factors(const Invocation& call);

// methods_buffers.cpp
ValueId lower_consume(const Invocation& call);
ValueId lower_raw_load(const Invocation& call);
ValueId lower_structured_load(const Invocation& call);
ValueId raw_pointer(const Invocation& call, ValueId offset, TypeId pointee);
void lower_append(const Invocation& call);
void lower_buffer_size(const Invocation& call);
void lower_raw_store(const Invocation& call);

// methods_textures.cpp
ValueId lower_gather(const Invocation& call);
ValueId lower_level_of_detail(const Invocation& call);
ValueId lower_sample(const Invocation& call);
ValueId lower_texel_load(const Invocation& call);
void lower_feedback(const Invocation& call);
void lower_texture_size(const Invocation& call);

}  // namespace sheen::hlsl::lowering
