#include "model/model_file.hpp"
#include "model/runner.hpp"
#include "model/training.hpp"
#include "system/files.hpp"

#include <engram/model.hpp>

#include <fmt/format.h>

namespace engram {

using host::Listing;
using host::Split;

Model Model::train(const Pipeline& pipeline, const Inputs& inputs, const TrainOptions& options) {
  return host::train(pipeline, Listing(inputs, Split::train), options);
}

Model Model::load(const std::string& path) { return Model(host::read_model(path)); }

void Model::save(const std::string& path) const {
  const auto lock = host::about(path, [&] { return host::lock_file(path); });
  host::write_model(path, *data_);
}

Model Model::update(const std::string& path, const std::function<void(Model&)>& change) {
  const auto lock = host::about(path, [&] { return host::lock_file(path); });
  Model model = load(path);
  change(model);
  host::write_model(path, *model.data_);
  return model;
}

void Model::run(const Inputs& inputs, const std::function<void(const Record&)>& receive,
                const RunOptions& options) const {
  host::Runner runner(*data_, options);
  const auto pass_on = [&](const host::Item& /*item*/, const Record& record) { receive(record); };
  const Listing listing(inputs, Split::all);
  if (runner.run(listing, pass_on) == 0 && !inputs.next_path) listing.refuse_as_empty();

  while (const auto path = inputs.next_path ? inputs.next_path() : std::nullopt) {
    const Inputs one{{*path}, {}, inputs.label_by_file_name, inputs.mask};
    std::optional<Listing> more;
    host::Item failed{{*path, "", {}, "", 0, 0}, {}, ""};
    failed.attempt([&] { more.emplace(one, Split::all); });
    if (more && runner.run(*more, pass_on) > 0) continue;
    // Whoever sent the path is waiting for an answer.
    if (failed.error.empty()) failed.error = "no images were found.";
    runner.deliver(failed, pass_on);
  }
  runner.finish(host::Json::object());
}

std::vector<Record> Model::run(const Inputs& inputs, const RunOptions& options) const {
  std::vector<Record> records;
  run(
      inputs, [&](const Record& record) { records.push_back(record); }, options);
  return records;
}

void Model::add(const Inputs& inputs, const TrainOptions& options) {
  *this = host::add(*data_, Listing(inputs, Split::train), options);
}

void Model::forget(const Inputs& inputs, const TrainOptions& options) {
  *this = host::forget(*data_, Listing(inputs, Split::train), options);
}

void Model::forget_labels(const std::vector<std::string>& labels) { *this = host::forget_labels(*data_, labels); }

void Model::set(const std::string& setting, const Value& value) {
  const Pipeline before = pipeline();
  Pipeline after = before;
  after.set(setting, value);
  for (std::size_t i = 0; i < after.stages.size(); ++i) {
    if (after.stages[i].options == before.stages[i].options) continue;
    const host::Stage stage(after.stages[i]);
    const host::OptionInfo* option = stage.schema().option(setting.substr(setting.rfind('.') + 1));
    if (stage.kind() != ENGRAM_KIND_WRITER && (option->flags & ENGRAM_OPTION_ADJUSTABLE) == 0) {
      throw Error(
          fmt::format("{}.{} is fixed by training. Train a new model to change it.", stage.name(), option->name));
    }
  }
  data_ = data_->clone(after);
}

Pipeline Model::pipeline() const { return data_->stages.resolved(); }

std::vector<std::string> Model::labels() const { return data_->labels; }

std::vector<std::string> Model::fields() const { return data_->stages.names(ENGRAM_PORT_FIELD); }

Record Model::summary() const { return data_->summary.value_or(host::make_record(host::Json::object())); }

}  // namespace engram
