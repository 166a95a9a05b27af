#include <engram/writer.hpp>  // opens with all that a writer may provide

#include <fstream>

// Saves what the memory was shown, a line for each row of the pattern.
struct MyPlugin {
  static constexpr engram::About about{.name = "my-plugin", .summary = "Saves each pattern as a table of numbers"};
  int digits = 3;

  void describe(engram::Schema& schema) {
    schema.option("digits", digits, "Significant digits of each number").between(1, 9);
    schema.file("my-plugin", "The pattern as text, with white as 1");
  }

  // Gets the samples of one input, on many threads at once.
  void write(engram::Samples samples, engram::Destination out) const {
    for (const engram::Sample& sample : samples) {
      const std::string path = out.path(sample, "my-plugin", "txt");
      std::ofstream file(path);
      file.precision(digits);
      engram::Index count = 0;
      for (const float value : sample.key().floats())
        file << value << (++count % sample.key().cols() == 0 ? '\n' : ' ');
      if (!file.flush()) throw engram::Error(path + " cannot be written.");
    }
  }
};

ENGRAM_WRITER(MyPlugin)
