// RUN: -T ps_6_0 -spirv -fvk-bind-globals 0 1 -count_pixel_hits,rt-width=4 -Fo out
float tint;

float main() : SV_Target { return tint; }
