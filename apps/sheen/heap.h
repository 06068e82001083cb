#pragma once

namespace sheen::app {

// Sets the C library's heap up for one short compile, whose time would otherwise go largely to page faults.
void prepare_heap();

}  // namespace sheen::app
