Shaders:
  - {Stage: Compute, Entry: main}
DispatchParameters: {DispatchGroupCount: [8, 8, 1]}
Buffers:
  - {Name: Depths, Format: Float32, Channels: 1, OutputProps: {Width: 64, Height: 60}}
DescriptorSets:
  - Resources:
      - {Name: Depths, Kind: RWTexture2D, DirectXBinding: {Register: 0, Space: 0}}
