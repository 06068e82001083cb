#pragma once

namespace sheen::app {

// Makes the C library's heaps grow seldom and never shrink.
void prepare_heap();
// Comes next for one short compile, whose time would otherwise go largely to page faults. A build's first thread needs
// too little memory to gain.
void ask_for_huge_pages();

}  // namespace sheen::app
