// engram train, add and forget.
#include "cli/settings.hpp"
#include "cli/terminal.hpp"
#include "system/files.hpp"

#include <unistd.h>

#include <algorithm>

namespace engram::cli {
namespace {

namespace fs = std::filesystem;

struct Teaching : Command {
  std::string model_path;
  Inputs inputs;
  TrainOptions options{false, progress_line("reading")};
  Format format = Format::table;

  void declare_shared(const Arguments& arguments, bool inputs_are_required) {
    arguments.inputs(inputs, inputs_are_required);
    arguments.flag("--skip-bad", options.skip_bad, "Go on without the images that cannot be read");
    arguments.format(format);
  }

  Exit conclude(const Model& model) const {
    print_summary(model.summary(), format);
    return model.summary().number("skipped") ? Exit::some_failed : Exit::done;
  }
};

// Before the work, so that a slip of the hand costs neither time nor a file.
void check_destination(const std::string& path) {
  if (fs::is_directory(path))
    throw Error(path + ": it is a folder. Give the model's file name, such as people.engram.");
  if (fs::exists(path) && fs::path(path).extension() != ".engram" && !fs::is_empty(path)) {
    try {
      Model::load(path);
    } catch (const Error&) {
      throw Error(path + ": the file exists and is not a model, so it was not replaced. Choose another name.");
    }
  }
  fs::path folder = fs::absolute(path).parent_path();
  while (!fs::exists(folder)) folder = folder.parent_path();
  if (!fs::is_directory(folder) || access(folder.c_str(), W_OK) != 0)
    throw Error(path + ": cannot write in " + folder.string() + ".");
}

struct Train : Teaching {
  std::string pipeline_name;
  Settings settings;

  void declare(const Arguments& arguments) override {
    arguments.required("PIPELINE", pipeline_name, "", "A name from 'engram pipelines', or a .toml file");
    declare_shared(arguments, true);
    arguments.required("-o,--output", model_path, "MODEL", "The model file to write");
    settings.declare(arguments);
    arguments.examples({"engram train faces people/train -o people.engram",
                        "engram train parts parts/train/good -o parts.engram",
                        "engram train olam list.csv -o small.engram --set digitize.width=32"});
  }

  Exit run() override {
    Pipeline pipeline = Pipeline::find(pipeline_name);
    settings.apply(pipeline);
    check_destination(model_path);
    const Model model = Model::train(pipeline, inputs, options);
    model.save(model_path);
    const std::vector<std::string> labels = model.labels();
    const auto gives = [&](const char* field) { return std::ranges::count(model.fields(), field) > 0; };
    if (labels.size() == 1 && gives("nearest") && !inputs.label_by_file_name) {
      print_message("every image has the label '" + labels.front() +
                    "'. If the files are named after what they show, pass --labels filename.");
    }
    if (labels.size() > 1 && std::ranges::count(labels, "good") > 0 && gives("anomalous")) {
      print_message(
          "images outside the folder 'good' were learnt as good too. If they show defects, train without them.");
    }
    return conclude(model);
  }
};

struct Add : Teaching {
  void declare(const Arguments& arguments) override {
    arguments.required("MODEL", model_path, "", "The model to change, in place");
    declare_shared(arguments, true);
    arguments.examples({"engram add people.engram new/ana"});
  }

  Exit run() override {
    return conclude(Model::update(model_path, [&](Model& model) { model.add(inputs, options); }));
  }
};

struct Forget : Teaching {
  std::vector<std::string> labels;

  void declare(const Arguments& arguments) override {
    arguments.required("MODEL", model_path, "", "The model to change, in place");
    declare_shared(arguments, false);
    arguments.optional("--label", labels, "NAME", "Forget every image with this label");
    arguments.examples(
        {"engram forget people.engram --label ana", "engram forget parts.engram parts/train/good/007.png"});
  }

  Exit run() override {
    if (labels.empty() == inputs.paths.empty()) throw Error("say what to forget: either --label NAME, or the images.");
    return conclude(Model::update(model_path, [&](Model& model) {
      if (labels.empty())
        model.forget(inputs, options);
      else
        model.forget_labels(labels);
    }));
  }
};

}  // namespace

std::unique_ptr<Command> train_command() { return std::make_unique<Train>(); }
std::unique_ptr<Command> add_command() { return std::make_unique<Add>(); }
std::unique_ptr<Command> forget_command() { return std::make_unique<Forget>(); }

}  // namespace engram::cli
