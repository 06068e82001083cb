// RUN: -T cs_6_0 -rootsig-define QUOTED --emit-ir
// RUN: -T cs_6_0 -rootsig-define BARE --emit-ir
// RUN: -T cs_6_0 -rootsig-define UNDEFINED --emit-ir
#define TABLE(slot) DescriptorTable(SRV(slot))
#define QUOTED "CBV(b0), " "Descriptor" "Table(SRV(t1))"
#define BARE CBV(b2), TABLE(t3)

[RootSignature("UAV(u4)")]
[numthreads(1, 1, 1)]
void main() {}
