// The missing pixels of a batch, for memories that solve on the known ones.
#pragma once

#include <engram/memory.hpp>

#include <algorithm>
#include <memory>
#include <mutex>

namespace engram {

// One byte for each pixel of a key, non-zero where it is missing. Empty if the key is whole.
inline std::span<const std::uint8_t> gap_of(const Batch& batch, Index row) {
  if (!batch.has("missing")) return {};
  const auto gap = batch.get("missing")[row].values<std::uint8_t>();
  if (std::memchr(gap.data(), 0, gap.size()) == nullptr)
    throw Error("at the size of the stored patterns, the mask hides every pixel. Hide less, or train on larger ones.");
  std::uint8_t any = 0;
  for (const std::uint8_t pixel : gap) any |= pixel;
  return any != 0 ? gap : gap.first(0);
}

// The end of the run of keys, from `first` on, that have the same gap and so can share a factorisation.
inline Index end_of_same_gap(const Batch& batch, Index first) {
  const auto gap = gap_of(batch, first);
  Index end = first + 1;
  while (end < batch.size() && std::ranges::equal(gap, gap_of(batch, end))) ++end;
  return end;
}

// Keeps what was derived from the latest gap, so that the batches of a run with one mask share it. Thread-safe.
template <class Solver>
class LatestSolver {
 public:
  template <class Make>
  std::shared_ptr<const Solver> get(std::span<const std::uint8_t> gap, const Make& make) const {
    std::unique_lock latest_lock(mutex_);
    if (!latest_ || !std::ranges::equal(latest_->gap, gap)) {
      latest_ = std::make_shared<Entry>();
      latest_->gap.assign(gap.begin(), gap.end());
    }
    const std::shared_ptr<Entry> entry = latest_;
    latest_lock.unlock();
    const std::scoped_lock entry_lock(entry->mutex);
    if (!entry->solver) entry->solver = make();
    return entry->solver;
  }
  void clear() { latest_.reset(); }

 private:
  struct Entry {
    std::vector<std::uint8_t> gap;
    std::mutex mutex;
    std::shared_ptr<const Solver> solver;
  };
  mutable std::mutex mutex_;
  mutable std::shared_ptr<Entry> latest_;
};

}  // namespace engram
