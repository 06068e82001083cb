// RUN: -T ps_6_0 -import-binding-table binding_table.csv --emit-ir
// RUN: -T ps_6_0 -binding-table-define GOOD -precise-output sv_target --emit-ir
// RUN: -T ps_6_0 -binding-table-define SHORT_ROW
// RUN: -T ps_6_0 -binding-table-define NO_SPACE
// RUN: -T ps_6_0 -binding-table-define BAD_REGISTER
#define GOOD "ResourceName, Binding, Space; albedo, t1, 0; albedo, t0x10, 3"
#define SHORT_ROW "ResourceName, Binding, Space; albedo, t1"
#define NO_SPACE "ResourceName, Binding; albedo, t1"
#define BAD_REGISTER "ResourceName, Binding, Space; albedo, x1, 0"
Buffer<float> albedo;
Buffer<float> fixed : register(t0);

float main() : SV_Target { return albedo[0] + fixed[0]; }
