Shaders:
  - {Stage: Compute, Entry: main}
Buffers:
  - {Name: Normals, Format: Float32, Stride: 16, Data: [0, 0, 1, 0,  1, 0, 0, 0,  0, 0, -1, 0,  0, 1, 0, 0]}
  - {Name: Brightness, Format: Float32, FillSize: 16}
  - {Name: Expected, Format: Float32, Data: [2.25, 0.25, 0.25, 0.25]}
DescriptorSets:
  - Resources:
      - {Name: Normals, Kind: StructuredBuffer, DirectXBinding: {Register: 0, Space: 0}}
      - {Name: Brightness, Kind: RWStructuredBuffer, DirectXBinding: {Register: 1, Space: 0}}
Results:
  - {Result: Lit, Rule: BufferFloatULP, ULPT: 4, Actual: Brightness, Expected: Expected}
