// RUN: -T lib_6_8 -Fo out
// RUN: -T lib_6_8 --emit-ir=final
struct Work {
  float weight;
  uint2 groups : SV_DispatchGrid;
};
struct Item {
  uint id;
  bool is_last;
};

void fill(ThreadNodeOutputRecords<Item> records, uint id) {
  records.Get().id = id;
  records[0].is_last = id == 3;
}

[Shader("node")]
[NodeMaxDispatchGrid(8, 8, 1)]
[NodeIsProgramEntry]
[NumThreads(4, 1, 1)]
void spread(DispatchNodeInputRecord<Work> work, uint thread : SV_GroupIndex,
            [MaxRecords(4)] [NodeId("gather")] [NodeArraySize(2)] NodeOutputArray<Item> items,
            [MaxRecordsSharedWith(items)] [AllowSparseNodes] EmptyNodeOutput ticks) {
  ThreadNodeOutputRecords<Item> records = items[work.Get().weight > 1].GetThreadNodeOutputRecords(1);
  fill(records, thread);
  records.OutputComplete();
  if (ticks.IsValid()) ticks.GroupIncrementOutputCount(1);
}

[Shader("node")]
[NodeLaunch("coalescing")]
[NodeId("gather", 1)]
[NumThreads(4, 1, 1)]
void gather([MaxRecords(4)] RWGroupNodeInputRecords<Item> items) {
  InterlockedAdd(items[0].id, items.Count());
  Barrier(items, GROUP_SCOPE | GROUP_SYNC);
}
