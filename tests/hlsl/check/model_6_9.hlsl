// RUN: -T cs_6_9 -DPLACES
// RUN: -T ps_6_9 -E varying
// RUN: -T cs_6_9 -E reorders
// RUN: -T cs_6_8 -E early
struct Long { vector<float, __SHADER_TARGET_MINOR - 4> v; };

#ifdef PLACES
Long constant;
ConstantBuffer<Long> block;
Buffer<vector<float, 5> > texels;
static dx::HitObject global_hit;
static vector<float, 1025> too_long;
float first(Long given) { return given.v.x; }
bool without_object() { return dx::HitObject::IsHit(); }
void two_states() { RayQuery<RAY_FLAG_FORCE_OMM_2_STATE> query; }
#endif

void varying(Long given : GIVEN) {}
[numthreads(1, 1, 1)] void reorders() { dx::MaybeReorderThread(1, 1); }

uint unreached() { return REORDER_SCOPE; }
[numthreads(1, 1, 1)] void early() {
  uint flags = RAY_FLAG_FORCE_OMM_2_STATE;
  dx::HitObject hit;
}
