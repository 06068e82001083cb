// RUN: -E main
// RUN: -T ps_6_0 -unheard-of -metal
// RUN: -T px_6_0 -HV 2020 -spirv -fvk-t-shift -1 0 -fspv-target-env=opengl
// RUN: -T ps_6_0 -Zpr -Zpc -enable-16bit-types -denorm ftz -Vn name -fvk-b-shift 1 all
// RUN: -T ps_6_0 -fvk-bind-globals
// RUN: -P out.i
// RUN: @missing.rsp
