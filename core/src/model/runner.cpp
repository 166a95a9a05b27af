#include "model/runner.hpp"

#include "inputs/reader.hpp"
#include "model/steps.hpp"
#include "system/text.hpp"
#include "system/threads.hpp"

namespace engram::host {
namespace {

// Answers and their pictures are several times the size of the inputs.
constexpr Index items_per_batch = 1024;

std::vector<Store*> all_samples(Item& item) {
  std::vector<Store*> samples;
  samples.reserve(item.samples.size());
  for (Store& sample : item.samples) samples.push_back(&sample);
  return samples;
}

}  // namespace

Runner::Runner(const ModelData& model, RunOptions options)
    : model_(model), options_(std::move(options)), calls_(model, ENGRAM_PHASE_ANSWERING) {
  prepare_to_answer(model);
  fields = model.stages.names(ENGRAM_PORT_FIELD);
  if (!options_.output_folder.empty()) {
    for (const StageSpec& writer : model.stages.writers) writers_.emplace_back(writer);
    folder_ = std::make_unique<OutputFolder>(options_.output_folder);
    calls_.services.output_path = [&folder = *folder_](const Store& sample, const char* output, const char* group,
                                                       const char* extension) {
      return folder.path(sample, output, group, extension);
    };
  }
  for (const StageSpec& writer : options_.writers) writers_.emplace_back(writer);
  for (const Stage& writer : writers_) {
    if (writer.kind() != ENGRAM_KIND_WRITER) throw Error(writer.name() + " is not a writer.");
    calls_.prepare(writer);
  }
}

Runner::Runner(const ModelData& model, Runner&& earlier) : Runner(model, {.progress = earlier.options_.progress}) {
  folder_ = std::move(earlier.folder_);
  writers_ = std::move(earlier.writers_);
  calls_.services.output_path = earlier.calls_.services.output_path;
}

Index Runner::run(const Listing& listing, const Receiver& receive) {
  if (folder_) folder_->avoid(listing);
  const Loaders loaders(model_.stages.loader);
  Reader reader(listing, loaders, options_.progress);
  const auto to_patterns = [&](Item& item) {
    name_sample(item);
    if (after_loading) after_loading(item);
    transform(model_.stages.before(), calls_, item);
    if (item.answered()) check_patterns(model_, item);
  };

  Index count = 0;
  while (true) {
    std::vector<Item> items = reader.next(to_patterns, items_per_batch);
    if (items.empty()) return count;
    count += std::ssize(items);
    recall_items(model_, calls_, items);
    if (folder_) std::ranges::for_each(items, [&](Item& item) { folder_->name(item); });
    parallel_for(std::ssize(items), [&](Index i) { items[i].attempt([&] { complete(items[i]); }); });
    model_.refuse_if_damaged();
    for (Item& item : items) deliver(item, receive);
    reader.recycle(items);
  }
}

void Runner::complete(Item& item) const {
  transform(model_.stages.after(), calls_, item);
  if (const bool yes = true; !item.answered()) item.samples.front().set_copy("dropped", {&yes, Type::flag, {}});
  if (after_answering) after_answering(item);
  const std::vector<Store*> samples = all_samples(item);
  for (const Stage& writer : writers_) {
    const engram_call call = calls_(writer);
    writer.check(writer.plugin().write(writer.self(), &call, samples.data(), std::ssize(samples)));
  }
}

Json Runner::record_fields(const Item& item, const Store& sample) const {
  constexpr std::string_view file_prefix = "files.";
  Json record = Json::object();
  record.get_ref<Json::object_t&>().reserve(fields.size() + 4);
  record["path"] = item.source.path;
  record["index"] = item.source.index ? Json(*item.source.index) : Json();
  for (const std::string& field : fields) record[field] = field_json(sample, field, model_);
  Json& files = record["files"] = Json::object();
  for (const auto& [name, tensor] : sample.arrays) {
    if (name.starts_with(file_prefix)) files[name.substr(file_prefix.size())] = tensor.view.text();
  }
  record["error"] = item.error.empty() ? Json() : Json(item.error);
  return record;
}

void Runner::deliver(Item& item, const Receiver& receive) {
  if (!item.error.empty()) {
    item.samples.assign(1, {});
    name_sample(item);
    item.samples.front().set_text("error", item.error);
  }
  std::vector<Record> records;
  records.reserve(item.samples.size());
  for (const Store& sample : item.samples)
    records.push_back(make_record(record_fields(item, sample), Store{sample.arrays, {}, {}}));

  for (const Stage& writer : writers_) {
    if (writer.plugin().collect == nullptr) continue;
    for (std::size_t i = 0; i < records.size(); ++i) item.samples[i].set_text("record", records[i].json());
    const std::vector<Store*> samples = all_samples(item);
    const engram_call call = calls_(writer);
    writer.check(writer.plugin().collect(writer.self(), &call, samples.data(), std::ssize(samples)));
  }
  for (const Record& record : records) receive(item, record);
}

void Runner::finish(const Json& summary) {
  calls_.report.set_text("summary", json_text(summary));
  for (const Stage& writer : writers_) {
    const engram_call call = calls_(writer);
    if (writer.plugin().conclude != nullptr) writer.check(writer.plugin().conclude(writer.self(), &call));
  }
}

}  // namespace engram::host
