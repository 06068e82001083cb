// RUN: -T lib_6_7
// RUN: -T lib_6_7 -D BAD_FIELDS
struct [raypayload] Payload {
  float seed : write(caller) : read(closesthit);
  float color : write(closesthit, miss) : read(caller);
  float depth : write(caller, closesthit) : read(caller);
#ifdef BAD_FIELDS
  float lost : write(miss) : read(anyhit);
  float twice : read() : write(caller) : write(miss) : read(caller);
#endif
};
RaytracingAccelerationStructure scene;
RWBuffer<float> image;

[shader("closesthit")]
void hit(inout Payload payload, BuiltInTriangleIntersectionAttributes attributes) {
  image[0] = payload.color;
  payload.seed = 0;
  if (RayTCurrent() > 1) payload.depth = 1;
}

[shader("raygeneration")]
void careless() {
  Payload payload;
  payload.color = 0;
  payload.depth = 0;
  TraceRay(scene, 0, 1, 0, 0, 0, (RayDesc)0, payload);
  image[0] = payload.seed + payload.color;
}

[shader("raygeneration")]
void careful() {
  Payload payload;
  payload.seed = 1;
  payload.depth = 0;
  TraceRay(scene, 0, 1, 0, 0, 0, (RayDesc)0, payload);
  image[0] = payload.depth + payload.color;
}
