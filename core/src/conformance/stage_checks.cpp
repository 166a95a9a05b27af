// The checks of a transform, a memory or a writer.
#include "conformance/checklist.hpp"
#include "conformance/specimens.hpp"
#include "conformance/subject.hpp"
#include "host/catalogue.hpp"
#include "model/model_data.hpp"
#include "model/training_set.hpp"
#include "system/threads.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <set>

namespace engram::conformance {
namespace {

using host::Item;

// A loop inside another runs on one thread.
void serially(const std::function<void()>& work) {
  host::parallel_for(2, [&](Index i) {
    if (i == 0) work();
  });
}

// An array's port: "regions.box" belongs to the field `regions`, and "files.map" to the file `map`.
std::string port_of(const std::string& array) {
  const std::size_t dot = array.find('.');
  return array.starts_with("files.") ? array.substr(dot + 1) : array.substr(0, dot);
}

class StageTrial {
 public:
  explicit StageTrial(const Request& request) : request_(request), specimens_(specimens_of(request.inputs)) {}

  // Takes the first setting in which images reach the plugin.
  std::string runs() {
    std::optional<Skipped> first_obstacle;
    for (Setting& setting : settings_for(request_)) {
      try {
        set_up(std::move(setting));
        return subject_->setting().description;
      } catch (const Skipped& obstacle) {
        if (!first_obstacle) first_obstacle = obstacle;
      }
    }
    throw first_obstacle.value_or(Skipped{"no installed pipeline gives what it needs. Name one with --pipeline."});
  }

  std::string finite() const {
    expect_finite(answers_);
    return "";
  }

  std::string as_declared() const {
    const engram_schema& schema = subject_->declared().schema();
    const auto is_output = [](const host::Port& port) { return port.kind >= ENGRAM_PORT_PATTERN; };
    std::set<std::string> allowed{"key", "mask", "to_source"};
    for (const host::Port& port : schema.ports) {
      if (is_output(port)) allowed.insert(port.name);
    }
    std::set<std::string> given;
    for_each_array(answers_, [&](std::size_t item, const std::string& name, const Array& array) {
      given.insert(port_of(name));
      if (!allowed.contains(port_of(name)) && !questions_[item].samples.front().find(name))
        throw Error(fmt::format("it gives '{}', which it does not declare.", port_of(name)));
      if (array.type() != Type::label) return;
      for (const std::int32_t label : array.values<std::int32_t>()) {
        if (label < -1 || label >= std::ssize(model_->labels()))
          throw Error(fmt::format("'{}' is {}, which is none of the model's labels.", name, label));
      }
    });
    for (const host::Port& port : schema.ports) {
      if (!is_output(port) || given.contains(port.name)) continue;
      // A memory answers whole batches alike. Other stages may have something to give for certain images only.
      const std::string complaint = fmt::format("it declares '{}', but gave it for none of these images.", port.name);
      if (subject_->declared().kind() == ENGRAM_KIND_MEMORY) throw Error(complaint);
      throw Skipped{complaint};
    }
    return "";
  }

  std::string reloaded() const { return same_with(subject_->saved_and_loaded(*model_), together); }

  std::string single() const { return same_with(*model_, one_by_one); }

  std::string parallel() const {
    expect_same_every_round(answers_, [&] { return subject_->answer(*model_, questions_, on_threads); });
    return host::about("trained on many threads", [&] {
      return same_with(Model::train(subject_->setting().pipeline, {.images = specimens_.training}), together);
    });
  }

  // Each is refused, or answered soundly. A crash ends the process.
  std::string wrong_shapes() const {
    Items items = subject_->lead_in(*model_, specimens_.misshapen);
    for (const host::Tensor& key : subject_->follows_memory(*model_) ? std::vector<host::Tensor>() : misshapen_keys()) {
      Item& item = items.emplace_back(questions_.front());
      item.source.path = "a key of " + key.view.shape().text();
      item.samples.front().set("key", key);
    }
    if (items.empty()) throw Skipped{"the stages before it let none through."};
    items = subject_->answer(*model_, items, one_by_one);
    expect_finite(items);
    const auto refused = std::ranges::count_if(items, [](const Item& item) { return !item.error.empty(); });
    return fmt::format("{} refused, {} answered soundly", refused, std::ssize(items) - refused);
  }

  std::string added() const {
    auto [part, whole, rest] = part_and_whole();
    part.add(rest);
    expect_same(subject_->answer(whole, questions_, together), subject_->answer(part, questions_, together));
    return "";
  }

  std::string forgotten() const {
    auto [part, whole, rest] = part_and_whole();
    whole.forget(rest);
    expect_same(subject_->answer(part, questions_, together), subject_->answer(whole, questions_, together));
    return "";
  }

