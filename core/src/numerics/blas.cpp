#include "numerics/blas.hpp"

#include <dlfcn.h>
#include <dnnl.h>

#include <algorithm>
#include <boost/dll/shared_library.hpp>
#include <mutex>
#include <vector>

namespace engram::host::blas {
namespace {

using boost::dll::shared_library;

// Both libraries are opened at first use, since that takes milliseconds which many runs need not spend.
const shared_library* open_for_good(const std::string& name) {
  return new shared_library(name, boost::dll::load_mode::search_system_folders);
}

const shared_library& openblas() {
  static const shared_library& library = *open_for_good("libopenblas.so.0");
  static std::once_flag serial;
  std::call_once(serial, [] { library.get<void(int)>("openblas_set_num_threads")(1); });
  return library;
}

const shared_library& onednn() {
  static const shared_library& library = *open_for_good("libdnnl.so." + std::to_string(DNNL_VERSION_MAJOR));
  return library;
}

// Fortran takes every argument by address, and reads a row-major matrix as its transpose.
template <class T>
auto by_address(const T& argument) {
  if constexpr (std::is_pointer_v<T>)
    return argument;
  else
    return &argument;
}

template <class... Arguments>
void fortran(const char* routine, const Arguments&... arguments) {
  openblas().get<void(decltype(by_address(arguments))...)>(routine)(by_address(arguments)...);
}

int rows(const View& view) { return static_cast<int>(view.rows()); }
int cols(const View& view) { return static_cast<int>(view.cols()); }
int stride(const View& view) { return static_cast<int>(std::max<Index>(view.raw().stride, 1)); }
char operation(const View& view) { return view.transposed() ? 'T' : 'N'; }

// Keeps oneDNN on the calling thread. Its OpenMP runtime need not be this compiler's, so it is looked up.
template <class Product>
void run_onednn(const Product& product) {
  static const auto get_threads = reinterpret_cast<int (*)()>(dlsym(onednn().native(), "omp_get_max_threads"));
  static const auto set_threads = reinterpret_cast<void (*)(int)>(dlsym(onednn().native(), "omp_set_num_threads"));
  const int before = get_threads != nullptr ? get_threads() : 1;
  if (before != 1) set_threads(1);
  const dnnl_status_t status = product();
  if (before != 1) set_threads(before);
  if (status == dnnl_out_of_memory) throw std::bad_alloc();
  if (status != dnnl_success) throw Error("oneDNN could not compute a product");
}

// oneDNN generates all its 8-bit kernels at the first product.
void start_integer_gemm() {
  constexpr Index side = 16;
  std::array<std::uint8_t, side * side> a{};
  std::array<std::int8_t, side * side> b{};
  std::array<std::int32_t, side * side> c{};
  if (has_exact_integer_gemm())
    integer_gemm({a.data(), side, side}, 0, {b.data(), side, side}, 0, {c.data(), side, side});
}

template <auto Start>
void try_to_start() noexcept {
  try {
    Start();
  } catch (...) {  // NOLINT(bugprone-empty-catch): the product that needs the library fails again, and says why
  }
}

}  // namespace

Chores start_early() { return Chores({try_to_start<openblas>, try_to_start<start_integer_gemm>}); }

void gemm(const View& a, const View& b, const View& c, double alpha, double beta) {
  if (c.type() == Type::f64) {
    fortran("dgemm_", operation(b), operation(a), cols(c), rows(c), cols(a), alpha, data<double>(b), stride(b),
            data<double>(a), stride(a), beta, data<double>(c), stride(c));
    return;
  }
  static const auto product = &onednn().get<decltype(dnnl_sgemm)>("dnnl_sgemm");
  run_onednn([&] {
    return product(operation(a), operation(b), rows(c), cols(c), cols(a), static_cast<float>(alpha), data<float>(a),
                   stride(a), data<float>(b), stride(b), static_cast<float>(beta), data<float>(c), stride(c));
  });
}

bool has_exact_integer_gemm() {
  static const bool exact = [] {
    const auto isa = onednn().get<decltype(dnnl_get_effective_cpu_isa)>("dnnl_get_effective_cpu_isa")();
    const auto has = [isa](int set) { return (isa & set) == set; };
    return has(dnnl_cpu_isa_avx512_core_vnni) || has(dnnl_cpu_isa_avx2_vnni);
  }();
  return exact;
}

void integer_gemm(const View& a, std::uint8_t a_zero, const View& b, std::int8_t b_zero, const View& c) {
  const std::int32_t c_zero = 0;
  static const auto product = &onednn().get<decltype(dnnl_gemm_u8s8s32)>("dnnl_gemm_u8s8s32");
  run_onednn([&] {
    return product(operation(a), operation(b), 'F', rows(c), cols(c), cols(a), 1, data<std::uint8_t>(a), stride(a),
                   a_zero, data<std::int8_t>(b), stride(b), b_zero, 0, data<std::int32_t>(c), stride(c), &c_zero);
  });
}

bool cholesky(const View& gram) {
  int status = 0;
  fortran("dpotrf_", 'U', rows(gram), data<double>(gram), stride(gram), &status);
  return status == 0;
}

Index pivoted_cholesky(const View& gram, std::span<int> order, double tolerance) {
  std::vector<double> work(2 * order.size());
  int rank = 0;
  int status = 0;
  fortran("dpstrf_", 'U', rows(gram), data<double>(gram), stride(gram), order.data(), &rank, tolerance, work.data(),
          &status, std::size_t{1});
  for (int& position : order) --position;
  return rank;
}

void solve_triangular(const View& lower, const View& right) {
  const View stored = right.transposed() ? right.t() : right;
  fortran("dtrsm_", right.transposed() ? 'L' : 'R', 'U', operation(right.transposed() ? lower.t() : lower), 'N',
          cols(stored), rows(stored), 1.0, data<double>(lower), stride(lower), data<double>(stored), stride(stored));
}

void eigenvectors(const View& gram, const View& vectors, double* values) {
  constexpr std::size_t work_per_row = 96;  // room for the blocked reduction
  const int n = rows(gram);
  std::vector<double> all_values(n);
  std::vector<double> work(work_per_row * n);
  std::vector<int> integer_work(std::size_t{10} * n);
  std::vector<int> support(std::size_t{2} * n);
  int found = 0;
  int status = 0;
  fortran("dsyevr_", 'V', 'I', 'U', n, data<double>(gram), stride(gram), 0.0, 0.0, n - rows(vectors) + 1, n, 0.0,
          &found, all_values.data(), data<double>(vectors), stride(vectors), support.data(), work.data(),
          static_cast<int>(work.size()), integer_work.data(), static_cast<int>(integer_work.size()), &status,
          std::size_t{1}, std::size_t{1}, std::size_t{1});
  if (status != 0 || found != rows(vectors)) throw Error("the eigenvalues did not converge");
  std::copy_n(all_values.begin(), found, values);
}

}  // namespace engram::host::blas
