#include "host/services.hpp"

#include "host/schema.hpp"
#include "inputs/loaders.hpp"
#include "numerics/numerics.hpp"
#include "system/memory.hpp"
#include "system/text.hpp"
#include "system/threads.hpp"

#include <engram/sdk/host.hpp>

namespace engram::host {
namespace {

thread_local std::string last_failure;

// No exception may cross into a plugin.
template <class Function>
engram_status serve(const Function& function) noexcept {
  return detail::guarded(function, &services());
}

const CallServices& services_of(const engram_call* call) { return *static_cast<const CallServices*>(call->host_data); }

void bind_stores(engram_host& table) {
  table.get = [](const Store* store, const char* name, engram_array* array) {
    return serve([&] { *array = store->find(name).raw(); });
  };
  table.put = [](Store* store, const char* name, engram_array* array) {
    return serve([&] {
      if (array->type < 0 || array->type >= ENGRAM_TYPE_COUNT || array->rank < 0) throw Error("unknown kind of array");
      Tensor tensor = Tensor::zeros(Array(*array).type(), Array(*array).shape());
      *array = tensor.view.raw();
      store->set(name, std::move(tensor));
    });
  };
  table.edit = [](Store* store, const char* name, engram_array* array) {
    return serve([&] { *array = store->edit(name).raw(); });
  };
  table.share = [](Store* store, const char* name, const Store* from, const char* from_name) {
    return serve([&] {
      if (!from->find(from_name)) throw Error(std::string("there is no array named '") + from_name + "'");
      store->set(name, *from->tensor(from_name));
    });
  };
  table.remove = [](Store* store, const char* name) { store->remove(name); };
  table.fork = [](Store* sample, Store** copy) {
    return serve([&] {
      *copy = sample->forks.emplace_back(std::make_shared<Store>()).get();
      (*copy)->arrays = sample->arrays;
    });
  };
  table.drop = [](Store* sample) { sample->dropped = true; };
}

void bind_surroundings(engram_host& table) {
  table.parallel_for = [](Index count, engram_status (*body)(void*, Index), void* context) {
    return serve([&] {
      host::parallel_for(count, [&](Index index) {
        if (body(context, index) != 0) throw Error(last_failure);
      });
    });
  };
  table.require_memory = [](double bytes) { return serve([&] { host::require_memory(bytes); }); };
  table.load_image = [](const char* path, Store* into) {
    return serve([&] {
      for (const auto& [name, tensor] : load_image(path).arrays) into->set(name, tensor);
    });
  };
  table.data_folder = [] { return host::data_folder().c_str(); };
  table.source_path = [](const engram_call* call, std::int32_t source) {
    return services_of(call).source_path(source);
  };
  table.output_path = [](const engram_call* call, Store* sample, const char* output, const char* group,
                         const char* extension, const char** path) {
    return serve([&] {
      if (!services_of(call).output_path) throw Error("files are written only when there is an output folder (-o).");
      const std::string name = std::string("files.") + output;
      // With its terminator, so that the plugin can be given the stored text.
      const std::string chosen = services_of(call).output_path(*sample, output, group, extension) + '\0';
      sample->set_text(name, chosen);
      *path = static_cast<const char*>(sample->find(name).data());
    });
  };
}

void bind_numerics(engram_host& table) {
  using Raw = const engram_matrix*;
  table.multiply = [](Raw a, Raw b, Raw c, double alpha, double beta) {
    return serve([&] { numerics::multiply(View(*a), View(*b), View(*c), alpha, beta); });
  };
  table.cholesky = [](Raw gram, std::int32_t* definite) {
    return serve([&] { *definite = numerics::cholesky(View(*gram)) ? 1 : 0; });
  };
  table.solve_triangular = [](Raw lower, Raw right) {
    return serve([&] { numerics::solve_triangular(View(*lower), View(*right)); });
  };
  table.eigenvectors = [](Raw gram, Raw vectors, double* values) {
    return serve([&] { numerics::eigenvectors(View(*gram), View(*vectors), values); });
  };
  table.whiten = [](Raw gram, double ridge, Index* rank) {
    return serve([&] { *rank = numerics::whiten(View(*gram), ridge, *rank); });
  };
}

}  // namespace

const engram_host& services() {
  static const engram_host services = [] {
    engram_host table{};
    table.size = sizeof table;
    table.fail = [](const char* reason) { last_failure = reason; };
    table.failure = [] { return last_failure.empty() ? "it failed without giving a reason" : last_failure.c_str(); };
    table.note = [](const char* message) { host::note(message); };
    table.option = [](engram_schema* schema, engram_option* option) { schema->declare(*option); };
    table.port = [](engram_schema* schema, std::int32_t kind, const char* name, const char* help) {
      schema->ports.push_back({kind, name, help});
    };
    bind_stores(table);
    bind_surroundings(table);
    bind_numerics(table);
    return table;
  }();
  return services;
}

}  // namespace engram::host
