#include "inputs/reader.hpp"

#include "inputs/intake.hpp"
#include "system/threads.hpp"
#include "system/unicode.hpp"

#include <atomic>
#include <thread>

namespace engram::host {
namespace {

constexpr Index batch_bytes = Index{48} << 20;

// Runs task(0), task(1), ... in parallel until the bytes that they return fill a batch. Returns how many ran.
Index fill_batch(Index count, const std::function<Index(Index)>& task) {
  std::atomic<Index> next = 0;
  std::atomic<Index> bytes = 0;
  // Tiny tasks are taken several at a time, so that the threads do not contend for the counters.
  constexpr Index tiny_task_bytes = 4096;
  constexpr Index tiny_tasks_at_once = 16;
  parallel_for(std::min<Index>(count, thread_count()), [&](Index /*thread*/) {
    for (Index taken = 1; bytes < batch_bytes;) {
      const Index first = next.fetch_add(taken);
      if (first >= count) return;
      Index made = 0;
      for (Index i = first; i < std::min(count, first + taken); ++i) made += task(i);
      bytes += made;
      taken = made > 0 && made < taken * tiny_task_bytes && count >= Reader::usual_batch ? tiny_tasks_at_once : 1;
    }
  });
  return std::min(count, next.load());
}

Store sample_in_memory(const Array& pixels, const Array& mask) {
  Store sample;
  sample.set_copy("image", pixels);
  if (mask) sample.set_copy("mask", mask);
  canonicalise(sample);
  return sample;
}

// A response travels without its `range`.
Tensor with_white_as_one(const Store& sample) {
  const Tensor& image = *sample.tensor("image");
  const Array range = sample.find("range");
  if (!range || image.view.type() != Type::f32) return image;
  Tensor scaled = Tensor::copy_of(image.view);
  const double black = range.number(0);
  const double span = range.number(1) - black;
  for (float& value : std::span(scaled.writable<float>(), image.view.size()))
    value = static_cast<float>((value - black) / span);
  return scaled;
}

Index id_of(const Store& sample) {
  std::uint64_t hash = 0;
  for (const char* name : {"image", "mask", "response"}) {
    if (const Array array = sample.find(name)) hash = hash_of(array.data(), array.bytes(), hash + array.width());
  }
  return static_cast<Index>(hash);
}

}  // namespace

Reader::Reader(const Listing& listing, const Loaders& loaders, Progress progress)
    : listing_(listing), loaders_(loaders), masks_(listing.inputs().mask), progress_(std::move(progress)) {}

Item Reader::read(const Entry& entry, Index position, const ImageFile* file, Index index, const Step& step) const {
  Item item{{entry.path, entry.name, std::nullopt, composed(entry.label), position, 0}, {}, ""};
  if (file != nullptr && file->count() > 1) {
    item.source.index = index;
    item.source.images_in_file = file->count();
  }
  item.attempt([&] {
    if (entry.lacks_label) throw Error("the list gives it no label. Fill in its row.");
    Store& sample = item.samples.emplace_back();
    if (file != nullptr)
      file->read(index, sample);
    else
      sample = sample_in_memory(entry.image->pixels, entry.image->mask);

    if (const Array label = sample.find("given_label"); label && !entry.label_is_final)
      item.source.label = composed(label.text());
    if (!entry.response.empty())
      sample.set("response", with_white_as_one(responses_.load(entry.response, item.source)));
    if (file == nullptr && entry.image->response)
      sample.set("response", *sample_in_memory(entry.image->response, {}).tensor("image"));
    masks_.apply(item.source, sample);
    item.source.id = id_of(sample);
    sample.set("key", *sample.tensor("image"));
    if (step) step(item);
  });
  if (!item.error.empty()) item.samples.clear();
  return item;
}

Reader::Opened Reader::open(Index position, const Step& step) const {
  const Entry entry = listing_[position];
  Opened opened{position, std::nullopt, nullptr, 0, step != nullptr};
  if (entry.image == nullptr) {
    Item failed{{entry.path, entry.name, std::nullopt, composed(entry.label), position, 0}, {}, ""};
    failed.attempt([&] { opened.file = loaders_.open(entry.path, entry.asked_for); });
    if (!failed.error.empty() && wanted(position, 0)) opened.item = std::move(failed);
    if (!opened.file || opened.file->count() != 1) return opened;
  }
  if (wanted(position, 0)) opened.item = read(entry, position, opened.file.get(), 0, step);
  opened.file.reset();
  return opened;
}

void Reader::open_more(const Step& step, Index most) {
  spent_ = {};
  std::vector<Opened> batch(std::min(most, listing_.size() - position_));
  const auto caller = std::this_thread::get_id();
  batch.resize(fill_batch(std::ssize(batch), [&](Index i) {
    batch[i] = open(position_ + i, step);
    if (progress_ && std::this_thread::get_id() == caller) progress_(position_ + i, listing_.size());
    // A file of many images may be large once open, so it ends the batch.
    if (batch[i].file && batch[i].file->count() > 1) return batch_bytes;
    return batch[i].item ? batch[i].item->bytes() : 0;
  }));
  position_ += std::ssize(batch);
  for (Opened& opened : batch) {
    items_seen_ += opened.file ? opened.file->count() : Index{opened.item.has_value()};
    opened_.push_back(std::move(opened));
  }
}

std::vector<Item> Reader::next(const Step& step, Index most) {
  std::vector<Item> items;
  while (items.empty() && (!opened_.empty() || position_ < listing_.size())) {
    if (opened_.empty()) open_more(step, most);
    for (; !opened_.empty() && !opened_.front().file; opened_.pop_front()) {
      auto& item = opened_.front().item;
      if (!item) continue;
      if (step && !opened_.front().stepped) item->attempt([&] { step(*item); });
      items.push_back(std::move(*item));
    }
    if (!items.empty() || opened_.empty()) continue;

    Opened& many = opened_.front();
    const Entry entry = listing_[many.position];
    items.swap(spent_);
    items.resize(std::min(most, many.file->count() - many.next));
    items.resize(fill_batch(std::ssize(items), [&](Index i) {
      std::exchange(items[i], {});  // unlike assignment, this frees the strings too
      if (wanted(many.position, many.next + i))
        items[i] = read(entry, many.position, many.file.get(), many.next + i, step);
      return items[i].bytes();
    }));
    many.next += std::ssize(items);
    std::erase_if(items, [](const Item& item) { return item.source.path.empty(); });
    if (progress_) progress_(many.next, many.file->count());
    if (many.next == many.file->count()) opened_.pop_front();
  }
  return items;
}

Index Reader::expected_items() const { return items_seen_ + listing_.size() - position_; }

}  // namespace engram::host
