# The scene for ray_trace.hlsl.
Shaders:
  - { Stage: Compute, Entry: main }
DispatchParameters:
  DispatchGroupCount: [80, 40, 1]

Buffers:
  - { Name: Picture, Format: UNorm8, Channels: 4, OutputProps: { Width: 640, Height: 320 } }
  - { Name: Tiles, Format: UNorm8, OutputProps: { Width: 2, Height: 2 }, Data: [255, 90, 90, 255] }
  - Name: Materials
    Format: Float32
    Stride: 24
    Data: [
      # colour, metalness, roughness, refraction
      0.62, 0.60, 0.58,  0, 0.06, 0,    # the floor
      0.95, 0.64, 0.22,  1, 0.03, 0,    # gold
      0.94, 0.99, 0.98,  0, 0,    1.5,  # glass
      0.70, 0.04, 0.03,  0, 0,    0,    # red lacquer
      0.03, 0.30, 0.42,  0, 0.05, 0,    # teal
      0.85, 0.86, 0.90,  1, 0.15, 0,    # brushed steel
      0.85, 0.80, 0.70,  0, 0.10, 0,    # ivory
    ]
  - Name: Corners
    Format: Float32
    Data: [-1, -1, -1,  1, -1, -1,  -1, 1, -1,  1, 1, -1,  -1, -1, 1,  1, -1, 1,  -1, 1, 1,  1, 1, 1]
  - Name: Faces
    Format: UInt32
    Data: [0, 2, 1, 1, 2, 3,  4, 5, 6, 5, 7, 6,  0, 1, 4, 1, 5, 4,  2, 6, 3, 3, 6, 7,  0, 4, 2, 2, 4, 6,  1, 3, 5, 3, 7, 5]
  - { Name: Bounds, Format: Float32, Data: [-1, -1, -1, 1, 1, 1] }

Samplers:
  - { Name: Tiling, MinFilter: Nearest, MagFilter: Nearest, Address: Repeat }

AccelerationStructures:
  BLAS:
    - Name: Cube
      Triangles:
        - { VertexBuffer: Corners, VertexCount: 8, IndexBuffer: Faces, IndexCount: 36 }
    - Name: Sphere
      AABBs:
        - { AABBBuffer: Bounds, AABBCount: 1 }
  TLAS:
    - Name: Scene
      Instances:
        - { BLAS: Cube, InstanceID: 0, Transform: [100, 0, 0, 0,  0, 10, 0, -10,  0, 0, 100, 0] }
        - { BLAS: Sphere, InstanceID: 1, Transform: [1.15, 0, 0, 0.1,  0, 1.15, 0, 1.15,  0, 0, 1.15, 1] }
        - { BLAS: Sphere, InstanceID: 2, Transform: [0.7, 0, 0, 1.45,  0, 0.7, 0, 0.7,  0, 0, 0.7, -1.2] }
        - { BLAS: Sphere, InstanceID: 3, Transform: [0.55, 0, 0, -1.1,  0, 0.55, 0, 0.55,  0, 0, 0.55, -1.3] }
        - { BLAS: Cube, InstanceID: 4, Transform: [0.48, 0, 0.36, -2.6,  0, 0.6, 0, 0.6,  -0.36, 0, 0.48, 0.6] }
        - { BLAS: Sphere, InstanceID: 5, Transform: [0.45, 0, 0, -2.6,  0, 0.45, 0, 1.65,  0, 0, 0.45, 0.6] }
        - { BLAS: Cube, InstanceID: 6, Transform: [0.4, 0, -0.3, 3,  0, 0.9, 0, 0.9,  0.3, 0, 0.4, 1.8] }
        - { BLAS: Sphere, InstanceID: 4, Transform: [0.22, 0, 0, 0.2,  0, 0.22, 0, 0.22,  0, 0, 0.22, -2] }
        - { BLAS: Sphere, InstanceID: 1, Transform: [0.28, 0, 0, 2.85,  0, 0.28, 0, 0.28,  0, 0, 0.28, -0.7] }

DescriptorSets:
  - Resources:
      - { Name: Scene, Kind: AccelerationStructure, DirectXBinding: { Register: 0 } }
      - { Name: Materials, Kind: StructuredBuffer, DirectXBinding: { Register: 1 } }
      - { Name: Tiles, Kind: Texture2D, DirectXBinding: { Register: 2 } }
      - { Name: Tiling, Kind: Sampler, DirectXBinding: { Register: 3 } }
      - { Name: Picture, Kind: RWTexture2D, DirectXBinding: { Register: 4 } }
