// The binary interface of Direct3D's shader reflection, d3d12shader.h. Enumerations are plain numbers here.
#pragma once

#include "dxcompiler/abi/com.h"

namespace sheen::com {

struct SignatureParameterDesc {
  const char* semantic_name;
  uint32_t semantic_index;
  uint32_t row;
  uint32_t system_value;
  uint32_t component_type;
  uint8_t mask;
  uint8_t read_write_mask;
  uint32_t stream;
  uint32_t min_precision;
};

struct ShaderBufferDesc {
  const char* name;
  uint32_t type;
  uint32_t variables;
  uint32_t size;
  uint32_t flags;
};

struct ShaderVariableDesc {
  const char* name;
  uint32_t start_offset;
  uint32_t size;
  uint32_t flags;
  void* default_value;
  uint32_t start_texture;
  uint32_t texture_size;
  uint32_t start_sampler;
  uint32_t sampler_size;
};

enum class VariableClass : uint32_t { Scalar, Vector, MatrixRows, MatrixColumns, Object, Struct, BitField = 8 };

struct ShaderTypeDesc {
  VariableClass variable_class;
  uint32_t type;
  uint32_t rows;
  uint32_t columns;
  uint32_t elements;
  uint32_t members;
  uint32_t offset;
  const char* name;
};

// What a shader's description shares with a function's.
struct InstructionCounts {
  uint32_t all;
  uint32_t temp_registers;
  uint32_t temp_array_bytes;
  uint32_t definitions;
  uint32_t declarations;
  uint32_t texture_samples;
  uint32_t texture_loads;
  uint32_t texture_comparisons;
  uint32_t texture_biases;
  uint32_t texture_gradients;
  uint32_t floats;
  uint32_t ints;
  uint32_t uints;
  uint32_t static_branches;
  uint32_t dynamic_branches;
  uint32_t macros;
  uint32_t array_accesses;
};

struct ShaderDesc {
  uint32_t version;
  const char* creator;
  uint32_t flags;
  uint32_t constant_buffers;
  uint32_t bound_resources;
  uint32_t input_parameters;
  uint32_t output_parameters;
  InstructionCounts counts;
  uint32_t cuts;
  uint32_t emits;
  uint32_t output_topology;
  uint32_t max_output_vertices;
  uint32_t input_primitive;
  uint32_t patch_constant_parameters;
  uint32_t instances;
  uint32_t control_points;
  uint32_t tessellator_output;
  uint32_t partitioning;
  uint32_t domain;
  uint32_t barriers;
  uint32_t atomics;
  uint32_t texture_stores;
};

struct InputBindDesc {
  const char* name;
  uint32_t type;
  uint32_t bind_point;
  uint32_t bind_count;
  uint32_t flags;
  uint32_t return_type;
  uint32_t dimension;
  uint32_t samples;
  uint32_t space;
  uint32_t id;
};

struct LibraryDesc {
  const char* creator;
  uint32_t flags;
  uint32_t functions;
};

struct FunctionDesc {
  uint32_t version;
  const char* creator;
  uint32_t flags;
  uint32_t constant_buffers;
  uint32_t bound_resources;
  InstructionCounts counts;
  uint32_t moves;
  uint32_t conditional_moves;
  uint32_t conversions;
  uint32_t bitwise_operations;
  uint32_t min_feature_level;
  uint64_t required_features;
  const char* name;
  int32_t parameters;
  Bool has_return;
  Bool has_level9_vertex_shader;
  Bool has_level9_pixel_shader;
};

// Those that do not extend IUnknown live as long as the object that gave them.
struct ID3D12ShaderReflectionType {
  virtual HResult COM_CALL GetDesc(ShaderTypeDesc* desc) = 0;
  virtual ID3D12ShaderReflectionType* COM_CALL GetMemberTypeByIndex(uint32_t index) = 0;
  virtual ID3D12ShaderReflectionType* COM_CALL GetMemberTypeByName(const char* name) = 0;
  virtual const char* COM_CALL GetMemberTypeName(uint32_t index) = 0;
  virtual HResult COM_CALL IsEqual(ID3D12ShaderReflectionType* other) = 0;
  virtual ID3D12ShaderReflectionType* COM_CALL GetSubType() = 0;
  virtual ID3D12ShaderReflectionType* COM_CALL GetBaseClass() = 0;
  virtual uint32_t COM_CALL GetNumInterfaces() = 0;
  virtual ID3D12ShaderReflectionType* COM_CALL GetInterfaceByIndex(uint32_t index) = 0;
  virtual HResult COM_CALL IsOfType(ID3D12ShaderReflectionType* other) = 0;
  virtual HResult COM_CALL ImplementsInterface(ID3D12ShaderReflectionType* base) = 0;
};

struct ID3D12ShaderReflectionConstantBuffer;

struct ID3D12ShaderReflectionVariable {
  virtual HResult COM_CALL GetDesc(ShaderVariableDesc* desc) = 0;
  virtual ID3D12ShaderReflectionType* COM_CALL GetType() = 0;
  virtual ID3D12ShaderReflectionConstantBuffer* COM_CALL GetBuffer() = 0;
  virtual uint32_t COM_CALL GetInterfaceSlot(uint32_t index) = 0;
};

struct ID3D12ShaderReflectionConstantBuffer {
  virtual HResult COM_CALL GetDesc(ShaderBufferDesc* desc) = 0;
  virtual ID3D12ShaderReflectionVariable* COM_CALL GetVariableByIndex(uint32_t index) = 0;
  virtual ID3D12ShaderReflectionVariable* COM_CALL GetVariableByName(const char* name) = 0;
};

// Direct3D 11's two versions have the same methods, but shorter descriptions of bindings and, in 43, of parameters.
inline constexpr Guid kD3D11Reflection43 = guid("0a233719-3960-4578-9d7c-203b8b1d9cc1");
inline constexpr Guid kD3D11Reflection47 = guid("8d536ca1-0cca-4956-a837-786963755584");

struct ID3D12ShaderReflection : Extends<IUnknown, guid("5a58797d-a72c-478d-8ba2-efc6b0efe88e")> {
  virtual HResult COM_CALL GetDesc(ShaderDesc* desc) = 0;
  virtual ID3D12ShaderReflectionConstantBuffer* COM_CALL GetConstantBufferByIndex(uint32_t index) = 0;
  virtual ID3D12ShaderReflectionConstantBuffer* COM_CALL GetConstantBufferByName(const char* name) = 0;
  virtual HResult COM_CALL GetResourceBindingDesc(uint32_t index, InputBindDesc* desc) = 0;
  virtual HResult COM_CALL GetInputParameterDesc(uint32_t index, SignatureParameterDesc* desc) = 0;
  virtual HResult COM_CALL GetOutputParameterDesc(uint32_t index, SignatureParameterDesc* desc) = 0;
  virtual HResult COM_CALL GetPatchConstantParameterDesc(uint32_t index, SignatureParameterDesc* desc) = 0;
  virtual ID3D12ShaderReflectionVariable* COM_CALL GetVariableByName(const char* name) = 0;
  virtual HResult COM_CALL GetResourceBindingDescByName(const char* name, InputBindDesc* desc) = 0;
  virtual uint32_t COM_CALL GetMovInstructionCount() = 0;
  virtual uint32_t COM_CALL GetMovcInstructionCount() = 0;
  virtual uint32_t COM_CALL GetConversionInstructionCount() = 0;
  virtual uint32_t COM_CALL GetBitwiseInstructionCount() = 0;
  virtual uint32_t COM_CALL GetGSInputPrimitive() = 0;
  // An int where Bool is narrower too, so that callers with either header read it right.
  virtual int COM_CALL IsSampleFrequencyShader() = 0;
  virtual uint32_t COM_CALL GetNumInterfaceSlots() = 0;
  virtual HResult COM_CALL GetMinFeatureLevel(uint32_t* level) = 0;
  virtual uint32_t COM_CALL GetThreadGroupSize(uint32_t* x, uint32_t* y, uint32_t* z) = 0;
  virtual uint64_t COM_CALL GetRequiresFlags() = 0;
};

struct ID3D12FunctionParameterReflection {
  virtual HResult COM_CALL GetDesc(struct ParameterDesc* desc) = 0;
};

struct ID3D12FunctionReflection {
  virtual HResult COM_CALL GetDesc(FunctionDesc* desc) = 0;
  virtual ID3D12ShaderReflectionConstantBuffer* COM_CALL GetConstantBufferByIndex(uint32_t index) = 0;
  virtual ID3D12ShaderReflectionConstantBuffer* COM_CALL GetConstantBufferByName(const char* name) = 0;
  virtual HResult COM_CALL GetResourceBindingDesc(uint32_t index, InputBindDesc* desc) = 0;
  virtual ID3D12ShaderReflectionVariable* COM_CALL GetVariableByName(const char* name) = 0;
  virtual HResult COM_CALL GetResourceBindingDescByName(const char* name, InputBindDesc* desc) = 0;
  virtual ID3D12FunctionParameterReflection* COM_CALL GetFunctionParameter(int32_t index) = 0;
};

struct ID3D12LibraryReflection : Extends<IUnknown, guid("8e349d19-54db-4a56-9dc9-119d87bdb804")> {
  virtual HResult COM_CALL GetDesc(LibraryDesc* desc) = 0;
  virtual ID3D12FunctionReflection* COM_CALL GetFunctionByIndex(int32_t index) = 0;
};

}  // namespace sheen::com
