// One configured instance of a plugin.
#pragma once

#include "arrays/store.hpp"
#include "host/schema.hpp"

namespace engram::host {

class Stage {
 public:
  // Opens the plugin and checks the options. Files named in options are looked for in `folder` first.
  explicit Stage(const StageSpec& spec, const std::string& folder = "");

  const engram_plugin& plugin() const { return *plugin_; }
  void* self() const { return self_.get(); }
  std::string name() const { return plugin_->name; }
  int kind() const { return plugin_->kind; }
  const engram_schema& schema() const { return schema_; }
  // Every option at its present value, with what learning has resolved.
  StageSpec spec() const;

  // Throws the plugin's reason, with its name, unless the status is success.
  void check(engram_status status) const;

  Store state;
  mutable bool prepared = false;

 private:
  engram_schema describe(const StageSpec* given, const std::string& folder) const;

  const engram_plugin* plugin_;
  std::unique_ptr<void, void (*)(void*)> self_;
  engram_schema schema_;
};

}  // namespace engram::host
