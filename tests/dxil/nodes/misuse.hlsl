// RUN: -T lib_6_8 -D BODY=own.OutputComplete();own.Get().id=1
// RUN: -T lib_6_8 -D BODY=Barrier(own,GROUP_SCOPE)
// RUN: -T lib_6_8 -D BODY=GroupMemoryBarrier()
// RUN: -T lib_6_8 -D BODY=shared_word=1
// RUN: -T lib_6_8 -D BODY=input.Get().id=1
// RUN: -T lib_6_8 -D BODY=if(input.Get().id)own=items.GetThreadNodeOutputRecords(1);own.OutputComplete()
struct Item {
  uint id;
};
groupshared uint shared_word;

[Shader("node")]
[NodeLaunch("thread")]
void one(ThreadNodeInputRecord<Item> input, [MaxRecords(2)] NodeOutput<Item> items) {
  ThreadNodeOutputRecords<Item> own = items.GetThreadNodeOutputRecords(1);
  BODY;
}
