#include "model/training.hpp"

#include "arrays/stack.hpp"
#include "model/learner.hpp"
#include "model/steps.hpp"
#include "model/training_set.hpp"
#include "numerics/blas.hpp"
#include "system/memory.hpp"
#include "system/text.hpp"
#include "system/unicode.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <unordered_set>
#include <utility>

namespace engram::host {
namespace {

using Use = TrainingSet::Use;

// Single letters are left alone, since A and a are different characters.
void note_labels_differing_in_case(const std::vector<std::string>& labels) {
  std::map<std::string, std::string_view> spellings;
  for (const std::string& label : labels) {
    const auto [first, is_new] = spellings.try_emplace(folded(label), label);
    const auto letters = std::ranges::count_if(label, [](unsigned char byte) { return (byte & 0xC0U) != 0x80; });
    if (is_new || letters == 1) continue;
    note(fmt::format("'{}' and '{}' are separate labels. If they are one, spell them alike.", first->second, label));
  }
}

// Runs a job on a model, and says what to do if memory runs out.
Model teach(const std::shared_ptr<ModelData>& model, const std::function<Json(Learner&)>& job) {
  const Chores warming_up = blas::start_early();
  Learner learner(*model);
  Json counts;
  try {
    counts = job(learner);
  } catch (const std::bad_alloc&) {
    throw Error("there is not enough memory." + model->stages.size_remedy());
  } catch (const Error& error) {
    if (!is_about_memory(error.what())) throw;
    throw Error(error.what() + model->stages.size_remedy());
  }
  if (!model->keeps_patterns()) model->sources.paths.clear();
  note_labels_differing_in_case(model->labels);
  Json summary{{"images", model->sources.ids.size()}, {"labels", model->labels.size()}};
  summary.update(counts);
  summary.update(learner.findings());
  model->summary = make_record(summary);
  return Model(model);
}

Json counts_of(const TrainingSet& set, const char* verb = nullptr) {
  for (const std::string& complaint : set.complaints()) note(complaint + " Skipped.");
  Json counts = Json::object();
  if (verb != nullptr) counts[verb] = set.good();
  if (!set.complaints().empty()) counts["skipped"] = set.complaints().size();
  return counts;
}

void note_copies(const std::vector<Index>& held, std::span<const Index> added) {
  const std::unordered_set<Index> known(held.begin(), held.end());
  const Index copies = std::ranges::count_if(added, [&](Index id) { return known.contains(id); });
  if (copies == 0) return;
  note(fmt::format(
      "the model already held {} of these {} images, and now has another copy. 'engram forget' removes one.", copies,
      added.size()));
}

// Appends the next batch, enrolled. False at the end.
bool take(TrainingSet& set, Learner& learner, std::vector<Item>& items) {
  std::vector<Item> more = set.next();
  if (more.empty()) return false;
  for (Item& item : more) learner.enrol(item);
  if (items.empty()) items.swap(more);
  std::ranges::move(more, std::back_inserter(items));
  return true;
}

// Appends to `items` until the set ends. False if they outgrow the plan first.
bool gather(TrainingSet& set, Learner& learner, std::vector<Item>& items, const engram_plan& plan) {
  Index patterns = 0;
  for (std::size_t counted = 0; counted < items.size() || take(set, learner, items); ++counted) {
    patterns += std::ssize(items[counted].samples);
    if (patterns > plan.gather) return false;
  }
  return true;
}

// Accumulates `items` and the rest of the set, and returns a random sample of them.
std::vector<Item> stream(TrainingSet& set, Learner& learner, std::vector<Item>& items, const engram_plan& plan) {
  RandomSample random(plan.sample);
  for (; !items.empty(); set.recycle(items), take(set, learner, items)) {
    learner.accumulate(items, 1);
    for (const Item& item : items) random.offer(item);
  }
  return random.items();
}

void stream_again(ModelData& model, Learner& learner, const Listing& listing, const TrainOptions& options) {
  TrainingSet set(model, listing, options, Use::patterns);
  std::size_t ordinal = 0;
  for (std::vector<Item> items = set.next(); !items.empty(); items = set.next()) {
    for (Item& item : items) {
      if (ordinal == model.sources.ids.size() || model.sources.ids[ordinal] != item.source.id) {
        throw Error(item.source.text() + ": the inputs changed during training. Train again.");
      }
      item.ordinal = static_cast<std::int32_t>(ordinal++);
    }
    learner.accumulate(items, 1);
  }
}

// The kept patterns of the sources that stay, enrolled afresh.
std::vector<Item> kept_items(ModelData& model, Learner& learner, const std::vector<bool>& leaving) {
  const Sources old = std::exchange(model.sources, {});
  const auto row_sources = model.patterns.find("source").values<std::int32_t>();
  std::vector<Item> items;
  for (Index row = 0; row < std::ssize(row_sources); ++row) {
    const std::int32_t source = row_sources[row];
    if (!leaving.empty() && leaving.at(source)) continue;
    if (row == 0 || row_sources[row - 1] != source) {
      items.push_back(
          {{old.paths.at(source), "", {}, model.labels[old.labels[source]], 0, old.ids[source]}, {}, "", -1, row});
      learner.enrol(items.back());
    }
    take_row(model.patterns, row, items.back().samples.emplace_back());
  }
  return items;
}

void retrain(Learner& learner, std::vector<Item> items) {
  engram_plan plan = learner.plan(items, std::ssize(samples_of(items)));
  plan.keep = 1;
  learner.train(std::move(items), plan);
}

void finish_update(const ModelData& model, Learner& learner, std::vector<Item> sample = {}) {
  if (learner.finish(sample))
    throw Error(model.stages.memory().name() + " needs all its images again. Train a new model.");
  if (!sample.empty()) learner.calibrate(std::move(sample));
}

std::shared_ptr<ModelData> updatable_copy(const ModelData& model) {
  if (!model.keeps_patterns() && model.stages.memory().plugin().accumulate == nullptr) {
    throw Error(model.stages.memory().name() +
                " keeps neither its patterns nor sums, so it cannot add or forget. Train a new model.");
  }
  return model.clone(model.stages.resolved());
}

struct Departure {
  std::vector<bool> leaving;           // for each source
  std::vector<std::string> strangers;  // a complaint for each input that is none of them
  Json counts;
};

// Matches the inputs with the model's sources. A model of sums subtracts them on the way.
Departure find_leaving(ModelData& model, Learner& learner, const Listing& listing, const TrainOptions& options,
                       Use use) {
  std::multimap<Index, std::int32_t> held;
  for (const Index id : model.sources.ids) held.emplace(id, held.size());
  std::vector<bool> leaving(held.size());
  std::vector<std::string> strangers;

  TrainingSet set(model, listing, options, use);
  for (std::vector<Item> items = set.next(); !items.empty(); items = set.next()) {
    for (Item& item : items) {
      // Of several copies of a picture, the one with the same label leaves first.
      auto [copy, end] = held.equal_range(item.source.id);
      const auto same = std::find_if(copy, end, [&](const auto& pair) {
        return model.labels[model.sources.labels[pair.second]] == item.source.label;
      });
      if (same != end) copy = same;
      if (copy == end) {
        strangers.push_back(printable(item.source.text()) +
                            ": the model does not hold this image. Nothing was forgotten.");
        continue;
      }
      item.ordinal = copy->second;
      leaving[item.ordinal] = true;
      held.erase(copy);
    }
    if (strangers.empty() && !model.keeps_patterns()) learner.accumulate(items, -1);
  }
  return {leaving, strangers, counts_of(set, "forgotten")};
}

void drop_sources(ModelData& model, Learner& learner, const std::vector<bool>& leaving) {
  if (std::ranges::count(leaving, false) == 0)
    throw Error("that would leave the model with no image. Delete the file instead.");
  if (model.keeps_patterns()) {
    retrain(learner, kept_items(model, learner, leaving));
    return;
  }
  const Sources old = std::exchange(model.sources, {});
  for (std::size_t i = 0; i < leaving.size(); ++i) {
    if (leaving[i]) continue;
    model.sources.ids.push_back(old.ids[i]);
    model.sources.labels.push_back(old.labels[i]);
  }
  finish_update(model, learner);
}

}  // namespace

Model train(const Pipeline& pipeline, const Listing& listing, const TrainOptions& options) {
  const auto model = std::make_shared<ModelData>(Stages(pipeline));
  return teach(model, [&](Learner& learner) {
    TrainingSet set(*model, listing, options, Use::first_training);
    std::vector<Item> items;
    take(set, learner, items);
    const Index each = std::ssize(items.front().samples);
    const engram_plan plan = learner.plan(items, set.expected_items() * each);
    // Gathered patterns are held twice while they are stacked.
    const Index gathered = std::min(set.expected_items(), plan.gather / each);
    require_memory(2.0 * static_cast<double>(gathered) * static_cast<double>(items.front().bytes()));

    if (gather(set, learner, items, plan)) {
      learner.train(std::move(items), plan);
      return counts_of(set);
    }
    std::vector<Item> sample = stream(set, learner, items, plan);
    while (learner.finish(sample)) stream_again(*model, learner, listing, options);
    learner.calibrate(std::move(sample));
    return counts_of(set);
  });
}

Model add(const ModelData& model, const Listing& listing, const TrainOptions& options) {
  const auto updated = updatable_copy(model);
  return teach(updated, [&](Learner& learner) {
    TrainingSet set(*updated, listing, options, Use::patterns);
    std::vector<Item> items;
    if (updated->keeps_patterns()) {
      items = kept_items(*updated, learner, {});
      const engram_plan plan = learner.plan(items, updated->patterns.find("source").size() + set.expected_items());
      if (gather(set, learner, items, plan)) {
        retrain(learner, std::move(items));
      } else {
        // The set has outgrown its patterns, and goes on as sums.
        updated->patterns = {};
        updated->stages.memory().state = {};
        finish_update(*updated, learner, stream(set, learner, items, plan));
      }
    } else {
      for (; take(set, learner, items); set.recycle(items)) learner.accumulate(items, 1);
      finish_update(*updated, learner);
    }
    note_copies(model.sources.ids, std::span(updated->sources.ids).subspan(model.sources.ids.size()));
    return counts_of(set, "added");
  });
}

Model forget(const ModelData& model, const Listing& listing, const TrainOptions& options) {
  const auto updated = updatable_copy(model);
  return teach(updated, [&](Learner& learner) {
    Departure departure =
        find_leaving(*updated, learner, listing, options, model.keeps_patterns() ? Use::ids_only : Use::patterns);
    // Only the transforms can tell an image that training left out, such as a photo with no face, from a wrong one.
    if (!departure.strangers.empty() && model.keeps_patterns())
      departure = find_leaving(*updated, learner, listing, options, Use::patterns);
    if (!departure.strangers.empty()) throw Error(joined(departure.strangers, "\n"));
    drop_sources(*updated, learner, departure.leaving);
    return departure.counts;
  });
}

Model forget_labels(const ModelData& model, const std::vector<std::string>& labels) {
  std::vector<bool> leaving(model.sources.ids.size());
  for (const std::string& label : labels) {
    const auto found = std::ranges::find(model.labels, composed(label));
    if (found == model.labels.end())
      throw Error(fmt::format("the model has no label '{}'.{}", label, suggestion(label, model.labels)));
    for (std::size_t i = 0; i < leaving.size(); ++i) {
      if (model.sources.labels[i] == found - model.labels.begin()) leaving[i] = true;
    }
  }
  const auto updated = updatable_copy(model);
  if (!model.keeps_patterns()) {
    throw Error(
        "this model keeps only sums, so it needs the images themselves to forget them: engram forget MODEL IMAGES.");
  }
  return teach(updated, [&](Learner& learner) {
    drop_sources(*updated, learner, leaving);
    return Json{{"forgotten", std::ranges::count(leaving, true)}};
  });
}

}  // namespace engram::host
