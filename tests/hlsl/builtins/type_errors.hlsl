// RUN: -T ps_6_0

struct Material { Texture2D albedo; };

vector<float, 5> long_vector;
matrix<float2, 2, 2> nested;
Texture2D<float2x2> matrices;
Buffer<double4> wide;
RWTexture2D untyped;
Texture2D<float, 4> counted;
Texture2D<4> numbered;
ConstantBuffer<float4> bare;
StructuredBuffer<Material> materials;
float16_t narrow;
SubpassInput attachment;
sampler2D old;

void main() { Texture2D texture = ResourceDescriptorHeap[0]; }
