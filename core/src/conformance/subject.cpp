#include "conformance/subject.hpp"

#include "conformance/specimens.hpp"
#include "model/record_data.hpp"
#include "model/steps.hpp"

#include <engram/limits.hpp>

#include <algorithm>
#include <cstdlib>

namespace engram::conformance {
namespace {

using host::Item;
using host::Store;

void pass(const Model::Data& model, std::size_t position, std::span<Item> items) {
  const host::Calls calls(model, ENGRAM_PHASE_ANSWERING);
  const host::Stage& stage = model.stages.chain[position];
  if (stage.kind() == ENGRAM_KIND_TRANSFORM) {
    for (Item& item : items) item.attempt([&] { host::transform({&stage, 1}, calls, item); });
    return;
  }
  for (Item& item : items) {
    if (item.answered()) item.attempt([&] { host::check_patterns(model, item); });
  }
  host::recall_items(model, calls, items);
}

// Only what a writer may rely on in `collect`.
std::string record_text(const Item& item, const Store& sample, const Model::Data& model) {
  host::Json record{{"path", item.source.path}, {"index", nullptr}};
  for (const std::string& field : model.stages.names(ENGRAM_PORT_FIELD))
    record[field] = host::field_json(sample, field, model);
  record["files"] = host::Json::object();
  record["error"] = nullptr;
  return host::json_text(record);
}

// Puts the contents of the files that `sample` names, and that are not in `known`.
void read_files(const Store& sample, const Store& known, Store& contents) {
  for (const auto& [name, tensor] : sample.arrays) {
    if (!name.starts_with("files.") || known.find(name)) continue;
    host::about("its file '" + name.substr(name.find('.') + 1) + "'", [&, &name = name] {
      contents.set_text(name, host::read_file(std::string(sample.find(name).text()), limits::file_bytes).text);
    });
  }
}

}  // namespace

Subject::Subject(Setting setting)
    : setting_(std::move(setting)), declared_(setting_.plugin, host::fs::path(setting_.pipeline.file).parent_path()) {
  std::string pattern = host::fs::temp_directory_path() / "engram-check-XXXXXX";
  if (mkdtemp(pattern.data()) == nullptr) throw Error(pattern + ": cannot make a scratch folder.");
  scratch_ = pattern;
}

Subject::~Subject() {
  std::error_code ignored;
  host::fs::remove_all(scratch_, ignored);
}

// For a writer, the end of the chain.
std::size_t Subject::position(const Model& model) const {
  const auto& chain = model.data().stages.chain;
  return std::ranges::find(chain, declared_.name(), &host::Stage::name) - chain.begin();
}

bool Subject::follows_memory(const Model& model) const { return position(model) > model.data().stages.memory_position; }

Items Subject::lead_in(const Model& model, const std::vector<Image>& images) const {
  host::prepare_to_answer(model.data());
  Items items = items_of({.images = images}, std::ssize(images));
  for (std::size_t i = 0; i < position(model); ++i) pass(model.data(), i, items);
  std::erase_if(items, [](const Item& item) { return !item.answered(); });
  for (Store* sample : host::samples_of(items)) {
    const std::vector<float> key = sample->find("key").floats();
    for (const std::string& name : setting_.stand_ins)
      sample->set_copy(name, {key.data(), Type::f32, sample->find("key").shape()});
  }
  return items;
}

Items Subject::answer(const Model& model, Items items, Manner manner) const {
  if (declared_.kind() == ENGRAM_KIND_WRITER) return written(model, std::move(items), manner);
  host::prepare_to_answer(model.data());
  return manner(std::move(items), [&](std::span<Item> some) { pass(model.data(), position(model), some); });
}

Items Subject::written(const Model& model, Items items, Manner manner) const {
  const host::Stage writer(declared_.spec());
  const host::Calls calls(model.data(), ENGRAM_PHASE_ANSWERING);
  const host::fs::path folder = scratch_ / "written";
  host::fs::remove_all(folder);
  host::fs::create_directory(folder);
  std::atomic<int> serial = 0;
  calls.services.output_path = [&](const Store&, const char*, const char*, const char* extension) -> std::string {
    return (folder / std::to_string(serial++)).replace_extension(extension);
  };
  calls.prepare(writer);
  const engram_call call = calls(writer);
  const auto on_samples = [&](auto function, Item& item) {
    const std::vector<Store*> samples = host::samples_of({&item, 1});
    if (function != nullptr)
      item.attempt([&] { writer.check(function(writer.self(), &call, samples.data(), std::ssize(samples))); });
  };

  const std::size_t count = items.size();
  items = manner(std::move(items), [&](std::span<Item> some) {
    for (Item& item : some) on_samples(writer.plugin().write, item);
  });
  Items collected(items.begin(), items.begin() + static_cast<Index>(count));
  for (Item& item : collected) {
    for (Store& sample : item.samples) sample.set_text("record", record_text(item, sample, model.data()));
    on_samples(writer.plugin().collect, item);
  }
  calls.report.set_text("summary", "{}");
  if (writer.plugin().conclude != nullptr) writer.check(writer.plugin().conclude(writer.self(), &call));

  for (std::size_t i = 0; i < items.size(); ++i) {
    Item& item = items[i];
    if (item.error.empty()) item.error = collected[i % count].error;
    for (std::size_t k = 0; k < item.samples.size(); ++k) {
      Store contents;
      item.attempt([&] {
        read_files(item.samples[k], {}, contents);
        read_files(collected[i % count].samples[k], item.samples[k], contents);
      });
      item.samples[k] = std::move(contents);
    }
  }
  return items;
}

Model Subject::saved_and_loaded(const Model& model) const {
  const std::string path = scratch_ / "model.engram";
  model.save(path);
  return Model::load(path);
}

}  // namespace engram::conformance
