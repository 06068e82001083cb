// Spreads a dispatch's groups over the cores, watches the clock, and gathers what is printed.
#pragma once

#include "kernel/cpu/kernel.h"
#include "kernel/cpu/launch.h"
#include "kernel/cpu/object.h"
#include "kernel/cpu/watchdog.h"

namespace sheen::kernel::cpu {

DispatchResult run_groups(const Object& object, Entry* entry, Watchdog& watchdog, const Dispatch& dispatch);

}  // namespace sheen::kernel::cpu
