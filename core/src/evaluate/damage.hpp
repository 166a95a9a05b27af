// Damages clean images, so that the truth is known.
#pragma once

#include "arrays/store.hpp"

namespace engram::host {

class Damage {
 public:
  struct Kind;

  // `spec` is KIND, KIND:AMOUNT, or empty for none.
  Damage(const std::string& spec, bool blind);

  // Changes `image` and `key`, and blanks the pixels of `mask`, which the model could otherwise copy. Puts all the
  // lost pixels in `gap` and, unless blind, in `mask`. Equal images get equal damage.
  void apply(Store& sample) const;

 private:
  const Kind* kind_ = nullptr;
  double amount_ = 0;
  bool blind_;
};

}  // namespace engram::host
