// RUN: /P /Fijoined.i /DA=1 /D B=2 /Tcs_6_2 /HV 2018 /nologo
// RUN: -P "-HV 2017" "" "-T vs_6_1" "-DA=two words" -Wno-such-warning
// RUN: @options.rsp
// RUN: -Po old_form.i -T ps_5_0 -Gec -Qunused-arguments -unheard-of
A B __HLSL_VERSION __SHADER_TARGET_MINOR
