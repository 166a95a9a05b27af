#include "runtime.hpp"

#include <engram/error.hpp>

#include <dlfcn.h>

#include <cstdlib>

namespace embed {
namespace {

// The runtime's C interface is a table of functions that only ever grows at its end. Its makers' Python package has
// the library but no header, so the entries in use are declared here, by their places in that table.
constexpr std::uint32_t api_version = 21;

template <class Result, class... Arguments>
struct Entry {
  int place;
};
template <class... Arguments>
using Fallible = Entry<void*, Arguments...>;  // returns a status, or null for success
using Release = Entry<void, void*>;

constexpr Entry<const char*, void*> get_error_message{2};
constexpr Fallible<int, const char*, void**> create_env{3};
constexpr Fallible<void*, const void*, std::size_t, void*, void**> create_session_from_array{8};
constexpr Fallible<void*, void*, const char* const*, void* const*, std::size_t, const char* const*, std::size_t, void**>
    run_session{9};
constexpr Fallible<void**> create_session_options{10};
constexpr Fallible<void*, int> set_intra_op_num_threads{24};
constexpr Fallible<void*, void*, std::size_t, const std::int64_t*, std::size_t, int, void**> create_tensor_with_data{
    49};
constexpr Fallible<void*, void**> get_tensor_mutable_data{51};
constexpr Fallible<void*, int*> get_tensor_element_type{60};
constexpr Fallible<void*, std::size_t*> get_dimensions_count{61};
constexpr Fallible<void*, std::int64_t*, std::size_t> get_dimensions{62};
constexpr Fallible<void*, void**> get_tensor_type_and_shape{65};
constexpr Fallible<int, int, void**> create_cpu_memory_info{69};
constexpr Release release_env{92}, release_status{93}, release_memory_info{94}, release_session{95}, release_value{96},
    release_type_and_shape{99}, release_session_options{100};
constexpr Fallible<void*, const char*, const char*> add_session_config_entry{130};

constexpr int log_fatal_only = 4;
constexpr int float_elements = 1;
constexpr int device_allocator = 0;
constexpr int default_memory = 0;

using Function = void (*)();

struct ApiBase {
  const Function* (*get_api)(std::uint32_t version);
};

}  // namespace

class Runtime {
 public:
  explicit Runtime(const std::filesystem::path& file) {
    // The makers' builds report their use to Microsoft unless this is set before they start.
    setenv("ORT_DISABLE_TELEMETRY", "1", 1);
    void* library = dlopen(file.c_str(), RTLD_NOW | RTLD_LOCAL);
    void* entry = library != nullptr ? dlsym(library, "OrtGetApiBase") : nullptr;
    if (entry != nullptr) table_ = reinterpret_cast<const ApiBase* (*)()>(entry)()->get_api(api_version);
    if (table_ == nullptr) {
      throw engram::Error("ONNX Runtime (" + file.string() + ") is missing or unusable. Run ./bootstrap models.");
    }
  }

  template <class Result, class... Arguments>
  Result call(Entry<Result, Arguments...> entry, std::type_identity_t<Arguments>... arguments) const {
    return reinterpret_cast<Result (*)(Arguments...)>(table_[entry.place])(arguments...);
  }

  template <class Function, class... Arguments>
  void check(Function entry, Arguments... arguments) const {
    if (const Handle status = own(call(entry, arguments...), release_status)) {
      throw engram::Error(std::string("ONNX Runtime: ") + call(get_error_message, status.get()));
    }
  }

  Handle own(void* object, Release release) const {
    return object != nullptr ? Handle(object, reinterpret_cast<void (*)(void*)>(table_[release.place])) : nullptr;
  }

  // Calls a function whose last argument receives a new object.
  template <class Function, class... Arguments>
  Handle make(Release release, Function entry, Arguments... arguments) const {
    void* object = nullptr;
    check(entry, arguments..., &object);
    return own(object, release);
  }

 private:
  const Function* table_ = nullptr;
};

Session::Session(const std::filesystem::path& library, const Subgraph& network,
                 const std::filesystem::path& weights_folder)
    : runtime_(std::make_shared<Runtime>(library)),
      environment_(runtime_->make(release_env, create_env, log_fatal_only, "engram")),
      memory_(runtime_->make(release_memory_info, create_cpu_memory_info, device_allocator, default_memory)),
      input_(network.input),
      outputs_(network.outputs) {
  const Handle options = runtime_->make(release_session_options, create_session_options);
  runtime_->check(set_intra_op_num_threads, options.get(), 1);
  runtime_->check(add_session_config_entry, options.get(), "session.model_external_initializers_file_folder_path",
                  weights_folder.c_str());
  session_ = runtime_->make(release_session, create_session_from_array, environment_.get(), network.model.data(),
                            network.model.size(), options.get());
}

std::vector<Tensor> Session::run(std::span<float> input, std::span<const std::int64_t> shape) const {
  const Handle given = runtime_->make(release_value, create_tensor_with_data, memory_.get(), input.data(),
                                      input.size_bytes(), shape.data(), shape.size(), float_elements);
  std::vector<const char*> names(outputs_.size());
  for (std::size_t i = 0; i < names.size(); ++i) names[i] = outputs_[i].c_str();
  std::vector<void*> values(names.size());
  const char* input_name = input_.c_str();
  void* input_value = given.get();
  runtime_->check(run_session, session_.get(), nullptr, &input_name, &input_value, 1U, names.data(), names.size(),
                  values.data());

  std::vector<Tensor> tensors(values.size());
  for (std::size_t i = 0; i < values.size(); ++i) tensors[i].owner = runtime_->own(values[i], release_value);
  for (std::size_t i = 0; i < values.size(); ++i) {
    const Handle info = runtime_->make(release_type_and_shape, get_tensor_type_and_shape, values[i]);
    int type = 0;
    runtime_->check(get_tensor_element_type, info.get(), &type);
    if (type != float_elements) throw engram::Error("layer '" + outputs_[i] + "' is not float32. Choose another.");
    std::size_t rank = 0;
    runtime_->check(get_dimensions_count, info.get(), &rank);
    tensors[i].shape.resize(rank);
    runtime_->check(get_dimensions, info.get(), tensors[i].shape.data(), rank);
    void* data = nullptr;
    runtime_->check(get_tensor_mutable_data, values[i], &data);
    tensors[i].values = static_cast<float*>(data);
  }
  return tensors;
}

}  // namespace embed
