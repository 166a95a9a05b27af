// What `train` says about a classifier: its leave-one-out accuracy, and the images that look mislabelled.
#pragma once

#include "leave_out.hpp"

#include <algorithm>

namespace engram::olam {

// `scores` answers each of the batch's patterns without its own image; only the rows `judged` count, and of
// those only each image's first, since the others are variants that a run would not make.
inline void report_leave_one_out(const Matrix& scores, Rows judged, const Batch& batch, const Store& report) {
  const auto sources = batch.sources();
  std::erase_if(judged, [&](Index row) { return row > 0 && sources[row] == sources[row - 1]; });
  if (judged.empty() || scores.cols() < 2) return;
  struct Suspect {
    double lead;  // of another class over the given one
    std::int32_t source, label, looks_like;
  };
  constexpr double suspicious_lead = 0.4;
  constexpr Index most_suspects = 20;

  const auto labels = batch.labels();
  std::vector<Suspect> suspects;
  double right = 0;
  for (const Index row : judged) {
    Index best = 0;
    const double lead = scores.row(row).maxCoeff(&best) - scores(row, labels[row]);
    right += static_cast<double>(best == labels[row]);
    if (lead > suspicious_lead) {
      suspects.push_back({lead, sources[row], labels[row], static_cast<std::int32_t>(best)});
    }
  }
  report.put_value("leave_one_out_accuracy", right / static_cast<double>(judged.size()));
  report.put_value<Index>("leave_one_out_patterns", std::ssize(judged));
  if (suspects.empty()) return;

  std::ranges::stable_sort(suspects, std::greater(), &Suspect::lead);
  suspects.resize(std::min(std::ssize(suspects), most_suspects));
  const auto column = [&](const char* name, Type type, std::int32_t Suspect::*member) {
    std::ranges::transform(suspects, report.put<std::int32_t>(name, {std::ssize(suspects)}, type).begin(), member);
  };
  column("maybe_mislabelled.path", Type::source, &Suspect::source);
  column("maybe_mislabelled.label", Type::label, &Suspect::label);
  column("maybe_mislabelled.looks_like", Type::label, &Suspect::looks_like);
}

}  // namespace engram::olam
