float2 loud() { return (float3)0; }
#pragma dxc diagnostic ignored "-Wconversion"
float2 quiet() { return (float3)0; }
