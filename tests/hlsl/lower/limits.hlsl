// RUN: -T ps_6_5 -DQUERY
// RUN: -T ps_6_5
#ifdef QUERY
RayQuery<0> query;
#endif

float main(uint i : I) : SV_Target { return ((float[10000000])i)[i]; }
