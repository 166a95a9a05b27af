// The truth is in the MVTec layout: test/good/ is good, and test/KIND/X.png has ground_truth/KIND/X_mask.png.
#include "evaluate/judge.hpp"
#include "evaluate/ranking.hpp"
#include "inputs/masks.hpp"
#include "system/files.hpp"
#include "system/text.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <map>

namespace engram::host {
namespace {

bool is_good(const std::string& label, const ModelData& model) {
  const std::string word = lower_case(label);
  return word == "good" || word == "ok" || word == "normal" || model.labels == std::vector{label};
}

// Empty if there is none.
std::string mask_path(const Source& source) {
  if (source.index || source.path.empty()) return "";
  const fs::path image = fs::absolute(source.path).lexically_normal();
  const fs::path kind = image.parent_path();
  for (const char* ending : {"_mask.png", ".png"}) {
    const fs::path mask =
        kind.parent_path().parent_path() / "ground_truth" / kind.filename() / (image.stem().string() + ending);
    if (fs::exists(mask)) return mask;
  }
  return "";
}

class AnomalyJudge : public Judge {
 public:
  std::vector<std::string> fields() const override { return {"truth", "defective"}; }

  void examine(const ModelData& model, Item& item) const override {
    if (item.samples.size() != 1 || !std::isfinite(number_in(item.samples.front(), "score"))) {
      throw Error("the pipeline did not give it exactly one score.");
    }
    Store& sample = item.samples.front();
    const bool defective = !is_good(true_label(item), model);
    sample.set_text("truth", item.source.label);
    set_value(sample, "defective", defective);

    const Array map = sample.find("map");
    if (!map) return;
    if (map.type() != Type::f32 || map.channels() != 1) throw Error("the pipeline's map is not one f32 a pixel.");
    const std::string path = defective ? mask_path(item.source) : "";
    if (path.empty()) return;
    const Tensor truth = load_mask(path);
    if (truth.view.width() != map.width() || truth.view.height() != map.height()) {
      throw Error(fmt::format("its map is {}x{}, but {} is {}x{}. Draw the mask at the image's size.", map.width(),
                              map.height(), path, truth.view.width(), truth.view.height()));
    }
    sample.set("true_mask", truth);
  }

  void count(const ModelData& /*model*/, const Item& item) override {
    const Store& sample = item.samples.front();
    Kind& kind = kinds_[item.source.label];
    kind.defective = number_in(sample, "defective") != 0;
    kind.scores.push_back(number_in(sample, "score"));
    kind.flagged += number_in(sample, "anomalous") > 0 ? 1 : 0;
    has_verdicts_ = has_verdicts_ || sample.find("anomalous");
    threshold_ = number_in(sample, "threshold");

    const Array map = sample.find("map");
    const Array truth = sample.find("true_mask");
    if (map && (truth || !kind.defective)) pixels_.add(map, truth);
    masks_ += truth ? 1 : 0;
  }

  void add_figures(Json& summary) const override {
    Kind good;
    Kind defective;
    for (const auto& [label, kind] : kinds_) {
      Kind& side = kind.defective ? defective : good;
      side.scores.insert(side.scores.end(), kind.scores.begin(), kind.scores.end());
      side.flagged += kind.flagged;
    }
    const Index defects = std::ssize(defective.scores);
    if (good.scores.empty() && defects > 0) {
      note("no image is in a folder named 'good', so the image AUROC and the false alarms are unknown.");
    }
    if (masks_ > 0 && masks_ < defects) {
      note(
          fmt::format("{} of {} defective images have no mask in ground_truth/, and are left out of the pixel figures.",
                      defects - masks_, defects));
    }

    const Ranking pixels = pixels_.ranking();
    summary["job"] = "anomalies";
    summary["good"] = good.scores.size();
    summary["defective"] = defects;
    summary["image_auroc"] = figure(rank_scores(good.scores, defective.scores).auroc);
    summary["pixel_auroc"] = figure(pixels.auroc);
    summary["pixel_ap"] = figure(pixels.average_precision);
    summary["aupro"] = figure(pixels.aupro);
    summary["best_dice"] = figure(pixels.best_dice);
    summary["threshold"] = figure(threshold_);
    summary["caught"] = flagged_share(defective);
    summary["false_alarms"] = flagged_share(good);
    Json& kinds = summary["kinds"] = Json::array();
    for (const auto& [label, kind] : kinds_) {
      kinds.push_back({{"label", label},
                       {"images", kind.scores.size()},
                       {"flagged", has_verdicts_ ? Json(kind.flagged) : Json()},
                       {"image_auroc", kind.defective ? figure(rank_scores(good.scores, kind.scores).auroc) : Json()}});
    }
  }

 private:
  struct Kind {
    bool defective = false;
    std::vector<double> scores;
    Index flagged = 0;
  };

  Json flagged_share(const Kind& kind) const {
    return has_verdicts_ ? share(kind.flagged, std::ssize(kind.scores)) : Json();
  }

  std::map<std::string, Kind> kinds_;
  PixelRanking pixels_;
  Index masks_ = 0;
  bool has_verdicts_ = false;
  double threshold_ = Ranking::undefined;
};

}  // namespace

std::unique_ptr<Judge> anomaly_judge() { return std::make_unique<AnomalyJudge>(); }

}  // namespace engram::host
