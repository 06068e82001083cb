// RUN: -T lib_6_3 -Fo out
// Unrolling makes an index past the payload's end, which validators refuse even where it is never reached.
struct Payload { uint count; float values[1]; };

[shader("miss")] void clear(inout Payload payload) {
  [unroll] for (uint i = 0; i < 2; ++i) {
    if (i < payload.count) payload.values[i] = 0;
  }
}
