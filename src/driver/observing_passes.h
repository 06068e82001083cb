// From the options of the observing passes to the passes themselves.
#pragma once

#include "driver/pass_table.h"

namespace sheen::driver::observing {

void count_pixel_hits(PassRun& run);
void list_instructions(PassRun& run);
void trace_steps(PassRun& run);
void track_accesses(PassRun& run);
void buffer_printf(PassRun& run);

}  // namespace sheen::driver::observing
