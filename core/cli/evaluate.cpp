// engram evaluate.
#include "cli/settings.hpp"
#include "cli/terminal.hpp"

#include <engram/evaluate.hpp>

#include <algorithm>
#include <filesystem>

namespace engram::cli {
namespace {

struct Evaluate : Command {
  std::string subject;
  Inputs inputs;
  int folds = 0;
  EvaluateOptions options;
  Outputs outputs;
  Settings settings;
  Format format = Format::table;

  void declare(const Arguments& arguments) override {
    arguments.required("MODEL", subject, "", "A trained model or, with --folds, a pipeline");
    arguments.inputs(inputs);
    arguments.optional("--folds", folds, 2, "Cross-validate: answer each of N parts after training on the others");
    arguments.optional("--damage", options.damage, "KIND[:AMOUNT]",
                       "Damage the images first: block, bottom, pixels, noise, blur or shrink");
    arguments.optional("--mask", inputs.mask, "FILE_OR_DIR",
                       "Pixels to hide (non-zero): one mask for all, or one each");
    arguments.flag("--blind", options.blind, "Do not tell the model which pixels were hidden");
    outputs.declare(arguments);
    settings.declare(arguments);
    arguments.format(format);
    arguments.examples({"engram evaluate people.engram people/test --report people.html",
                        "engram evaluate faces people --folds 5",
                        "engram evaluate restore.engram people/test --damage block:0.25",
                        "engram evaluate parts.engram parts    (a folder in the MVTec layout)"});
  }

  Record of_model() const {
    if (!std::filesystem::is_regular_file(subject) ? std::ranges::count(Pipeline::installed(), subject) > 0
                                                   : subject.ends_with(".toml")) {
      throw Error(subject + " is a pipeline. Train a model with it first, or pass --folds 5 to cross-validate it.");
    }
    Model model = Model::load(subject);
    settings.apply(model);
    return evaluate(model, inputs, options);
  }

  Record of_pipeline() const {
    if (subject.ends_with(".engram"))
      throw Error(subject + " is a model, but --folds trains its own. Name a pipeline.");
    Pipeline pipeline = Pipeline::find(subject);
    settings.apply(pipeline);
    return cross_validate(pipeline, inputs, folds, options);
  }

  Exit run() override {
    options.run = outputs.options();
    const Record figures = folds > 0 ? of_pipeline() : of_model();
    print_summary(figures, format);
    return figures.number("failed") > 0 ? Exit::some_failed : Exit::done;
  }
};

}  // namespace

std::unique_ptr<Command> evaluate_command() { return std::make_unique<Evaluate>(); }

}  // namespace engram::cli
