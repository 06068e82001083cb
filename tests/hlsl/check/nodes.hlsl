// RUN: -T lib_6_8
struct Item { uint id; };
struct Nothing {};
struct Wide { float3 groups : SV_DispatchGrid; };

[Shader("node")] [NodeLaunch("each")]
void launch() {}

[Shader("node")] [NodeDispatchGrid(0, 1, 1)]
void grid() {}

[Shader("node")] [NodeMaxDispatchGrid(1, 1, 1)] [NumThreads(1, 1, 1)]
void no_field(DispatchNodeInputRecord<Item> input, NodeOutput<Wide> wide) {}

[Shader("node")] [NodeLaunch("thread")]
void ports(GroupNodeInputRecords<Item> input,
           [NodeArraySize(2)] NodeOutput<Item> single,
           [MaxRecordsSharedWith(input)] EmptyNodeOutput ticks,
           NodeOutput<Nothing> nothing,
           uint thread : SV_GroupIndex) {}

bool untracked(RWDispatchNodeInputRecord<Item> input) { return input.FinishedCrossGroupSharing(); }
