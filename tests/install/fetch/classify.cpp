// classify FOLDER IMAGE: prints the name of the person in the image.
#include <engram/engram.hpp>

#include <iostream>

int main(int argc, char** argv) {
  if (argc != 3) return 2;
  const auto model = engram::Model::train(engram::Pipeline::find("faces"), {.paths = {argv[1]}});
  std::cout << model.run({.paths = {argv[2]}}).at(0).text("label").value_or("") << '\n';
}
