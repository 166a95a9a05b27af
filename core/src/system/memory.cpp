#include "system/memory.hpp"

#include "system/text.hpp"

#include <engram/error.hpp>

#include <sys/mman.h>
#include <sys/resource.h>
#include <unistd.h>

#include <algorithm>
#include <cstdint>
#include <cstdlib>
#include <fstream>
#include <limits>

namespace engram::host {
namespace {

constexpr double unlimited = std::numeric_limits<double>::infinity();
constexpr double worth_checking = 32 << 20;
using Word = std::uint64_t;
constexpr std::size_t small_array = 4096;
constexpr std::size_t huge_page = std::size_t{2} << 20;

// The number after `key` in a file of the kernel's, or its first number if the key is empty.
double kernel_figure(const char* path, const std::string& key, double otherwise) {
  std::ifstream file(path);
  for (std::string word; word != key && file >> word;) {
  }
  double figure = 0;
  return file >> figure ? figure : otherwise;
}

double available_memory() {
  const auto own = [](const char* key) { return 1024 * kernel_figure("/proc/self/status", key, 0); };
  double available = 1024 * kernel_figure("/proc/meminfo", "MemAvailable:", unlimited);
  available = std::min(available, kernel_figure("/sys/fs/cgroup/memory.max", "", unlimited) - own("RssAnon:"));
  for (const auto& [resource, used] : {std::pair{RLIMIT_AS, "VmSize:"}, {RLIMIT_DATA, "VmData:"}}) {
    rlimit limit{};
    if (getrlimit(resource, &limit) == 0 && limit.rlim_cur != RLIM_INFINITY) {
      available = std::min(available, static_cast<double>(limit.rlim_cur) - own(used));
    }
  }
  return std::max(available, 0.0);
}

}  // namespace

void require_memory(double bytes) {
  if (bytes < worth_checking) return;
  const double available = available_memory();
  if (bytes <= available) return;
  throw Error("this needs " + size_text(bytes) + " of memory and " + size_text(available) + " is free.");
}

bool is_about_memory(std::string_view error) {
  return error.find(" of memory and ") != std::string_view::npos || error.ends_with("not enough memory");
}

std::shared_ptr<void> allocate_zeros(double bytes) {
  require_memory(bytes);
  const auto size = std::max<std::size_t>(static_cast<std::size_t>(bytes), 1);
  // One allocation instead of two, which counts when there are many small images.
  if (size <= small_array) return std::make_shared<Word[]>((size + sizeof(Word) - 1) / sizeof(Word));
  std::shared_ptr<void> memory(std::calloc(size, 1), std::free);
  if (!memory) throw std::bad_alloc();
  // Huge pages make the first touch of a large array several times cheaper.
  void* aligned = memory.get();
  std::size_t rest = size;
  if (std::align(huge_page, huge_page, aligned, rest) != nullptr)
    madvise(aligned, rest & ~(huge_page - 1), MADV_HUGEPAGE);
  return memory;
}

}  // namespace engram::host
