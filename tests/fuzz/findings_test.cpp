// Faults that the fuzzers found outside the loaders, whose own are in plugins/loaders/formats_test.cpp.
#include "model/safetensors.hpp"
#include "support/support.hpp"

namespace engram::test {
namespace {

TEST(FuzzFindings, AModelWithARealNumberForASizeIsRefused) {
  const Scratch scratch;
  Model::train(Pipeline::find("olam"), {.images = {random_image(2, 2, 1, "a")}}).save(scratch / "model");
  for (const auto& [field, value] : {std::pair{"writers", "1e30"}, {"key_shape", "[1e30,2,1]"}}) {
    host::TensorFile file = host::read_tensor_file(scratch / "model");
    file.metadata[field] = value;
    host::write_tensor_file(scratch / "changed", file);
    EXPECT_TRUE(contains(error_of([&] { Model::load(scratch / "changed"); }), "not a whole number"));
  }
}

}  // namespace
}  // namespace engram::test
