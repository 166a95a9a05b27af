// A loader turns a file into images. It is a struct with:
//
//   static constexpr engram::About about;
//   bool recognises(const engram::File&) const;             by content; must be quick
//   void load(const engram::File&, engram::Sample) const;   one image a file, or:
//   Reader open(const engram::File&) const;                 any type with `Index count() const` and
//                                                           `void read(Index, engram::Sample) const`
//
// It puts `image` (see put_image), and may put `mask` (u8, height x width x 1), `range` and `given_label`.
// All of these run on many threads at once. The file outlives its reader.
#pragma once

#include <engram/limits.hpp>
#include <engram/sdk/export.hpp>

#include <memory>

namespace engram {

struct File {
  std::string_view path;
  std::span<const std::uint8_t> bytes;

  std::string_view text() const { return {reinterpret_cast<const char*>(bytes.data()), bytes.size()}; }
};

// Call with the header's figures, before decoding.
inline void check_image_size(Index height, Index width) {
  if (height <= 0 || width <= 0) throw Error("the image has no pixels");
  if (width > limits::image_pixels / height) {
    throw Error("the image is " + Shape{width, height}.text() + ", over the limit of " +
                std::to_string(limits::image_pixels) + " pixels. Make it smaller.");
  }
}

// T is uint8_t, uint16_t or float; channels is 1 (grey) or 3 (RGB).
template <class T>
std::span<T> put_image(const Sample& sample, Index height, Index width, Index channels) {
  check_image_size(height, width);
  return sample.put<T>("image", {height, width, channels});
}

namespace detail {

inline File file_of(const engram_file* file) {
  return {file->path, {file->bytes, static_cast<std::size_t>(file->length)}};
}

template <class P>
struct SingleImage {
  const P* loader;
  File file;

  static Index count() { return 1; }
  void read(Index /*index*/, Sample sample) const { loader->load(file, sample); }
};

template <class P>
auto open_reader(const P& loader, const File& file) {
  if constexpr (requires { &P::open; })
    return loader.open(file);
  else
    return SingleImage<P>{&loader, file};
}

template <class P>
engram_plugin loader_table() {
  using Reader = decltype(open_reader(std::declval<const P&>(), File{}));
  engram_plugin table = common_table<P, Call>(ENGRAM_KIND_LOADER);
  table.recognises = [](const void* self, const engram_file* file, std::int32_t* yes) {
    return on<P>(self, [&](const P& loader) { *yes = loader.recognises(file_of(file)); });
  };
  table.open = [](const void* self, const engram_file* file, void** reader, Index* count) {
    return on<P>(self, [&](const P& loader) {
      std::unique_ptr<Reader> opened(new Reader(open_reader(loader, file_of(file))));  // NOLINT: may be immovable
      *count = opened->count();
      *reader = opened.release();
    });
  };
  table.read = [](const void* reader, Index index, engram_store* sample) {
    return on<Reader>(reader, [&](const Reader& opened) { opened.read(index, Sample(sample)); });
  };
  table.close = [](void* reader) { delete static_cast<Reader*>(reader); };
  return table;
}

}  // namespace detail
}  // namespace engram

#define ENGRAM_LOADER(Plugin) ENGRAM_EXPORT(engram::detail::loader_table<Plugin>())
