// Accuracy, precision, recall and confusions judge `nearest`; the rates of refusal judge `label`.
#include "evaluate/judge.hpp"
#include "system/text.hpp"

#include <algorithm>
#include <map>

namespace engram::host {
namespace {

// Of several faces in a photo, the surest answers for it.
template <class Samples>
auto& surest(Samples& samples) {
  return *std::ranges::max_element(samples, {}, [](const Store& sample) { return number_in(sample, "confidence"); });
}

// Empty for null.
std::string label_in(const Store& sample, const char* field, const ModelData& model) {
  const Json label = field_json(sample, field, model);
  return label.is_string() ? label.get<std::string>() : "";
}

class ClassificationJudge : public Judge {
 public:
  std::vector<std::string> fields() const override { return {"truth", "stranger"}; }

  void examine(const ModelData& model, Item& item) const override {
    Store& sample = surest(item.samples);
    sample.set_text("truth", true_label(item));
    set_value(sample, "stranger", std::ranges::find(model.labels, item.source.label) == model.labels.end());
  }

  void count(const ModelData& model, const Item& item) override {
    const Store& sample = surest(item.samples);
    const std::string& truth = item.source.label;
    const std::string nearest = label_in(sample, "nearest", model);
    const std::string named = sample.find("label") ? label_in(sample, "label", model) : nearest;
    if (number_in(sample, "stranger") != 0) {
      ++strangers_;
      strangers_refused_ += named.empty() ? 1 : 0;
      return;
    }
    ++enrolled_;
    ++classes_[truth].images;
    if (!nearest.empty()) ++classes_[nearest].answers;
    if (nearest == truth) {
      ++right_;
      ++classes_[truth].right;
    } else {
      ++confusions_[{truth, nearest}];
    }
    refused_ += named.empty() ? 1 : 0;
    named_rightly_ += named == truth ? 1 : 0;
  }

  void add_figures(Json& summary) const override {
    if (enrolled_ == 0 && strangers_ > 0) {
      note("the model knows none of these images' labels, so they all count as strangers.");
    }
    summary["job"] = "classification";
    summary["accuracy"] = share(right_, enrolled_);
    summary["mistakes"] = enrolled_ - right_;
    summary["named_rightly"] = share(named_rightly_, enrolled_);
    summary["named_wrongly"] = share(enrolled_ - named_rightly_ - refused_, enrolled_);
    summary["refused"] = share(refused_, enrolled_);
    summary["strangers"] = strangers_;
    summary["strangers_refused"] = share(strangers_refused_, strangers_);

    Json& classes = summary["classes"] = Json::array();
    for (const auto& [label, tally] : classes_) {
      classes.push_back({{"label", label},
                         {"images", tally.images},
                         {"precision", share(tally.right, tally.answers)},
                         {"recall", share(tally.right, tally.images)}});
    }

    std::multimap<Index, Confusion, std::greater<>> commonest;
    for (const auto& [confusion, images] : confusions_) commonest.emplace(images, confusion);
    Json& confusions = summary["confusions"] = Json::array();
    for (const auto& [images, confusion] : commonest) {
      const auto& [truth, nearest] = confusion;
      confusions.push_back(
          {{"label", truth}, {"taken_for", nearest.empty() ? Json() : Json(nearest)}, {"images", images}});
    }
  }

 private:
  struct Class {
    Index images = 0;
    Index answers = 0;
    Index right = 0;
  };
  using Confusion = std::pair<std::string, std::string>;

  std::map<std::string, Class> classes_;
  std::map<Confusion, Index> confusions_;
  Index enrolled_ = 0;
  Index right_ = 0;
  Index named_rightly_ = 0;
  Index refused_ = 0;
  Index strangers_ = 0;
  Index strangers_refused_ = 0;
};

}  // namespace

std::unique_ptr<Judge> classification_judge() { return std::make_unique<ClassificationJudge>(); }

}  // namespace engram::host
