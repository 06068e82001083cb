// What `sheen` hands over, arguments unchanged: `run`, `compare`, compiles for `--target cpu`, and listings of SPIR-V.
#include <cstdlib>
#include <string_view>
#include <vector>

#include "compare/command.h"
#include "driver/compile.h"
#include "driver/deliver.h"
#include "kernel/cpu/ahead.h"
#include "run/command.h"
#include "run/spirv_listing.h"

namespace {

using namespace sheen;

class AheadOfTime final : public driver::KernelBackEnd {
 public:
  driver::KernelFiles finish(ir::Module& module, const driver::Options& options, Diagnostics& diagnostics) override {
    auto [object, header] = kernel::cpu::compile_ahead(module, options.cpu, options.header_variable, diagnostics);
    return {std::move(object), std::move(header)};
  }
};

}  // namespace

int main(int argc, char** argv) {
  const std::vector<std::string_view> arguments(argv + 1, argv + argc);
  DiskFiles files;
  int status = EXIT_SUCCESS;
  if (!arguments.empty() && arguments[0] == "run") {
    const run::Outcome outcome = run::run_command(std::span(arguments).subspan(1), files);
    status = static_cast<int>(driver::deliver(outcome.result) ? outcome.verdict : run::Verdict::CannotRun);
  } else if (!arguments.empty() && arguments[0] == "compare") {
    const compare::Outcome outcome = compare::compare_command(std::span(arguments).subspan(1), files);
    status = static_cast<int>(driver::deliver(outcome.result) ? outcome.verdict : compare::Verdict::Error);
  } else {
    AheadOfTime back_end;
    const CompileResult result =
        driver::compile_command(arguments, files, {&back_end, run::list_spirv, driver::terminal_shows_color});
    status = driver::deliver(result) && result.succeeded ? EXIT_SUCCESS : EXIT_FAILURE;
  }
  std::_Exit(status);  // A driver may still be busy with a shader that never ends.
}
