// OpenCV's imgproc with its functions on shapes and distances, which version 5 keeps in another header.
#pragma once

#include <opencv2/imgproc.hpp>
#if CV_VERSION_MAJOR >= 5
#include <opencv2/geometry.hpp>
#endif
