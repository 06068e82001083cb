// The command-line compiler.
#include <cstdlib>

#include "batch/command.h"
#include "driver/compile.h"
#include "driver/deliver.h"
#include "heap.h"
#include "program.h"

namespace sheen::app {

int run_program(std::span<const std::string_view> arguments) {
  if (!arguments.empty() && (arguments[0] == "run" || arguments[0] == "compare")) return hand_over(arguments);
  prepare_heap();
  if (!arguments.empty() && arguments[0] == "build")
    return batch::build_command(arguments.subspan(1)) ? EXIT_SUCCESS : EXIT_FAILURE;
  ask_for_huge_pages();
  DiskFiles files;
  const CompileResult result = driver::compile_command(arguments, files, {.shows_color = driver::terminal_shows_color});
  if (result.needs_sheen_run) return hand_over(arguments);
  const bool succeeded = driver::deliver(result) && result.succeeded;
  std::_Exit(succeeded ? EXIT_SUCCESS : EXIT_FAILURE);  // Nothing needs tearing down.
}

}  // namespace sheen::app
