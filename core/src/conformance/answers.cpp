#include "conformance/answers.hpp"

#include <fmt/format.h>
#include <sys/mman.h>
#include <unistd.h>

#include <atomic>
#include <chrono>
#include <cmath>
#include <cstring>
#include <thread>

namespace engram::conformance {
namespace {

constexpr int threads = 4;
// A fraction may be off by this share of its array's largest value, and by this much in any case.
constexpr double relative_tolerance = 1e-3;
constexpr double absolute_tolerance = 1e-5;

double tolerance_of(const Array& array) {
  if (array.type() == Type::u8 || array.type() == Type::u16) return array.shape().rank() > 1 ? 1 : 0;  // a grey level
  if (array.type() != Type::f32 && array.type() != Type::f64) return 0;
  float largest = 0;  // with std::fmax on doubles, GCC 12 crashes for ARM64
  for (const float value : array.floats()) largest = std::max(largest, std::abs(value));
  return relative_tolerance * largest + absolute_tolerance;
}

// Empty if there is none.
std::string difference(const Array& expected, const Array& actual) {
  if (!expected || !actual) return "is given only once";
  if (expected.type() != actual.type() || expected.shape() != actual.shape()) return "differs in type or size";
  if (std::memcmp(expected.data(), actual.data(), expected.bytes()) == 0) return "";
  if (expected.type() == Type::text) return "differs";
  const double tolerance = tolerance_of(expected);
  for (Index i = 0, size = expected.size(); i < size; ++i) {
    const double a = expected.number(i);
    const double b = actual.number(i);
    if (a != b && !(std::abs(a - b) <= tolerance) && !(std::isnan(a) && std::isnan(b)))
      return fmt::format("has {:.6g} in place of {:.6g}", b, a);
  }
  return "";
}

std::string difference(const host::Item& expected, const host::Item& actual) {
  if (expected.error != actual.error)
    return "it fails only once, with: " + (actual.error.empty() ? expected.error : actual.error);
  if (!expected.error.empty()) return "";
  if (expected.samples.size() != actual.samples.size()) return "the number of samples differs.";
  for (std::size_t i = 0; i < expected.samples.size(); ++i) {
    for (const host::Item* either : {&expected, &actual}) {
      for (const auto& [name, tensor] : either->samples[i].arrays) {
        const std::string how = difference(expected.samples[i].find(name), actual.samples[i].find(name));
        if (!how.empty()) return fmt::format("'{}' {}.", name, how);
      }
    }
  }
  return "";
}

}  // namespace

Items together(Items items, const Step& step) {
  step(items);
  return items;
}

Items one_by_one(Items items, const Step& step) {
  for (std::size_t left = items.size(); left > 0; --left) step({&items[left - 1], 1});
  return items;
}

Items on_threads(Items items, const Step& step) {
  const std::size_t count = items.size();
  items.reserve(threads * count);
  for (std::size_t i = count; i < threads * count; ++i) items.push_back(items[i % count]);
  std::atomic<int> absent = threads;
  std::vector<std::jthread> workers;
  workers.reserve(threads);
  for (std::size_t thread = 0; thread < threads; ++thread) {
    workers.emplace_back([&, thread] {
      for (--absent; absent > 0;) std::this_thread::yield();
      // Each starts at another item, so that what threads share by mistake holds different values.
      for (std::size_t i = 0; i < count; ++i) step({&items[thread * count + (thread + i) % count], 1});
    });
  }
  workers.clear();
  return items;
}

void expect_same(const Items& expected, const Items& actual) {
  for (std::size_t i = 0; i < actual.size(); ++i) {
    const std::string how = difference(expected[i % expected.size()], actual[i]);
    if (!how.empty()) throw Error(actual[i].source.text() + ": " + how);
  }
}

void expect_same_every_round(const Items& expected, const std::function<Items()>& round) {
  constexpr int most_rounds = 20;
  const auto end = std::chrono::steady_clock::now() + std::chrono::milliseconds(100);
  for (int i = 0; i == 0 || (i < most_rounds && std::chrono::steady_clock::now() < end); ++i)
    expect_same(expected, round());
}

host::Tensor fenced_copy(const Array& array) {
  constexpr Index fence = Index{64} << 20;
  const Index page = sysconf(_SC_PAGESIZE);
  const Index readable = (array.bytes() / page + 1) * page;
  void* start = mmap(nullptr, readable + fence, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  if (start == MAP_FAILED) throw std::bad_alloc();
  const std::shared_ptr<void> owner(start, [size = readable + fence](void* mapped) { munmap(mapped, size); });
  if (mprotect(start, readable, PROT_READ | PROT_WRITE) != 0) throw std::bad_alloc();
  char* data = static_cast<char*>(start) + readable - array.bytes();
  std::memcpy(data, array.data(), array.bytes());
  return {Array(data, array.type(), array.shape()), owner};
}

}  // namespace engram::conformance
