// engram info and engram pipelines.
#include "cli/command.hpp"
#include "cli/terminal.hpp"
#include "model/record_data.hpp"
#include "system/text.hpp"

#include <fmt/format.h>

namespace engram::cli {
namespace {

void print_matrix(const Record& record, Format format) {
  if (format == Format::jsonl) {
    Printer(format).print(record);
    return;
  }
  const Array matrix = record.array("matrix");
  for (Index row = 0; row < matrix.rows(); ++row) {
    std::vector<std::string> cells;
    for (Index col = 0; col < matrix.cols(); ++col) {
      const double entry = matrix[row].number(col);
      cells.push_back(format == Format::csv ? fmt::format("{}", entry) : fmt::format("{:10.4g}", entry));
    }
    print_results(host::joined(cells, format == Format::csv ? "," : " ") + '\n');
  }
}

struct Info : Command {
  std::string model_path;
  std::string folder;
  bool pipeline = false;
  bool matrix = false;
  Format format = Format::table;

  void declare(const Arguments& arguments) override {
    arguments.required("MODEL", model_path, "", "A trained model");
    arguments.flag("--pipeline", pipeline, "Print the resolved pipeline, which train accepts");
    arguments.flag("--matrix", matrix, "Print the matrix M of a small memory");
    arguments.optional("-o,--output", folder, "DIR", "Draw what the memory holds, under this folder");
    arguments.format(format);
    arguments.examples(
        {"engram info people.engram --pipeline > resolved.toml", "engram info letters.engram --matrix --format csv"});
  }

  Exit run() override {
    const Model model = Model::load(model_path);
    if (pipeline)
      print_results(model.pipeline().toml());
    else if (matrix)
      print_matrix(model.matrix(), format);
    else
      print_summary(model.info(), format);
    if (!folder.empty()) print_message(fmt::format("drew {} pictures under {}", model.draw(folder).size(), folder));
    return Exit::done;
  }
};

struct Pipelines : Command {
  Format format = Format::table;

  void declare(const Arguments& arguments) override {
    arguments.format(format);
    arguments.examples({"engram pipelines --format jsonl"});
  }

  Exit run() override {
    Printer printer(format);
    for (const std::string& name : Pipeline::installed()) {
      const Pipeline pipeline = Pipeline::find(name);
      host::Json fields{{"name", name}, {"description", pipeline.description}};
      if (format != Format::table) fields["file"] = pipeline.file;
      printer.print(host::make_record(fields));
    }
    printer.flush();
    return Exit::done;
  }
};

}  // namespace

std::unique_ptr<Command> info_command() { return std::make_unique<Info>(); }
std::unique_ptr<Command> pipelines_command() { return std::make_unique<Pipelines>(); }

}  // namespace engram::cli
