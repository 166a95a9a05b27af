// Decodes a listing in parallel, in bounded batches that keep its order.
#pragma once

#include "inputs/item.hpp"
#include "inputs/listing.hpp"
#include "inputs/loaders.hpp"
#include "inputs/masks.hpp"

#include <deque>
#include <utility>

namespace engram::host {

class Reader {
 public:
  static constexpr Index usual_batch = 4096;
  using Step = std::function<void(Item&)>;

  Reader(const Listing& listing, const Loaders& loaders, Progress progress);

  // Up to `most` items, each with one sample and then passed to `step` on the thread that decoded it. The batch ends
  // early once its samples are large. Empty at the end.
  std::vector<Item> next(const Step& step, Index most = usual_batch);
  // Takes back a finished batch. Each item is freed just before its successor is made, by the same thread, which keeps
  // the allocator on its fast path when there are many small images.
  void recycle(std::vector<Item>& items) { spent_ = std::exchange(items, {}); }
  // About how many items the whole listing has, from the files opened so far.
  Index expected_items() const;

 private:
  // A file's one item, or an open file with items still to read.
  struct Opened {
    Index position = 0;
    std::optional<Item> item;
    std::shared_ptr<ImageFile> file;
    Index next = 0;
    bool stepped = false;  // the item was read ahead by a call that had a step
  };

  void open_more(const Step& step, Index most);
  Opened open(Index position, const Step& step) const;
  Item read(const Entry& entry, Index position, const ImageFile* file, Index index, const Step& step) const;
  bool wanted(Index position, Index index) const { return !listing_.wanted || listing_.wanted(position, index); }

  const Listing& listing_;
  const Loaders& loaders_;
  Masks masks_;
  Companions responses_;
  Progress progress_;
  std::deque<Opened> opened_;
  std::vector<Item> spent_;
  Index position_ = 0;
  Index items_seen_ = 0;
};

}  // namespace engram::host
