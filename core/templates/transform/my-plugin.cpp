#include <engram/transform.hpp>  // opens with all that a transform may provide

#include <cmath>

// Gamma correction: below 1 it lifts the shadows, where uneven light hides detail.
struct MyPlugin {
  static constexpr engram::About about{.name = "my-plugin", .summary = "Raises each grey level to a power"};
  float gamma = 0.5F;

  void describe(engram::Schema& schema) { schema.option("gamma", gamma, "The power").between(0.1, 10); }

  // Runs on many threads at once. The key is height x width x channels.
  void apply(engram::Sample sample, engram::Call /*call*/) const {
    const engram::Array key = sample.key();
    const std::span<float> values = sample.put<float>("key", key.shape());
    key.copy_to(values.data());  // with white as 1
    for (float& value : values) value = std::copysign(std::pow(std::abs(value), gamma), value);
  }
};

ENGRAM_TRANSFORM(MyPlugin)
