// Trains on cv::Mats, saves the model, loads it again and names the faces in more cv::Mats.
#include <engram/opencv.hpp>

#include <opencv2/imgcodecs.hpp>

#include <filesystem>
#include <iostream>

int main(int argc, char** argv) try {
  if (argc < 4) throw engram::Error("usage: name-faces FOLDER_OF_PEOPLE MODEL FACE...");
  std::vector<std::string> files;
  cv::glob(argv[1], files, true);

  engram::Inputs people;
  for (const std::filesystem::path file : files)
    people.images.push_back(engram::from_mat(cv::imread(file.string()), file.parent_path().filename()));
  engram::Model::train(engram::Pipeline::find("faces"), people).save(argv[2]);

  const engram::Model model = engram::Model::load(argv[2]);
  for (const char* file : std::span(argv, argc).subspan(3)) {
    const engram::Record face = model.run(engram::from_mats({cv::imread(file)})).front();
    if (const auto error = face.text("error")) throw engram::Error(*error);
    std::cout << file << ' ' << face.text("label").value_or("(a stranger)") << ' ' << *face.number("confidence")
              << '\n';
  }
} catch (const std::exception& error) {
  std::cerr << "name-faces: " << error.what() << '\n';
  return 2;
}
