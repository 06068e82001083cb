// Running other programs. Text is UTF-8.
#pragma once

#include <string>
#include <system_error>
#include <vector>

namespace sheen::os {

struct Command {
  std::vector<std::string> words;      // The first is the program, which is looked for on the PATH.
  std::string directory;               // To run in.
  std::string log;                     // The file that takes all that it prints.
  std::vector<std::string> variables;  // Each NAME=VALUE is added to its environment.
};

struct Exit {
  std::error_code error;  // Why it did not start.
  bool has_crashed = false;
  int status = 0;  // Of a crash, the signal or the exception.

  bool succeeded() const { return !error && !has_crashed && status == 0; }
};

// While one lives, a signal that would end the process only ends the program that this thread runs. The rest of its
// effect waits for the destructor, so that what was made in between can be removed. Another thread that takes the
// signal still ends the process at once, and on Windows this does nothing.
class DeferredStop {
 public:
  DeferredStop();
  DeferredStop(const DeferredStop&) = delete;
  DeferredStop& operator=(const DeferredStop&) = delete;
  ~DeferredStop();

  bool is_pending() const;

 private:
  std::vector<int> signals_;
};

// Waits for its end.
Exit run(const Command& command, const DeferredStop* stop = nullptr);

// A new directory among the temporary files, which is removed with the files in it.
class ScratchDirectory {
 public:
  ScratchDirectory();
  ScratchDirectory(const ScratchDirectory&) = delete;
  ScratchDirectory& operator=(const ScratchDirectory&) = delete;
  ~ScratchDirectory();

  const std::error_code& error() const { return error_; }
  // Absolute. After an error, the one that could not be made.
  const std::string& path() const { return path_; }

 private:
  std::string path_;
  std::error_code error_;
};

}  // namespace sheen::os
