Shaders:
  - {Stage: Vertex, Entry: vertex_main}
  - {Stage: Pixel, Entry: pixel_main}
DispatchParameters: {VertexCount: 72}
Buffers:
  - {Name: Picture, Format: UNorm8, Channels: 4, OutputProps: {Width: 320, Height: 200}}
Bindings: {RenderTarget: Picture}
