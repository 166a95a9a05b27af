// The truth is the image that a list pairs with the input, or else the input before it was damaged.
#include "evaluate/judge.hpp"
#include "evaluate/similarity.hpp"

#include <algorithm>

namespace engram::host {
namespace {

// Of the values that are defined.
struct Mean {
  double sum = 0;
  Index count = 0;

  void add(double value) {
    if (std::isnan(value)) return;
    sum += value;
    ++count;
  }
  Json json() const { return count > 0 ? Json(sum / static_cast<double>(count)) : Json(); }
};

class ReconstructionJudge : public Judge {
 public:
  std::vector<std::string> fields() const override { return {"psnr", "gap_psnr", "ssim"}; }

  void examine(const ModelData& /*model*/, Item& item) const override {
    Store& sample = item.samples.front();
    const Array result = sample.find("reconstruction");
    if (!result) throw Error("the pipeline gave no reconstruction of it.");
    const Similarity similarity = compare(sample.find("true_image"), sample.find("range"), result, sample.find("gap"));
    set_value(sample, "psnr", similarity.psnr);
    set_value(sample, "gap_psnr", similarity.gap_psnr);
    set_value(sample, "ssim", similarity.ssim);
  }

  void count(const ModelData& /*model*/, const Item& item) override {
    const Store& sample = item.samples.front();
    const double psnr = number_in(sample, "psnr");
    psnr_.add(psnr);
    gap_psnr_.add(number_in(sample, "gap_psnr"));
    ssim_.add(number_in(sample, "ssim"));
    worst_psnr_ = std::fmin(worst_psnr_, psnr);
    restored_ += psnr >= restored_psnr ? 1 : 0;
  }

  void add_figures(Json& summary) const override {
    summary["job"] = "reconstruction";
    summary["psnr"] = psnr_.json();
    summary["gap_psnr"] = gap_psnr_.json();
    summary["worst_psnr"] = figure(worst_psnr_);
    summary["ssim"] = ssim_.json();
    summary["restored"] = share(restored_, psnr_.count);
  }

 private:
  static constexpr double restored_psnr = 40;

  Mean psnr_;
  Mean gap_psnr_;
  Mean ssim_;
  double worst_psnr_ = std::nan("");
  Index restored_ = 0;
};

}  // namespace

std::unique_ptr<Judge> reconstruction_judge() { return std::make_unique<ReconstructionJudge>(); }

}  // namespace engram::host
