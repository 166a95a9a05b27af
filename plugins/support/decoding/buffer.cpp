#include "support/decoding/buffer.hpp"

#include <engram/sdk/host.hpp>

#include <sys/mman.h>

namespace engram {

namespace {
constexpr Index huge_page = Index{2} << 20;
}

Buffer::Buffer(Index size) : size_(size) {
  constexpr Index worth_checking = Index{64} << 20;
  if (size >= worth_checking) require_memory(static_cast<double>(size));
  const Index whole_pages = (size + huge_page - 1) / huge_page * huge_page;
  const bool large = size >= huge_page;
  data_.reset(static_cast<std::uint8_t*>(large ? std::aligned_alloc(huge_page, whole_pages) : std::malloc(size + 1)));
  if (!data_) throw std::bad_alloc();
  if (large) madvise(data(), whole_pages, MADV_HUGEPAGE);
}

void Buffer::populate(const std::atomic<bool>& stop) const {
  for (Index at = 0; at + huge_page <= std::ssize(*this) && !stop; at += huge_page)
    madvise(data() + at, huge_page, MADV_POPULATE_WRITE);
}

}  // namespace engram
