// Gathers a run's records and thumbnails as JSON, which the scripts in page/ turn into a report.
#include "page.hpp"
#include "support/encoding.hpp"
#include "thumbnails.hpp"

#include <engram/writer.hpp>

#include <nlohmann/json.hpp>

#include <filesystem>
#include <set>

namespace {

namespace fs = std::filesystem;
using Json = nlohmann::ordered_json;
using engram::Sample;

// Past this, the least notable rows lose their pictures.
constexpr std::size_t picture_budget = 16'000'000;

std::string text_of(const Json& row, const char* field) {
  return row.contains(field) && row[field].is_string() ? row[field].get<std::string>() : "";
}

double number_of(const Json& row, const char* field) {
  return row.contains(field) && row[field].is_number() ? row[field].get<double>() : 0;
}

std::string job_of(const Sample& sample) {
  if (sample.has("nearest")) return "classification";
  if (sample.has("score")) return "anomalies";
  return sample.has("reconstruction") ? "reconstruction" : "";
}

bool knows(const engram::Call& model, std::string_view label) {
  for (int i = 0; i < model.label_count(); ++i) {
    if (model.label_name(i) == label) return true;
  }
  return false;
}

bool is_wrong(const Json& row) {
  if (text_of(row, "truth").empty()) return false;
  if (row.contains("defective")) return row["defective"] != row.value("anomalous", Json());
  const bool stranger = row.value("stranger", Json()) == true;
  return stranger ? !text_of(row, "label").empty() : text_of(row, "truth") != text_of(row, "nearest");
}

// Follows the page's order: wrong answers, surest first; then high scores, low confidence and low PSNR.
std::pair<bool, double> notability(const Json& row) {
  const bool wrong = is_wrong(row);
  return {wrong, number_of(row, "score") + (wrong ? 1 : -1) * number_of(row, "confidence") - number_of(row, "psnr")};
}

// Without a "<", no name can end the script element that holds the JSON.
std::string script_text(const Json& json) {
  std::string text;
  for (const char c : json.dump(-1, ' ', false, Json::error_handler_t::replace)) {
    if (c == '<') {
      text += "\\u003c";
    } else {
      text += c;
    }
  }
  return text;
}

class Html {
 public:
  static constexpr engram::About about{.name = "html", .summary = "Sums up a run in one self-contained web page"};

  void describe(engram::Schema& schema) {
    schema.option("file", file_, "The page to write; if empty, it goes under the output folder");
    schema.file("report", "The page, if it goes under the output folder");
  }

  void prepare(engram::Destination /*out*/) const {
    if (file_.empty()) return;
    if (fs::is_directory(file_)) throw engram::Error(file_ + " is a folder. Name a file for the report.");
    fs::create_directories(fs::absolute(file_).parent_path());
  }

  static void write(engram::Samples samples, engram::Destination /*out*/) {
    for (const Sample& sample : samples) sample.put_text("thumbnails", Json(thumbnails(sample)).dump());
  }

  void collect(engram::Samples samples, engram::Destination out) {
    if (file_.empty()) file_ = out.path(samples.front(), "report", "html");
    for (const Sample& sample : samples) {
      Json row = Json::parse(sample.get("record").text());
      if (job_.empty()) job_ = job_of(sample);
      // Outside an evaluation, a folder named after one of the model's labels is taken for the truth.
      if (const std::string_view folder = sample.find("given_label").text();
          samples.size() == 1 && row.contains("nearest") && !row.contains("truth") && knows(out, folder)) {
        row["truth"] = folder;
      }
      if (const engram::Array pictures = sample.find("thumbnails")) keep_pictures(row, Json::parse(pictures.text()));
      rows_.push_back(std::move(row));
    }
  }

  void finish(engram::Destination out) {
    if (file_.empty()) return;
    for (auto& [rank, kept] : pictures_) rows_[kept.row]["pictures"] = std::move(kept.pictures);
    Json results{{"job", job_}, {"examples", examples_for_mistakes(out)}};
    if (!out.summary().empty()) results["summary"] = Json::parse(out.summary());
    results["rows"] = std::move(rows_);

    constexpr std::string_view slot = "RESULTS";
    engram::write_file(file_, std::string(page).replace(page.find(slot), slot.size(), script_text(results)));
  }

 private:
  struct Kept {
    std::size_t row;
    Json pictures;
    std::size_t bytes;
  };
  struct Example {
    double merit = -1;
    Json picture;
  };

  void keep_pictures(const Json& row, Json pictures) {
    if (const std::string truth = text_of(row, "truth"); row.contains("nearest") && !truth.empty()) {
      const double merit = is_wrong(row) ? 0 : 1 + number_of(row, "confidence");
      if (Example& best = examples_[truth]; merit > best.merit) best = {merit, pictures["input"]};
    }

    std::size_t bytes = 0;
    for (const Json& picture : pictures) bytes += picture.get_ref<const std::string&>().size();
    pictures_.emplace(notability(row), Kept{rows_.size(), std::move(pictures), bytes});
    for (picture_bytes_ += bytes; picture_bytes_ > picture_budget; pictures_.erase(pictures_.begin())) {
      picture_bytes_ -= pictures_.begin()->second.bytes;
    }
  }

  // Pairs of a label and a picture.
  Json examples_for_mistakes(const engram::Call& model) const {
    std::set<std::string> taken_for;
    for (const auto& [rank, kept] : pictures_) {
      if (rank.first) taken_for.insert(text_of(rows_[kept.row], "nearest"));
    }
    Json pairs = Json::array();
    for (const auto& [label, example] : examples_) {
      if (taken_for.erase(label) != 0) pairs.push_back(Json::array({label, example.picture}));
    }
    // A class that is not among the inputs is shown by a training image, if one is still in its folder.
    for (int source = 0; !taken_for.empty() && !model.source_path(source).empty(); ++source) {
      const fs::path path = model.source_path(source);
      const std::string label = path.parent_path().filename();
      if (!taken_for.contains(label)) continue;
      if (const auto picture = thumbnail_of_file(path, model.report())) {
        pairs.push_back(Json::array({label, *picture}));
        taken_for.erase(label);
      }
    }
    return pairs;
  }

  std::string file_;
  std::string job_;
  std::vector<Json> rows_;
  std::multimap<std::pair<bool, double>, Kept> pictures_;
  std::size_t picture_bytes_ = 0;
  std::map<std::string, Example> examples_;
};

}  // namespace

ENGRAM_WRITER(Html)
