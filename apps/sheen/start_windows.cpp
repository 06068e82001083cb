#include <string>
#include <vector>

#include "os/os.h"
#include "os/wide.h"
#include "program.h"

int sheen::app::hand_over(std::span<const std::string_view> /*arguments*/) {
  os::print(os::Stream::Errors,
            "error: 'sheen run', --target cpu and listings of SPIR-V work only on Linux\n"
            "note: with -Fo or -Fh and no -Fc, SPIR-V needs no listing\n");
  return kCannotRun;
}

// The narrow arguments have lost whatever the code page lacks.
int wmain(int argc, wchar_t** argv) {
  std::vector<std::string> arguments;
  for (int i = 1; i < argc; ++i) arguments.push_back(sheen::os::narrow(argv[i]));
  return sheen::app::run_program(std::vector<std::string_view>(arguments.begin(), arguments.end()));
}
