// RUN: -T lib_6_3 -WX -Wno-error=conversion
// RUN: -T lib_6_3 -Werror=conversion -Wconversion -no-warnings
// RUN: -T lib_6_3 -Wno-everything -Wliteral-conversion -fdiagnostics-format=msvc
// RUN: -T lib_6_3 -WX -DSPARED -fdiagnostics-format=vi
// RUN: -T lib_6_3 -fcolor-diagnostics
// RUN: -T lib_6_3 -fdiagnostics-format=sarif
// RUN: -T lib_6_3 -fdiagnostic-format=sarif
#ifdef SPARED
#pragma dxc diagnostic warning "-Wconversion"
#endif
#define HALF 0.5
static int /* "é" */ whole = HALF;