 private:
  void set_up(Setting setting) {
    subject_.emplace(std::move(setting));
    pair_with_responses();
    try {
      serially([&] { model_ = Model::train(subject_->setting().pipeline, {.images = specimens_.training}); });
      questions_ = subject_->lead_in(*model_, specimens_.usual);
      const std::size_t usual = questions_.size();
      if (usual == 0) throw Skipped{nothing_to_check};
      for (Item& item : subject_->lead_in(*model_, specimens_.unusual)) questions_.push_back(std::move(item));
      answers_ = subject_->answer(*model_, questions_, together);
      for (const Item& item : std::span(answers_).first(usual)) {
        if (!item.error.empty()) throw Error(item.source.text() + ": " + item.error);
      }
      const auto has_output = [](const Item& item) { return item.answered() && !item.samples.front().arrays.empty(); };
      if (std::ranges::none_of(std::span(answers_).first(usual), has_output)) throw Skipped{nothing_to_check};
    } catch (const host::AllLeftOut&) {
      throw Skipped{nothing_to_check};
    } catch (const Error& error) {
      const std::string reason = error.what();
      const bool lacks_installed_file = reason.find(host::data_folder()) != std::string::npos;
      if (lacks_installed_file || !subject_->setting().stand_ins.empty())
        throw Skipped{reason.substr(0, reason.find('\n'))};
      throw;
    }
  }

  // Where a stage needs responses and the images have none, each is paired with itself.
  void pair_with_responses() {
    const host::Stages stages(subject_->setting().pipeline);
    if (std::ranges::count(stages.names(ENGRAM_PORT_INPUT), "response") == 0) return;
    for (Image& image : specimens_.training) image.response = image.response ? image.response : image.pixels;
  }

  std::string same_with(const Model& model, Manner manner) const {
    expect_same(answers_, subject_->answer(model, questions_, manner));
    return "";
  }

  static void for_each_array(const Items& items,
                             const std::function<void(std::size_t, const std::string&, const Array&)>& visit) {
    for (std::size_t i = 0; i < items.size(); ++i) {
      if (!items[i].answered()) continue;
      for (const host::Store& sample : items[i].samples) {
        for (const auto& [name, tensor] : sample.arrays) visit(i, name, tensor.view);
      }
    }
  }

  static void expect_finite(const Items& items) {
    for_each_array(items, [&](std::size_t item, const std::string& name, const Array& array) {
      if (!std::ranges::all_of(array.floats(), [](float value) { return std::isfinite(value); }))
        throw Error(fmt::format("{}: '{}' holds NaN or infinity.", items[item].source.text(), name));
    });
  }

  // Models of the first images and of all of them, with the same resolved options; and the images that make the
  // difference.
  std::tuple<Model, Model, Inputs> part_and_whole() const {
    if (!model_->data().keeps_patterns() && subject_->declared().plugin().accumulate == nullptr)
      throw Skipped{"not offered: it keeps neither its patterns nor sums."};
    const std::vector<Image>& images = specimens_.training;
    if (images.size() < 2) throw Skipped{"it takes more images."};
    const auto cut = images.begin() + std::ssize(images) * 3 / 5;
    const Model part = Model::train(subject_->setting().pipeline, {.images = {images.begin(), cut}});
    return {part, Model::train(part.pipeline(), {.images = images}), {.images = {cut, images.end()}}};
  }

  static constexpr const char* nothing_to_check =
      "nothing comes of these images. Name some that suit it, after the plugin.";

  const Request& request_;
  Specimens specimens_;
  std::optional<Subject> subject_;
  std::optional<Model> model_;  // trained on one thread
  Items questions_;
  Items answers_;
};

}  // namespace

Checklist stage_checks(const Request& request) {
  const auto trial = std::make_shared<StageTrial>(request);
  Checklist checks{{"runs", [=] { return trial->runs(); }},
                   {"outputs are finite", [=] { return trial->finite(); }},
                   {"outputs are as declared", [=] { return trial->as_declared(); }},
                   {"reloaded equals fresh", [=] { return trial->reloaded(); }},
                   {"batch equals single", [=] { return trial->single(); }},
                   {"parallel equals serial", [=] { return trial->parallel(); }},
                   {"wrong shapes are refused", [=] { return trial->wrong_shapes(); }}};
  const int kind = host::open_plugin(request.plugin).kind;
  if (kind == ENGRAM_KIND_WRITER) checks.erase(checks.begin() + 1);  // its outputs are files
  if (kind == ENGRAM_KIND_MEMORY) {
    checks.push_back({"add equals retraining", [=] { return trial->added(); }});
    checks.push_back({"forget equals retraining", [=] { return trial->forgotten(); }});
  }
  return checks;
}

}  // namespace engram::conformance
