#include "cli/command.hpp"
#include "cli/terminal.hpp"

#include <malloc.h>

#include <csignal>
#include <cstdlib>

namespace {

// The process is Engram's alone, so these may be set for all of it.
void tune_process() {
  // One thread pool: libraries that are opened later start none of their own.
  setenv("OPENBLAS_NUM_THREADS", "1", 1);
  setenv("OPENCV_FOR_THREADS_NUM", "1", 1);
  // Batches reuse their memory instead of faulting it in again.
  constexpr int large = 32 << 20;
  mallopt(M_MMAP_THRESHOLD, large);
  mallopt(M_TRIM_THRESHOLD, 4 * large);
  mallopt(M_TOP_PAD, large / 8);
  // A file size limit is then an ordinary write error.
  std::signal(SIGXFSZ, SIG_IGN);
}

}  // namespace

int main(int argc, char** argv) {
  using namespace engram::cli;
  tune_process();
  Exit status = Exit::failed;
  try {
    engram::on_note(print_message);
    status = dispatch(argc, argv,
                      {
                          {"train", "Train a model on images", train_command},
                          {"run", "Classify, reconstruct or inspect images with a model", run_command},
                          {"evaluate", "Measure a model against the truth", evaluate_command},
                          {"add", "Add images to a model", add_command},
                          {"forget", "Remove a label or some images from a model", forget_command},
                          {"info", "Show what a model holds", info_command},
                          {"pipelines", "List the installed pipelines", pipelines_command},
                          {"plugins", "List the plugins, or describe one", plugins_command},
                          {"new-plugin", "Write the folder of a new plugin", new_plugin_command},
                          {"check-plugin", "Test a plugin against the rules of its kind", check_plugin_command},
                      });
    flush_results();
  } catch (const std::bad_alloc&) {
    print_error("there is not enough memory.");
  } catch (const std::exception& error) {
    print_error(error.what());
    status = Exit::failed;
  }
  return static_cast<int>(status);
}
