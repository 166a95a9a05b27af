// A sound plugin of the kind that the variable KIND names, with the one fault that FAULT names.
#include <engram/plugin.hpp>

#include <atomic>
#include <fstream>
#include <thread>

namespace {

using engram::Index;

bool is_set(const char* variable, std::string_view value) {
  const char* set = std::getenv(variable);
  return set != nullptr && set == value;
}

bool has(std::string_view fault) { return is_set("FAULT", fault); }

// Zero, unless the fault is one that any kind can have.
float disturbance(const void* instance) {
  static std::atomic<const void*> first_instance = instance;
  static std::atomic<int> calls = 0;
  static std::atomic<int> inside = 0;
  if (has("throws")) throw std::logic_error("it went wrong");
  if (has("throws a number")) throw 7;
  if (has("crashes")) std::abort();
  if (has("counts calls")) return static_cast<float>(calls++);
  if (has("differs by instance")) return instance == first_instance ? 0 : 1;
  if (!has("races")) return 0;
  ++inside;
  std::this_thread::sleep_for(std::chrono::milliseconds(3));
  return static_cast<float>(--inside);
}

struct Named {
  static constexpr engram::About about{.name = "faulty", .summary = "Has a fault on request"};
};

struct Memory : Named {
  int level = 1;
  float unsaved = 0;

  void describe(engram::Schema& schema) {
    schema.option("level", level, has("no help") ? "" : "Unused").at_least(has("bad default") ? 2 : 0);
    schema.field("score", "The first pixel's sum over the training set");
    schema.field("nearest", "The first label");
    if (has("withholds")) schema.field("promised", "Never given");
  }

  void accumulate(engram::Batch batch, double weight, engram::StateWriter state) {
    auto sum = state.sums("sum", 1, 1);
    if (has("overwrites sums")) sum.setZero();
    sum(0, 0) += (has("ignores weight") ? 1 : weight) * batch.matrix<double>().sum();
    if (has("keeps state in a member")) unsaved = 1000;
  }

  static void finish(engram::Batch /*sample*/, engram::StateWriter state) {
    static int trainings = 0;
    if (has("trains differently each time")) state.sums("sum", 1, 1)(0, 0) += 1000 * trainings++;
  }

  void apply(engram::Batch batch, engram::State state, engram::Outputs out) const {
    double score = state.get("sum").number() + unsaved + 1000 * disturbance(this);
    if (has("depends on the batch")) score *= static_cast<double>(batch.size());
    std::ranges::fill(out.values<double>("score"), has("NaN") ? std::nan("") : score);
    std::ranges::fill(out.labels("nearest"), has("unknown label") ? 99 : 0);
    if (has("undeclared")) out.values<float>("extra");
  }
};

struct Transform : Named {
  void apply(engram::Sample sample, engram::Call /*call*/) const {
    const engram::Array key = sample.key();
    const auto values = sample.put<float>("key", key.shape());
    key.copy_to(values.data());
    values[0] += disturbance(this);
    if (has("assumes a size")) values[0] = static_cast<const volatile std::uint8_t*>(key.data())[1000];
    if (has("divides by the width less one")) values[0] /= static_cast<float>(key.width() - 1);
  }
};

struct Writer : Named {
  static void describe(engram::Schema& schema) {
    if (has("needs the unknown")) schema.input("unheard_of", "No installed stage gives this");
    schema.file("number", "One number");
  }

  void write(engram::Samples samples, engram::Destination out) const {
    const std::string path = out.path(samples, has("undeclared") ? "other" : "number", "txt");
    if (has("needs the unknown")) samples[0].get("unheard_of").text();
    if (!has("writes nothing")) std::ofstream(path) << disturbance(this);
  }
};

// Files are "F", then 15 pixels.
struct Loader : Named {
  static bool recognises(const engram::File& file) { return has("greedy") || file.text().starts_with('F'); }

  void load(const engram::File& file, engram::Sample sample) const {
    const auto pixels = engram::put_image<float>(sample, 3, 5, 1);
    if (file.bytes.size() <= pixels.size() && !has("pads") && !has("reads past the end"))
      throw engram::Error("the file ends early.");
    for (std::size_t i = 0; i < pixels.size() && (i + 1 < file.bytes.size() || !has("pads")); ++i)
      pixels[i] = static_cast<float>(file.bytes.data()[i + 1]) / 255;
    pixels[0] += disturbance(this);
  }
};

engram_plugin chosen_table() {
  if (is_set("KIND", "loader")) return engram::detail::loader_table<Loader>();
  if (is_set("KIND", "transform")) return engram::detail::transform_table<Transform>();
  if (is_set("KIND", "writer")) return engram::detail::writer_table<Writer>();
  return engram::detail::memory_table<Memory>();
}

}  // namespace

ENGRAM_EXPORT(chosen_table())
