// Spreads a dispatch's groups over the cores, watches the clock, and gathers what is printed.
#pragma once

#include "kernel/cpu/kernel.h"
#include "kernel/cpu/tiers.h"
#include "kernel/cpu/watchdog.h"

namespace sheen::kernel::cpu {

DispatchResult run_groups(Tiers& tiers, Watchdog& watchdog, const Dispatch& dispatch);

}  // namespace sheen::kernel::cpu
