// Writes the manual page and the shells' completions into a folder, for the packages.
#include <cstdlib>

#include "describe.h"
#include "driver/deliver.h"

int main(int argc, char** argv) {
  using namespace sheen::app;
  if (argc != 2) return EXIT_FAILURE;
  const std::string folder = argv[1];
  sheen::CompileResult result;
  result.files = {{folder + "/sheen.1", manual_page()},
                  {folder + "/sheen", bash_completion()},
                  {folder + "/_sheen", zsh_completion()},
                  {folder + "/sheen.fish", fish_completion()}};
  return sheen::driver::deliver(result) ? EXIT_SUCCESS : EXIT_FAILURE;
}
