// cv::Mat views of arrays, for plugins that use OpenCV. Channels stay in RGB order.
#pragma once

#include <engram/sdk/store.hpp>

#include <cstdlib>
#include <opencv2/core.hpp>

namespace engram {
namespace detail {

// The program sets this variable to keep to one thread pool. OpenCV on TBB reads it only when told to.
inline const bool opencv_is_serial = [] {
  const char* threads = std::getenv("OPENCV_FOR_THREADS_NUM");
  const bool serial = threads != nullptr && std::string_view(threads) == "1";
  if (serial && cv::getNumThreads() != 1) cv::setNumThreads(1);
  return serial;
}();

}  // namespace detail

constexpr std::array<std::pair<Type, int>, 6> opencv_depths{{{Type::u8, CV_8U},
                                                             {Type::i8, CV_8S},
                                                             {Type::u16, CV_16U},
                                                             {Type::i32, CV_32S},
                                                             {Type::f32, CV_32F},
                                                             {Type::f64, CV_64F}}};

// No copy: do not write to it.
inline cv::Mat mat_of(const Array& array) {
  for (const auto& [type, depth] : opencv_depths) {
    if (type == array.type()) {
      return {array.height(), array.width(), CV_MAKETYPE(depth, array.channels()), const_cast<void*>(array.data())};
    }
  }
  throw Error("OpenCV has no matrix of this array's element type");
}

inline Type type_of(const cv::Mat& mat) {
  for (const auto& [type, depth] : opencv_depths) {
    if (depth == mat.depth()) return type;
  }
  throw Error("no array has this matrix's element type");
}

// Makes an array and returns a writable view of it.
inline cv::Mat put_mat(const Store& store, const char* name, Type type, int height, int width, int channels) {
  const Shape shape{height, width, channels};
  return mat_of(Array(store.put(name, type, shape), type, shape));
}

inline void put_mat(const Store& store, const char* name, const cv::Mat& mat) {
  mat.copyTo(put_mat(store, name, type_of(mat), mat.rows, mat.cols, mat.channels()));
}

}  // namespace engram
