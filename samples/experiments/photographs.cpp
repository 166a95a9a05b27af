// Kohonen's experiments on photographs and scans.
#include "experiments.hpp"

#include <fmt/format.h>
#include <opencv2/imgproc.hpp>

#include <algorithm>
#include <map>

namespace experiments {
namespace {

using engram::Model;
using engram::Pipeline;

// Up to `count` photos from all over the folder, at one size; by default the first one's.
Pictures spread_of_photos(const fs::path& folder, std::size_t count, cv::Size size = {}) {
  constexpr double longest_side = 256;
  const std::vector<fs::path> files = image_files(folder);
  Pictures photos(std::min(count, files.size()));
  for (std::size_t i = 0; i < photos.size(); ++i) {
    const cv::Mat photo = read_picture(files[i * files.size() / photos.size()]);
    if (size.empty()) size = cv::Size2d(photo.size()) * std::min(1.0, longest_side / std::max(photo.rows, photo.cols));
    cv::resize(photo, photos[i], size, 0, 0, cv::INTER_AREA);
  }
  return photos;
}

double mean_psnr(const Pictures& pictures, const Pictures& originals) {
  double sum = 0;
  for (std::size_t i = 0; i < pictures.size(); ++i) sum += cv::PSNR(pictures[i], originals[i], 1);
  return sum / static_cast<double>(pictures.size());
}

Finding restoration(const char* claim, const Pictures& keys, const Pictures& recalled, const Pictures& originals) {
  constexpr double clear_gain = 3;  // half the squared error
  const double before = mean_psnr(keys, originals);
  const double after = mean_psnr(recalled, originals);
  const std::string outcome = after > 100 ? "the exact photos" : fmt::format("{:.1f} dB", after);
  return {claim, fmt::format("Keys at {:.1f} dB give {}", before, outcome), after > before + clear_gain};
}

}  // namespace

Result unseen_angles(const fs::path& folder) {
  std::map<std::string, Pictures> people;
  engram::Inputs stored;
  engram::Inputs unseen;
  for (const fs::path& file : image_files(folder / "train")) {
    const std::string name = file.parent_path().filename();
    if (people.size() == 10 && !people.contains(name)) break;
    if (!people.contains(name)) unseen.paths.push_back(folder / "test" / name);
    people[name].push_back(read_picture(file));
    stored.paths.push_back(file);
  }

  const Model model = Model::train(Pipeline::find("olam").set("digitize.levels", "8"), stored);
  const std::vector<engram::Record> answers = model.run(unseen);
  const auto right = std::ranges::count_if(answers, [](const engram::Record& answer) {
    return answer.text("label") == fs::path(answer.text("path").value_or("")).parent_path().filename();
  });

  std::vector<Pictures> rows;
  rows.reserve(people.size());
  for (const auto& [name, views] : people) rows.push_back(pictures_of(model.run(inputs_of(views)), "key"));
  return {{{"The OLAM names a photo from an angle that was not stored",
            fmt::format("{} of {} named rightly, among {} people", right, answers.size(), people.size()),
            10 * right >= 9 * std::ssize(answers)}},
          sheet(rows, 84),
          "The stored views, in eight grey levels."};
}

Result hundred_photos(const fs::path& folder) {
  const Pictures photos = spread_of_photos(folder, 100);
  const cv::Rect band(0, photos[0].rows / 3, photos[0].cols, photos[0].rows / 4);
  Pictures incomplete;
  Pictures blurred;
  for (const cv::Mat& photo : photos) {
    incomplete.emplace_back(photo.clone())(band) = cv::mean(photo);
    cv::GaussianBlur(photo, blurred.emplace_back(), {}, photo.cols / 30.0);
  }
  cv::Mat mask = cv::Mat::zeros(photos[0].size(), CV_8U);
  mask(band) = 1;
  engram::Inputs masked = inputs_of(incomplete);
  for (engram::Image& image : masked.images) image.mask = {mask.data, engram::Type::u8, {mask.rows, mask.cols, 1}};

  const Model model = Model::train(Pipeline::find("projection"), inputs_of(photos));
  const Pictures completed = pictures_of(model.run(inputs_of(incomplete)), "reconstruction");
  const Pictures completed_with_mask = pictures_of(model.run(masked), "reconstruction");
  const Pictures sharpened = pictures_of(model.run(inputs_of(blurred)), "reconstruction");
  return {{restoration("Projection restores a photo with a quarter greyed out", incomplete, completed, photos),
           restoration("The same, told which pixels are missing", incomplete, completed_with_mask, photos),
           restoration("Projection restores a blurred photo", blurred, sharpened, photos)},
          sheet({photos, incomplete, completed, completed_with_mask, blurred, sharpened}, 112),
          fmt::format("Some of the {} stored photos; incomplete; recalled; recalled under a mask; blurred; recalled.",
                      photos.size())};
}

Result triplication(const fs::path& folder) {
  constexpr int side = 40;
  const std::array<cv::Rect, 3> places{{{28, 4, side, side}, {4, 52, side, side}, {52, 52, side, side}}};
  Pictures prototypes;
  Pictures keys;
  for (const cv::Mat& part : spread_of_photos(folder, 21, {side, side})) {
    part.copyTo(keys.emplace_back(cv::Mat::zeros(96, 96, CV_32F))(places[0]));
    prototypes.push_back(keys.back().clone());
    for (const cv::Rect& place : places) part.copyTo(prototypes.back()(place));
  }

  const Model model = Model::train(Pipeline::find("projection"), inputs_of(prototypes));
  const Pictures recalled = pictures_of(model.run(inputs_of(keys)), "reconstruction");
  std::array<double, 3> strength{};
  for (std::size_t i = 0; i < keys.size(); ++i) {
    const cv::Mat part = keys[i](places[0]);
    for (std::size_t k = 0; k < places.size(); ++k) {
      strength.at(k) += recalled[i](places.at(k)).dot(part) / part.dot(part) / static_cast<double>(keys.size());
    }
  }
  return {{{"A key with one copy comes back with three, fainter",
            fmt::format("The copies have {:.3f}, {:.3f} and {:.3f} of the key's strength", strength[0], strength[1],
                        strength[2]),
            std::ranges::all_of(strength, [](double share) { return share > 0.1 && share < 0.9; })}},
          sheet({prototypes, keys, recalled}, 96),
          "Prototypes; keys; recollections."};
}

Result subtraction(const fs::path& folder) {
  const Model model = Model::train(Pipeline::find("novelty"), {.paths = {folder / "train"}});
  const std::vector<fs::path> masks = image_files(folder / "ground_truth");
  std::map<fs::path, fs::path> scans;  // by kind and name, without the extension
  for (const fs::path& file : image_files(folder / "test")) scans[file.parent_path().filename() / file.stem()] = file;

  engram::Inputs inputs;
  Pictures originals;
  Pictures truths;
  for (const fs::path& mask : masks) {
    const std::string name = mask.stem().string().substr(0, mask.stem().string().rfind("_mask"));
    const auto scan = scans.find(mask.parent_path().filename() / name);
    if (scan == scans.end()) throw engram::Error(mask.string() + " belongs to no test image");
    inputs.paths.push_back(scan->second);
    originals.push_back(read_picture(scan->second));
    truths.push_back(read_picture(mask));
  }

  const Pictures maps = pictures_of(model.run(inputs), "map");
  std::size_t stronger = 0;
  std::size_t strongest = 0;
  std::vector<Pictures> rows(3);
  for (std::size_t i = 0; i < maps.size(); ++i) {
    const cv::Mat tumour = truths[i] > 0;
    const cv::Mat other_tissue = (originals[i] > 0.1) & ~tumour;
    if (cv::mean(maps[i], tumour)[0] > cv::mean(maps[i], other_tissue)[0]) ++stronger;
    cv::Mat smooth;
    cv::GaussianBlur(maps[i], smooth, {}, maps[i].cols / 64.0);
    cv::Point peak;
    cv::minMaxLoc(smooth, nullptr, nullptr, nullptr, &peak);
    if (tumour.at<std::uint8_t>(peak) != 0) ++strongest;
    if (i % std::max<std::size_t>(maps.size() / 8, 1) != 0) continue;
    rows[0].push_back(originals[i]);
    rows[1].emplace_back(4 * maps[i]);
    rows[2].push_back(truths[i]);
  }
  return {{{"The tumour remains in the novelty",
            fmt::format("It is stronger there than in the other tissue in {} of {} scans", stronger, maps.size()),
            2 * stronger > maps.size()},
           {"What remains is the tumour",
            fmt::format("The smoothed novelty peaks inside it in {} of {} scans", strongest, maps.size()),
            2 * strongest > maps.size()}},
          sheet(rows, 128, 8),
          "Scans; their novelty, four times brighter; the marked tumours."};
}

}  // namespace experiments
