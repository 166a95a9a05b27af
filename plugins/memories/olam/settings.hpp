#pragma once

#include <engram/memory.hpp>

namespace engram::olam {

struct Settings {
  std::optional<std::string> form = "linear";
  std::string response = "tags";
  std::optional<double> ridge;
  int rank = 0;
  bool center = false;
  double sharpness = 2;
  int features = 5000;
  bool balance = false;
  bool strangers = false;

  void describe(Schema& schema) {
    schema
        .option("form", form, "Linear in the key; radial-basis kernel; or random features. Auto: kernel for small sets")
        .one_of("linear|kernel|random")
        .sets_size();
    schema.option("response", response, "One output a class; binary name codes; or the images that a list pairs")
        .one_of("tags|codes|image");
    schema.option("ridge", ridge, "Added to the Gram matrix's diagonal. Auto: by leave-one-out").at_least(0);
    schema.option("rank", rank, "Keep only this many leading directions; 0 keeps all").at_least(0);
    schema.option("center", center, "Subtract the mean key and the mean response");
    schema.option("sharpness", sharpness, "Of the kernel: near 0 it is linear, and higher is more local")
        .between(0.01, 100);
    schema.option("features", features, "How many random features").between(1, 100000).sets_size();
    schema.option("balance", balance, "Give small classes the same chance as large ones");
    schema.option("strangers", strangers,
                  "Make confidence say whether the image is of any known class; 0.5 is the border");
  }

  void check() const {
    if ((strangers || balance) && response != "tags") throw Error("strangers and balance need response = \"tags\"");
    if (strangers && rank > 0) throw Error("strangers cannot be told at a reduced rank. Set rank = 0");
  }

  bool classifies() const { return response != "image"; }
};

}  // namespace engram::olam
