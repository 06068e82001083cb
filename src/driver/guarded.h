#pragma once

#include <new>

#include "base/diagnostics.h"
#include "os/stack.h"

namespace sheen::driver {

// Lets `work` fill in the result of a public function that has no source text, and adds how it ended.
template <class Result, class Work>
Result guarded(Work work) {
  Result result;
  Diagnostics diagnostics;
  try {
    os::run_on_large_stack([&](const os::CallBack&) { work(result, diagnostics); });
  } catch (const CompileAborted&) {
    // The reason is among the diagnostics.
  } catch (const std::bad_alloc&) {
    diagnostics.error({}, "out of memory");
  }
  if (diagnostics.has_errors()) result = {};
  result.succeeded = !diagnostics.has_errors();
  result.diagnostics = diagnostics.render(SourceMap{});
  return result;
}

}  // namespace sheen::driver
