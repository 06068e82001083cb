// RUN: -T lib_6_3
shared texture map <string name = "a"; bool big = (2 > 1);>;
BlendState blend { BlendEnable[0] = TRUE; };
PixelShader shader = compile ps_2_0 shade(1, 2);
technique11 Draw <int order = 1;> { pass { } }
